"""Signatures by which a user knows the files that their own runs wrote."""

import hmac
import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import mkstemp

from filelock import FileLock

from konjunktur.runtime.locations import user_folder

SECRET = "cache.key"
SECRET_BYTES = SIGNATURE_BYTES = 32


def signature(message: bytes) -> bytes:
    return hmac.digest(secret_in(user_folder()), message, "sha256")


@cache
def secret_in(folder: Path) -> bytes:
    """The first run makes it. Where it cannot be stored, it serves this process alone."""
    path, fresh = folder / SECRET, secrets.token_bytes(SECRET_BYTES)
    with suppress(OSError, NotImplementedError):
        if not stored_secret(path):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not stored_secret(path):  # Another run may have been quicker.
                    store_privately(path, fresh)
    return stored_secret(path) or fresh


def stored_secret(path: Path) -> bytes | None:
    with suppress(OSError):
        if len(secret := path.read_bytes()) == SECRET_BYTES:
            return secret
    return None


def store_privately(path: Path, content: bytes) -> None:
    descriptor, partial = mkstemp(dir=path.parent)  # It has mode 0600 from the start.
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)

"""Results on disk, found by a hash of all that they depend on."""

import hmac
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from konjunktur.runtime.claims import PARTIAL, claim, sweep
from konjunktur.runtime.signing import SIGNATURE_BYTES, signature


@dataclass(frozen=True)
class Cache:
    """One file an entry. Without a folder nothing is kept.

    Unpickling runs code, and the folder may be anyone's, so the user's signature leads each entry.
    """

    folder: Path | None
    megabytes: float

    def get(self, key: str) -> Any:
        """The stored value, or None where it is missing, damaged or someone else's."""
        if self.folder is None:
            return None
        try:
            stored = self.path(key).read_bytes()
            os.utime(self.path(key))
        except OSError:
            return None
        found, payload = stored[:SIGNATURE_BYTES], stored[SIGNATURE_BYTES:]
        is_own = hmac.compare_digest(found, self.sign(key, payload))
        return pickle.loads(payload) if is_own else None

    def put(self, key: str, value: Any) -> None:
        with self.writer() as put:
            put(key, value)

    @contextmanager
    def writer(self) -> Iterator[Callable[[str, Any], None]]:
        """Puts many entries under one claim, which costs more than an entry does."""
        with ExitStack() as stack:
            claimed = cache(lambda folder: stack.enter_context(claim(folder, PARTIAL)))

            def put(key: str, value: Any) -> None:
                if self.folder:
                    payload, partial = pickle.dumps(value), claimed(self.folder)
                    partial.write_bytes(self.sign(key, payload) + payload)
                    partial.replace(self.path(key))

            yield put

    def trim(self) -> None:
        """Delete what killed runs left, and the entries used longest ago down to the size limit."""
        if self.folder is None:
            return
        sweep(self.folder, PARTIAL)
        entries = []
        for path in self.folder.glob("*.cached"):
            with suppress(FileNotFoundError):
                entries.append((path.stat(), path))
        room = self.megabytes * 1e6
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            room -= status.st_size
            if room < 0:
                path.unlink(missing_ok=True)

    def path(self, key: str) -> Path:
        assert self.folder
        return self.folder / f"{key}.cached"

    @staticmethod
    def sign(key: str, payload: bytes) -> bytes:
        return signature(key.encode() + b"\0" + payload)

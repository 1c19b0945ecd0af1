"""Names in a folder that are taken for as long as their process lives.

Each has a lock file, which the system releases however the process ends.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

PARTIAL = "partial"
LOCK = ".lock"
ANY_ID = "[0-9a-f]" * 32


@contextmanager
def claim(folder: Path, kind: str) -> Iterator[Path]:
    """A new hidden path. Whatever is there at the end is deleted."""
    made = not folder.exists()
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f".{kind}-{uuid4().hex}"
        (lock := FileLock(lock_file(path))).acquire()
        if lock_file(path).exists():  # A sweep may have come between creating and locking it.
            break
        lock.release()
    try:
        yield path
    finally:
        discard(path, lock)
        if made:
            with suppress(OSError):  # Only if it is still empty.
                folder.rmdir()


def sweep(folder: Path, kind: str) -> list[Path]:
    """Delete what dead processes left, and give the claims of the living."""
    pattern, alive = f".{kind}-{ANY_ID}", []
    locked = (file.with_suffix("") for file in folder.glob(pattern + LOCK))
    for path in {*folder.glob(pattern), *locked}:
        try:
            (lock := FileLock(lock_file(path))).acquire(timeout=0)
        except OSError:  # It is held, or it is another user's and may be.
            alive.append(path)
        else:
            discard(path, lock)
    return alive


def lock_file(path: Path) -> Path:
    return path.with_name(path.name + LOCK)


def discard(path: Path, lock: FileLock) -> None:
    shutil.rmtree(path, ignore_errors=True)
    for file in (path, lock_file(path)):
        with suppress(OSError):
            file.unlink()
    lock.release()
    with suppress(OSError):  # Windows deletes no open file.
        lock_file(path).unlink()

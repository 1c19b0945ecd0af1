"""Results on disk, found by a hash of all that they depend on."""

import ast
import hashlib
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

CHECKSUM_BYTES = 32
DISTRIBUTIONS = {"sklearn": "scikit-learn", "chronos": "chronos-forecasting"}


def digest(*parts: object) -> str:
    """A hash of bytes, and of anything whose `repr` says all about it."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        hasher.update(len(data).to_bytes(8) + data)
    return hasher.hexdigest()


@cache
def code_digest(*modules: str) -> str:
    """A hash of the modules, of this package's modules that they import, and of the versions of
    the libraries that those import."""
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if name in found or package in sys.stdlib_module_names:
            continue
        if package == "konjunktur":
            found[name], imported = read_module(name)
            waiting += imported
        else:
            found[package] = library_version(package)
    return digest(sys.version_info[:2], sorted(found.items()))


@cache
def read_module(name: str) -> tuple[str, list[str]]:
    """A module's hash and its imports, those inside functions too."""
    spec = find_spec(name)
    assert spec and spec.origin
    source, imported = Path(spec.origin).read_bytes(), []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            submodules = [f"{node.module}.{alias.name}" for alias in node.names]
            imported += [module for module in submodules if module in sys.modules] or [node.module]
    return digest(source), imported


@cache
def library_version(package: str) -> str:
    try:
        return version(DISTRIBUTIONS.get(package, package))
    except PackageNotFoundError:
        return ""


@dataclass(frozen=True)
class Cache:
    """One file an entry, led by its checksum. Without a folder nothing is kept."""

    folder: Path | None
    megabytes: float

    def get(self, key: str) -> Any:
        """The stored value, or None where it is missing or damaged."""
        if self.folder is None:
            return None
        try:
            stored = self.path(key).read_bytes()
            os.utime(self.path(key))
        except OSError:
            return None
        checksum, payload = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        return pickle.loads(payload) if checksum == self.checksum(key, payload) else None

    def put(self, key: str, value: Any) -> None:
        if self.folder is None:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        payload, partial = pickle.dumps(value), self.path(uuid4().hex)
        partial.write_bytes(self.checksum(key, payload) + payload)
        with suppress(FileNotFoundError):  # Another run may be trimming.
            partial.replace(self.path(key))

    def trim(self) -> None:
        """Delete the entries that were used longest ago, down to the size limit."""
        entries = []
        for path in self.folder.glob("*.cached") if self.folder else ():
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
    def checksum(key: str, payload: bytes) -> bytes:
        return bytes.fromhex(digest(key, payload))

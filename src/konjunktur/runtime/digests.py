"""Hashes of data and of code, by which the cache and the catalog know what is still valid."""

import hashlib
import re
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path

PACKAGE = "konjunktur"
DISTRIBUTIONS = {"sklearn": "scikit-learn", "chronos": "chronos-forecasting"}
# The lint rules start each import on its own line. Parsing would cost a run a fifth of a second.
IMPORT = re.compile(r"^[ \t]*(?:import ([\w., ]+)|from (\w[\w.]*) import (\([^)]*|.*))", re.M)


def digest(*parts: object) -> str:
    """A hash of bytes, and of anything whose `repr` says all about it."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        hasher.update(len(data).to_bytes(8) + data)
    return hasher.hexdigest()


def content_digest(path: Path) -> str:
    """A file's SHA-256, or a hash of a folder's files and their names."""
    if path.is_dir():
        return digest([(file.name, content_digest(file)) for file in sorted(path.iterdir())])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
        if package == PACKAGE:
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
    for plain, module, names in IMPORT.findall(source.decode()):
        submodules = [f"{module}.{name}" for name in re.findall(r"\w+", names)]
        if plain:
            imported += [each.split()[0] for each in plain.split(",") if each.strip()]
        else:
            imported += [each for each in submodules if each in sys.modules] or [module]
    return digest(source), imported


@cache
def library_version(package: str) -> str:
    try:
        return version(DISTRIBUTIONS.get(package, package))
    except PackageNotFoundError:
        return ""

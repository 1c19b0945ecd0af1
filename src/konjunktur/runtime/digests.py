"""Hashes of data and of code, by which the cache and the catalog know what is still valid."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path

PACKAGE = "konjunktur"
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
    for node in statements(ast.parse(source)):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            submodules = [f"{node.module}.{alias.name}" for alias in node.names]
            imported += [module for module in submodules if module in sys.modules] or [node.module]
    return digest(source), imported


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Walking the expressions too would take three times as long."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, field, ()):
            yield inner
            yield from statements(inner)


@cache
def library_version(package: str) -> str:
    try:
        return version(DISTRIBUTIONS.get(package, package))
    except PackageNotFoundError:
        return ""

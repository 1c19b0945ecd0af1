"""A hash of an object from outside the package, and of the code that it would run.

Its file would not do: a notebook has none, and a module may have been edited since its import.
"""

import dis
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
from pydantic import BaseModel

from konjunktur.runtime.digests import PACKAGE, code_digest, digest

LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# What Python and pydantic keep in a class for their own use.
BOOKKEEPING = ("__", "_abc_", "model_config", "model_post_init")


def live_digest(thing: object) -> str:
    """Follows methods to the functions, classes and values that they name, up to a library."""
    return digest(*Walk(type(thing).__module__.partition(".")[0]).parts(thing))


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


class Walk:
    def __init__(self, own_package: str) -> None:
        self.own_package = own_package
        # Holding each object keeps its id from being used again.
        self.seen: dict[int, object] = {}

    def is_library(self, module: str) -> bool:
        package = module.partition(".")[0]
        if package == self.own_package:
            return False
        if package == PACKAGE or package in sys.stdlib_module_names:
            return True
        if package in sys.modules:
            file = getattr(sys.modules[package], "__file__", None)
        else:
            file = getattr(find_spec(package), "origin", None)
        return str(file).startswith(LIBRARY_FOLDERS)

    def parts(self, thing: Any, names: tuple[str, ...] = ()) -> Iterator[object]:
        """`names` are those that the function at hand uses, and so may take from a module."""
        if thing is None or isinstance(thing, str | bytes | int | float):
            yield thing
        elif isinstance(thing, ModuleType):
            yield from self.of_module(thing.__name__, names)
        elif id(thing) not in self.seen:
            self.seen[id(thing)] = thing
            yield type(thing).__name__
            for part in self.contents(thing):
                yield from self.parts(part)
            if isinstance(thing, FunctionType) and not self.is_library(thing.__module__):
                yield from self.of_function(thing)

    def contents(self, thing: Any) -> list[Any]:
        if isinstance(thing, type | FunctionType):
            if self.is_library(thing.__module__):
                return [thing.__qualname__, code_digest(thing.__module__), wrapped(thing)]
            if isinstance(thing, FunctionType):
                cells = [cell.cell_contents for cell in thing.__closure__ or ()]
                return [thing.__defaults__, thing.__kwdefaults__, *cells]
            members = [
                (name, member)
                for name, member in vars(thing).items()
                if isinstance(member, FunctionType) or not name.startswith(BOOKKEEPING)
            ]
            return [*thing.__bases__, *members]
        if isinstance(thing, dict):
            return list(thing.items())
        if isinstance(thing, list | tuple):
            return list(thing)
        if isinstance(thing, set | frozenset):
            return sorted(thing, key=repr)
        if isinstance(thing, BaseModel):
            return [type(thing), vars(thing), thing.__pydantic_private__]
        if isinstance(thing, partial):
            return [thing.func, thing.args, thing.keywords]
        if isinstance(thing, MethodType):
            return [thing.__func__, thing.__self__]
        if function := wrapped(thing):
            return [function]
        return [type(thing), state_of(thing)]

    def of_function(self, function: FunctionType) -> Iterator[object]:
        codes = list(nested(function.__code__))
        names = tuple(name for code in codes for name in code.co_names)
        for code in codes:
            yield code.co_code, code.co_names
            yield from self.parts([c for c in code.co_consts if not isinstance(c, CodeType)])
            for step in dis.get_instructions(code):
                if step.opname == "IMPORT_NAME":
                    yield from self.of_module(step.argval or function.__module__, names)
                elif step.opname == "LOAD_GLOBAL":
                    yield from self.parts(function.__globals__.get(step.argval), names)

    def of_module(self, name: str, names: tuple[str, ...]) -> Iterator[object]:
        if self.is_library(name):
            yield code_digest(name)
            return
        try:
            members = vars(import_module(name))
        except ImportError:  # The model says so itself, if it needs the module.
            return
        for used in names:
            if used in members:
                yield from self.parts(members[used], tuple(n for n in names if n != used))


def wrapped(thing: Any) -> Any:
    """The function behind a decorator, if there is one."""
    if isinstance(thing, property):
        return thing.fget
    return thing.func if isinstance(thing, cached_property) else getattr(thing, "__wrapped__", None)


def state_of(thing: object) -> str | None:
    try:
        return joblib.hash(thing)
    except (pickle.PicklingError, TypeError, AttributeError):
        return repr(thing)  # With its address, so at worst the cache misses.

"""Model families. Any `Model` that is defined in this folder can be named in a study."""

import inspect
import pkgutil
from functools import cache
from importlib import import_module

from konjunktur.errors import suggestion
from konjunktur.models.base import Model


@cache
def families() -> dict[str, type[Model]]:
    found = {}
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        for _, member in inspect.getmembers(import_module(module.name), inspect.isclass):
            if issubclass(member, Model) and "family" in vars(member):
                found[member.family] = member
    return found


def family_of(name: str) -> type[Model]:
    """The family that a model's name starts with: `var` for `var_by_land`."""
    matches = [family for family in families() if f"{name}_".startswith(f"{family}_")]
    if not matches:
        hint = suggestion(name, sorted(families()))
        raise ValueError(f"unknown model '{name}': a name starts with its family. {hint}")
    return families()[max(matches, key=len)]


def is_outside(model: Model) -> bool:
    return not type(model).__module__.startswith(f"{__name__}.")

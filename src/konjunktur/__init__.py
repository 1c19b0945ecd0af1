"""Forecasts of economic panels that add up, with honest intervals. Start with `forecast`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from konjunktur.api import forecast
    from konjunktur.editions.filing import release
    from konjunktur.errors import UserError
    from konjunktur.result import Result

__version__ = "0.2.0"
__all__ = ["Result", "UserError", "forecast", "release"]
HOMES = {"forecast": "api", "release": "editions.filing", "Result": "result", "UserError": "errors"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `konjunktur --help` and the workers start quickly."""
    if name not in HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

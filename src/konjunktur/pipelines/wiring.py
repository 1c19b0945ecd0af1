"""What the stages' wiring shares."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from konjunktur.study import Study


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """Fix a node's leading arguments, keeping its name and source for kedro-viz."""
    fixed = update_wrapper(partial(function, *arguments), function)
    del fixed.__wrapped__
    return fixed


def forecast_datasets(study: Study) -> list[str]:
    """The datasets that hold base and reconciled forecasts."""
    base = [f"predictions_{model}" for model in study.models]
    return base + [f"reconciled_{model}" for model in study.reconcile]


def cluster_inputs(names: list[str | None]) -> dict[str, str]:
    return {f"clusters_{name}": f"clusters_{name}" for name in names if name}

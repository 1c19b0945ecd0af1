"""The backtest as one table: every model's forecast of every scored cell, beside its outcome."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.forecasts import Forecasts, stack
from konjunktur.methods.ensemble.combine import ENSEMBLE
from konjunktur.panel import Panel


def on_all_levels(panel: Panel, forecasts: Forecasts) -> Floats:
    """A model's own forecasts of the parents where it has them, and else its series' sum."""
    hierarchy = panel.hierarchy
    values = forecasts.at(hierarchy.nodes)
    return values if len(values) == len(hierarchy.nodes) else hierarchy.add_up(values)


def backtest_table(
    panel: Panel, models: dict[str, Forecasts], bounds: dict[str, Floats], scored: Ints
) -> pd.DataFrame:
    published, nodes = models[ENSEMBLE], panel.hierarchy.nodes
    at = np.isin(published.origins, scored)
    actual = panel.outcomes(scored, published.horizon)
    values = {name: on_all_levels(panel, model)[:, at] for name, model in models.items()}
    # Models are compared on the cells that all of them forecast.
    shared = np.all([np.isfinite(array) for array in values.values()], axis=0).ravel()
    limits = {name: bound[:, at] for name, bound in bounds.items()}
    tables = [
        Forecasts(nodes, scored, array).table(
            name, actual=actual, **(limits if name == ENSEMBLE else {})
        )[shared]
        for name, array in values.items()
    ]
    return stack(tables)


def scored_cells(backtest: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The given columns of the cells that have an outcome, and the forecast less the outcome."""
    error = backtest["forecast"] - backtest["actual"]
    return backtest[columns].assign(error=error)[error.notna()]

"""The backtest as one table: every model's forecast of every scored cell, beside its outcome."""

import numpy as np
import pandas as pd

from konjunktur.arrays import NEGLIGIBLE
from konjunktur.forecasts import Given, by_model, stack
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel


def collect_backtest(panel: Panel, schedule: Schedule, *given: Given) -> pd.DataFrame:
    """The cells as they are published."""
    return collect_cells(panel, schedule, *given).drop(columns="crps")


def collect_cells(panel: Panel, schedule: Schedule, *given: Given) -> pd.DataFrame:
    """A model that is given twice counts as given last, so the ensemble's intervals come last."""
    actual = panel.outcomes(schedule.scored, schedule.horizon)
    models = {
        name: panel.hierarchy.complete(forecasts.at(schedule.scored))
        for name, forecasts in by_model(*given).items()
    }
    # Models are compared on the cells that all of them forecast.
    shared = np.all([np.isfinite(each.values) for each in models.values()], axis=0).ravel()
    cells = stack([each.table(name, actual=actual)[shared] for name, each in models.items()])
    excess = cells["actual"] - cells.pop("rise_above")
    rose = excess > NEGLIGIBLE * cells["actual"].abs()
    return cells.assign(rose=rose.astype(float).where(excess.notna()))


def scored_cells(backtest: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The given columns of the cells that have an outcome, and the forecast less the outcome."""
    error = backtest["forecast"] - backtest["actual"]
    return backtest[columns].assign(error=error)[error.notna()]

"""Measures of accuracy. Each is the mean, over cells, of a small function of them."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from konjunktur.arrays import NEGLIGIBLE, Floats, known_mean, lagged
from konjunktur.forecasts import COVERAGES
from konjunktur.panel import Panel

Loss = Callable[[pd.DataFrame], pd.Series]


def error(cells: pd.DataFrame) -> pd.Series:
    return cells["forecast"] - cells["actual"]


def covered(coverage: int) -> Loss:
    def loss(cells: pd.DataFrame) -> pd.Series:
        low, high = cells[f"lo_{coverage}"], cells[f"hi_{coverage}"]
        return (
            cells["actual"]
            .between(low - NEGLIGIBLE, high + NEGLIGIBLE)
            .astype(float)
            .where(low.notna())
        )

    return loss


def interval_score(coverage: int) -> Loss:
    """The width, plus a penalty for each miss (Gneiting and Raftery 2007)."""

    def loss(cells: pd.DataFrame) -> pd.Series:
        low, high, actual = cells[f"lo_{coverage}"], cells[f"hi_{coverage}"], cells["actual"]
        missed_by = (low - actual).clip(lower=0) + (actual - high).clip(lower=0)
        return high - low + 200 / (100 - coverage) * missed_by

    return loss


LOSSES: dict[str, Loss] = {
    "mae": lambda cells: error(cells).abs(),
    "mse": lambda cells: error(cells) ** 2,
    "mape": lambda cells: 100 * (error(cells) / cells["actual"].replace(0, np.nan)).abs(),
    "mase": lambda cells: error(cells).abs() / cells["scale"].replace(0, np.nan),
    "bias": error,
    **{f"coverage_{coverage}": covered(coverage) for coverage in COVERAGES},
    **{f"interval_score_{coverage}": interval_score(coverage) for coverage in COVERAGES},
}


def measure_names() -> list[str]:
    """The leaderboard's columns for `LOSSES`."""
    return ["rmse" if name == "mse" else name for name in LOSSES]


def mase_scale(panel: Panel, origin: int) -> Floats:
    """Each node's mean absolute change over a year, up to `origin` (Hyndman and Koehler 2006)."""
    past = panel.actuals[:, panel.periods <= origin]
    return known_mean(np.abs(past - lagged(past, panel.calendar.year, np.nan)), 1, np.nan)


def with_scales(backtest: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """With each cell's `scale`, from what was known at the first scored origin."""
    nodes, level, key = panel.hierarchy.nodes, backtest["level"].cat, backtest["id"].cat
    scales = np.full((len(level.categories), len(key.categories)), np.nan)
    at = level.categories.get_indexer(nodes["level"]), key.categories.get_indexer(nodes["id"])
    scales[at] = mase_scale(panel, panel.calendar.parse(min(backtest["origin"].unique())))
    return backtest.assign(scale=scales[level.codes, key.codes])


def measures(cells: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """All measures for each group. `sd` is the standard deviation of the absolute errors."""
    cells = cells[cells["actual"].notna()]
    groups = cells[by].assign(**{name: loss(cells) for name, loss in LOSSES.items()}).groupby(by)
    table = groups.mean().rename(columns={"mse": "rmse"})
    table.insert(1, "sd", groups["mae"].std())
    return table.assign(rmse=np.sqrt(table["rmse"]), cells=groups.size()).reset_index()

"""Whether the ensemble's distribution was right: its score, its chances and its averages."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Tables, known_mean, stacked
from konjunktur.evaluation.cells import Cells, Scored, as_cells, tidy
from konjunktur.evaluation.metrics import covered, error
from konjunktur.forecasts import COVERAGES, ENSEMBLE, ByModel
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel

# Chances are judged in so many classes of equal width.
CLASSES = 5


def calibrate(panel: Panel, schedule: Schedule, chances: ByModel, years: pd.DataFrame) -> Tables:
    levels = dict(Scored.of(panel, schedule, chances).by_level(ENSEMBLE))
    horizons = [
        summary(cells, (1, 2), crps=cells["crps"], **brier(cells)) for cells in levels.values()
    ]
    annual = [summary(as_cells(years[years["level"] == level]), 0) for level in levels]
    classes = {level: reliability(cells) for level, cells in sorted(levels.items())}
    return {
        "by_horizon": tidy(horizons, level=levels, horizon=range(1, schedule.horizon + 1)),
        "reliability": stacked(classes, "level"),
        "years": tidy(annual, level=levels),
    }


def summary(cells: Cells, axis: int | tuple[int, ...], **losses: Floats) -> dict[str, Floats]:
    coverages = {f"coverage_{coverage}": covered(coverage)(cells) for coverage in COVERAGES}
    losses = {"mae": np.abs(error(cells)), **coverages, **losses}
    means = {name: known_mean(each, axis, np.nan) for name, each in losses.items()}
    return means | {"cells": np.isfinite(losses["mae"]).sum(axis)}


def brier(cells: Cells) -> dict[str, Floats]:
    """The chances' squared errors, and those of the share that rose, known in hindsight."""
    base_rate = known_mean(cells["rose"], (1, 2))[:, None, None]
    chances = {"brier": cells["p_rise"], "brier_base_rate": base_rate}
    return {name: (chance - cells["rose"]) ** 2 for name, chance in chances.items()}


def reliability(cells: Cells) -> pd.DataFrame:
    """For each class of `p_rise`: its mean, and the share that rose."""
    table = pd.DataFrame({name: cells[name].ravel() for name in ("p_rise", "rose")})
    lowest = np.minimum(np.floor(table["p_rise"] * CLASSES), CLASSES - 1)
    groups = table.groupby(lowest.rename("from") / CLASSES)
    found = groups.mean().assign(cells=groups.size()).reset_index()
    found.insert(1, "to", (found["from"] * CLASSES + 1).round() / CLASSES)
    return found

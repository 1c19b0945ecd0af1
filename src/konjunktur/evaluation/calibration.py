"""Whether the ensemble's distribution was right: its score, its chances and its averages."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.evaluation.cells import collect_cells
from konjunktur.evaluation.metrics import covered
from konjunktur.forecasts import COVERAGES, Given
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel

# Chances are judged in so many classes of equal width.
CLASSES = 5


def calibrate(panel: Panel, schedule: Schedule, chances: Given, years: pd.DataFrame) -> Tables:
    cells = collect_cells(panel, schedule, chances).dropna(subset="actual").astype({"level": "str"})
    return {
        "by_horizon": summary(cells, ["level", "horizon"], crps=cells["crps"], **brier(cells)),
        "reliability": reliability(cells),
        "years": summary(years.dropna(subset="actual"), ["level"]),
    }


def summary(cells: pd.DataFrame, by: list[str], **losses: pd.Series) -> pd.DataFrame:
    coverages = {f"coverage_{coverage}": covered(coverage)(cells) for coverage in COVERAGES}
    errors = (cells["forecast"] - cells["actual"]).abs()
    groups = cells[by].assign(mae=errors, **coverages, **losses).groupby(by, sort=False)
    return groups.mean().assign(cells=groups.size()).reset_index()


def brier(cells: pd.DataFrame) -> dict[str, pd.Series]:
    """The chances' squared errors, and those of the share that rose, known in hindsight."""
    base_rate = cells.groupby(["level", "horizon"])["rose"].transform("mean")
    chances = {"brier": cells["p_rise"], "brier_base_rate": base_rate}
    return {name: (chance - cells["rose"]) ** 2 for name, chance in chances.items()}


def reliability(cells: pd.DataFrame) -> pd.DataFrame:
    """For each class of `p_rise`: its mean, and the share that rose."""
    lowest = np.minimum(np.floor(cells["p_rise"] * CLASSES), CLASSES - 1)
    edges = {"from": lowest / CLASSES, "to": (lowest + 1) / CLASSES}
    groups = cells[["level", "p_rise", "rose"]].assign(**edges).groupby(["level", *edges])
    return groups.mean().assign(cells=groups.size()).reset_index()

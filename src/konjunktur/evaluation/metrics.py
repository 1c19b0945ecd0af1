"""Measures of accuracy. Each is the mean, over cells, of a small function of them."""

from collections.abc import Callable

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Floats, known_mean, lagged, ratio
from konjunktur.evaluation.cells import Cells
from konjunktur.forecasts import COVERAGES
from konjunktur.panel import Panel

Loss = Callable[[Cells], Floats]


def error(cells: Cells) -> Floats:
    return cells["forecast"] - cells["actual"]


def covered(coverage: int) -> Loss:
    def loss(cells: Cells) -> Floats:
        low, high, actual = cells[f"lo_{coverage}"], cells[f"hi_{coverage}"], cells["actual"]
        inside = (low - NEGLIGIBLE <= actual) & (actual <= high + NEGLIGIBLE)
        return np.where(np.isnan(low + actual), np.nan, inside)

    return loss


def interval_score(coverage: int) -> Loss:
    """The width, plus a penalty for each miss (Gneiting and Raftery 2007)."""

    def loss(cells: Cells) -> Floats:
        low, high, actual = cells[f"lo_{coverage}"], cells[f"hi_{coverage}"], cells["actual"]
        missed_by = np.maximum(low - actual, 0) + np.maximum(actual - high, 0)
        return high - low + 200 / (100 - coverage) * missed_by

    return loss


LOSSES: dict[str, Loss] = {
    "mae": lambda cells: np.abs(error(cells)),
    "mse": lambda cells: error(cells) ** 2,
    "mape": lambda cells: 100 * ratio(np.abs(error(cells)), np.abs(cells["actual"]), np.nan),
    "mase": lambda cells: ratio(np.abs(error(cells)), cells["scale"], np.nan),
    "bias": error,
}
# Only the ensemble has intervals.
INTERVAL_LOSSES: dict[str, Loss] = {
    **{f"coverage_{coverage}": covered(coverage) for coverage in COVERAGES},
    **{f"interval_score_{coverage}": interval_score(coverage) for coverage in COVERAGES},
}


def measure_names() -> list[str]:
    """The leaderboard's columns for the losses."""
    return ["rmse" if name == "mse" else name for name in LOSSES | INTERVAL_LOSSES]


def mase_scale(panel: Panel, origin: int) -> Floats:
    """Each node's mean absolute change over a year, up to `origin` (Hyndman and Koehler 2006)."""
    past = panel.actuals[:, panel.periods <= origin]
    return known_mean(np.abs(past - lagged(past, panel.calendar.year, np.nan)), 1, np.nan)


def measures(cells: Cells, axis: int | tuple[int, ...] = -1) -> dict[str, Floats]:
    """Over the cells with an outcome. `sd` is the standard deviation of the absolute errors."""
    sizes = np.abs(error(cells))
    count, losses = (known := np.isfinite(sizes)).sum(axis), LOSSES | INTERVAL_LOSSES
    means = dict.fromkeys(losses, np.full(count.shape, np.nan)) | {
        name: known_mean(np.where(known, loss(cells), np.nan), axis, np.nan)
        for name, loss in (losses if "lo_80" in cells else LOSSES).items()
    }
    mae, mse = means.pop("mae"), means.pop("mse")
    variance = ratio(count * np.maximum(mse - mae**2, 0), count - 1, np.nan)
    return {"mae": mae, "sd": np.sqrt(variance), "rmse": np.sqrt(mse), **means, "cells": count}

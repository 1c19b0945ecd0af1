"""STL (Cleveland et al. 1990) and the strength of trend and season."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from konjunktur.arrays import Floats, ratio, trailing_sum
from konjunktur.months import YEAR

# The smoothers' windows: in years for the season, else in months.
SEASONAL, LOW_PASS, TREND = 11, 13, 21
PASSES = 2


class Decomposition(NamedTuple):
    trend: Floats
    seasonal: Floats
    remainder: Floats

    def strength(self, part: Floats) -> Floats:
        """The share of variance that `part` explains beside the remainder (Wang et al. 2006)."""
        with_part = np.round((part + self.remainder).var(axis=1), 20)
        return np.maximum(1 - ratio(self.remainder.var(axis=1), with_part, 1.0), 0)


@lru_cache(maxsize=8)
def loess(length: int, window: int, linear: bool, margin: int = 0) -> Floats:
    """The matrix that smooths a row, and extends it by `margin` points each way."""
    points, fitted = np.arange(length)[:, None], np.arange(-margin, length + margin)
    first = np.clip(fitted - window // 2, 0, max(length - window, 0))
    last = np.minimum(first + window, length) - 1
    reach = np.maximum(fitted - first, last - fitted) + max(window - length, 0) // 2
    weights = np.maximum(1 - (np.abs(points - fitted) / reach) ** 3, 0) ** 3
    weights /= weights.sum(axis=0)
    if linear:
        offsets = points - np.sum(weights * points, axis=0)
        lever = fitted - np.sum(weights * points, axis=0)
        weights *= 1 + offsets * lever / np.sum(weights * offsets**2, axis=0)
    return weights


def decompose(values: Floats) -> Decomposition:
    """STL without robustness weights is linear, so all series go through the same matrices."""
    count, months = values.shape
    trend = np.zeros_like(values)
    for _ in range(PASSES):
        cycles = np.empty((count, months + 2 * YEAR))
        for month in range(YEAR):
            same_month = values[:, month::YEAR] - trend[:, month::YEAR]
            cycles[:, month::YEAR] = same_month @ loess(same_month.shape[1], SEASONAL, False, 1)
        slow = cycles
        for window in (YEAR, YEAR, 3):
            slow = trailing_sum(slow, window)[:, window - 1 :] / window
        seasonal = cycles[:, YEAR:-YEAR] - slow @ loess(months, LOW_PASS, True)
        trend = (values - seasonal) @ loess(months, TREND, True)
    return Decomposition(trend, seasonal, values - trend - seasonal)

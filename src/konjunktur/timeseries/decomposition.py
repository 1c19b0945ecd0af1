"""Trend, season and remainder, and the strength of each."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from konjunktur.arrays import Floats, ratio
from konjunktur.calendar import Calendar
from konjunktur.filters import trailing_sum

SEASONAL_YEARS = 11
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


def with_season(values: Floats, season: Floats, calendar: Calendar) -> Decomposition:
    """The trend is a loess, a year wide, of what a given season leaves."""
    trend = (values - season) @ loess(values.shape[1], calendar.year + 1, True)
    return Decomposition(trend, season, values - trend - season)


def decompose(values: Floats, calendar: Calendar) -> Decomposition:
    """STL (Cleveland et al. 1990), which tells an ARIMA whether to take a seasonal difference.

    Without robustness weights it is linear, so all series go through the same matrices.
    """
    (count, length), year = values.shape, calendar.year
    # The windows that Cleveland et al. advise: the least odd numbers beyond these spans.
    low_pass_window = year + 1
    trend_window = ceil(1.5 * year / (1 - 1.5 / SEASONAL_YEARS)) | 1
    trend = np.zeros_like(values)
    for _ in range(PASSES):
        cycles = np.empty((count, length + 2 * year))
        for season in range(year):
            same = values[:, season::year] - trend[:, season::year]
            cycles[:, season::year] = same @ loess(same.shape[1], SEASONAL_YEARS, False, 1)
        slow = cycles
        for window in (year, year, 3):
            slow = trailing_sum(slow, window)[:, window - 1 :] / window
        seasonal = cycles[:, year:-year] - slow @ loess(length, low_pass_window, True)
        trend = (values - seasonal) @ loess(length, trend_window, True)
    return Decomposition(trend, seasonal, values - trend - seasonal)

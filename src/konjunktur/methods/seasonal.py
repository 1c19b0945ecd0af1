"""The one seasonal adjustment that readers see. It is made from an origin's history alone.

It smooths each calendar month's changes over the years, so a shock is one outlier, and gets no
weight. Parents' seasons are their series' added up.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import fdtrc

from konjunktur.arrays import (
    NEGLIGIBLE,
    Bools,
    Floats,
    Ints,
    backfilled,
    changes,
    known_mean,
    known_median,
    or_zero,
    ratio,
)
from konjunktur.calendar import YEAR
from konjunktur.filters import compiled, seasonal_medians, typical_size
from konjunktur.hierarchy import Hierarchy
from konjunktur.history import History

FEWEST_MONTHS, TESTED_MONTHS = 2 * YEAR + 1, 15 * YEAR
# In typical surprises. A larger one loses weight with the fourth power of its size.
OUTLIER = 3
# A year that lies this many away weighs a quarter.
SMOOTHING_YEARS = 3.5
# A series is left alone unless its months differ at this significance, and explain this share.
SIGNIFICANCE, LEAST_SHARE = 0.001, 0.25
ROUNDING_MONTHS, OFTEN = 5 * YEAR, 0.05


@dataclass(frozen=True)
class Adjustment:
    """Arrays of node x period, as one origin saw them."""

    values: Floats  # with estimates where a series has none
    season: Floats  # what to take off; it runs on over the horizon
    rounding: Floats  # as a column: the step of a series without a season that often stands still

    @classmethod
    def of(cls, history: History, hierarchy: Hierarchy, horizon: int = 0) -> Self:
        history = history.filled()
        season, periods = seasons(history, hierarchy, horizon), history.periods
        ahead = np.pad(periods, (0, horizon), mode="edge")
        rounding = np.zeros((len(hierarchy.nodes), 1))
        rounding[: len(season), 0] = rounding_steps(history) * ~season.any(axis=1)
        values = hierarchy.add_up(history.values, periods)
        return cls(values, hierarchy.add_up(season, ahead), rounding[hierarchy.twins])

    @property
    def adjusted(self) -> Floats:
        return self.values - self.season[:, : self.values.shape[1]]

    def rise_above(self, horizons: Ints, since: Ints | int = 0) -> Floats:
        """Node x horizon: what an outcome must exceed to lie, adjusted, above the adjusted value
        at the horizon `since`. Standing still is no rise."""
        last = self.values.shape[1] - 1
        start = self.adjusted[np.arange(len(self.values))[:, None], last + since]
        return start + self.season[:, last + horizons] + self.rounding / 2


def rounding_steps(history: History) -> Floats:
    moves = np.abs(changes(history.recent(ROUNDING_MONTHS)))
    least = np.where(moves > 0, moves, np.inf).min(axis=1)
    often_still = ratio((moves == 0).sum(axis=1), np.isfinite(moves).sum(axis=1)) >= OFTEN
    return np.where(often_still & np.isfinite(least), least, 0.0)


def seasons(history: History, hierarchy: Hierarchy, horizon: int) -> Floats:
    """What to take off each series in each period, and in the `horizon` after the origin."""
    values, calendar = history.values, history.calendar
    season = np.zeros((len(values), values.shape[1] + horizon))
    long_enough = history.lengths >= calendar.periods(FEWEST_MONTHS)
    if not long_enough.any():
        return season
    rows, tested = np.flatnonzero(long_enough), calendar.periods(TESTED_MONTHS)
    found, is_seasonal = estimate(values[rows], calendar.year, horizon, tested)
    # A season that hides in each small series' noise would still show in their parents.
    if hierarchy.groupings and (doubtful := rows[~is_seasonal]).size > 1:
        weights = hierarchy.sizes(np.array([history.origin]))[doubtful, 0]
        together = weights @ backfilled(values[doubtful])
        is_seasonal |= estimate(together[np.newaxis], calendar.year, 0, tested)[1]
    season[rows[is_seasonal]] = found[is_seasonal]
    return season


def estimate(values: Floats, year: int, horizon: int, tested: int) -> tuple[Floats, Bools]:
    """Each row's season, and whether its last `tested` periods prove one."""
    level = centred_mean(or_zero(values), np.isfinite(values) * 1.0, year)
    # Between an additive season and a multiplicative one.
    is_positive = ~(values <= 0).any(axis=1, keepdims=True) & (level > 0)
    amplitude = np.sqrt(np.where(is_positive, level, 1.0))
    moves, length = changes(values) / amplitude, values.shape[1]
    rest = moves - seasonal_medians(moves, year)
    limit = OUTLIER * typical_size(rest)[:, None]
    weights = np.isfinite(rest) * np.square(np.minimum(ratio(limit, np.abs(rest), 1.0), 1) ** 2)
    detrended = moves - centred_mean(or_zero(rest), weights, year)
    expected = over_years(or_zero(detrended), weights, year, horizon + year)
    expected -= expected.reshape(len(values), -1, year).mean(axis=2).repeat(year, axis=1)
    path = np.hstack([expected[:, :year], expected]).cumsum(axis=1)
    season = (path - centred_mean(path, np.ones_like(path[:1]), year))[:, year:][
        :, : length + horizon
    ]
    season *= np.pad(amplitude, ((0, 0), (0, horizon)), mode="edge")
    return season, months_differ(detrended[:, -tested:], year)


def centred_mean(values: Floats, weights: Floats, year: int) -> Floats:
    """The weighted mean over the year around each period."""
    return ratio(centred_sum(values * weights, year), centred_sum(weights, year))


@compiled
def centred_sum(values: Floats, year: int) -> Floats:
    """A year around a period ends halfway through the outermost two."""
    count, length = values.shape
    sums, padded = np.zeros(values.shape), np.zeros(length + year)
    for row in range(count):
        for at in range(length):
            padded[np.uint64(at + year // 2)] = values[row, at]
        for offset in range(year + 1):
            share, shifted = 1.0 if offset % year else 0.5, padded[offset:]
            for at in range(length):
                sums[row, at] += share * shifted[at]
    return sums


def by_year(values: Floats, year: int, more: int = 0) -> Floats:
    """Row x year x season, filled up with zeros to at least `more` periods further."""
    padding = more + -(values.shape[1] + more) % year
    return np.pad(values, ((0, 0), (0, padding))).reshape(len(values), -1, year)


def over_years(values: Floats, weights: Floats, year: int, more: int) -> Floats:
    """Each period's weighted mean with the same one in the years around, and `more` periods on."""
    sums, counts = (by_year(x, year, more) for x in (values * weights, weights))
    years = np.arange(sums.shape[1])
    kernel = 1 / (1 + ((years[:, None] - years) / SMOOTHING_YEARS) ** 2) ** 2
    return ratio(kernel @ sums, kernel @ counts).reshape(len(values), -1)


def months_differ(values: Floats, year: int) -> Bools:
    """The F test of an analysis of variance, with outliers capped."""
    values = values - known_median(values)[:, None]
    limit = OUTLIER * typical_size(values)[:, None]
    values = values.clip(-limit, limit)
    values -= known_mean(values, 1)[:, None]
    sums, counts = (by_year(x, year).sum(axis=1) for x in (or_zero(values), np.isfinite(values)))
    explained = ratio(ratio(sums**2, counts).sum(axis=1), np.nansum(values**2, axis=1))
    freedom = counts.sum(axis=1) - year
    statistic = explained / (year - 1) * freedom / np.maximum(1 - explained, NEGLIGIBLE)
    return (fdtrc(year - 1, freedom, statistic) < SIGNIFICANCE) & (explained > LEAST_SHARE)

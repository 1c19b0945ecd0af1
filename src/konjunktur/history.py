"""All that a model may see at an origin."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from konjunktur.arrays import Bools, Floats, Ints, known_median
from konjunktur.calendar import MONTHLY, Calendar

# An open end follows the season of so many years, down to this share of the least value seen.
SEASON_YEARS, LEAST_SHARE = 5, 0.5


@dataclass(frozen=True)
class History:
    """Series and covariates up to an origin, which is the last column of both.

    A covariate's column holds what had been released by that period. A row is NaN before its
    series starts. Models get `filled()` histories, which have no other gaps.
    """

    values: Floats  # series x period
    origin: int
    covariates: Floats  # covariate x period
    covariate_names: tuple[str, ...]
    groups: Ints  # each series' cluster or parent, numbered from 0
    calendar: Calendar

    @classmethod
    def of(cls, values: Floats, origin: int = 0, calendar: Calendar = MONTHLY) -> Self:
        """A history of one group, without covariates."""
        return cls(values, origin, values[:0], (), np.zeros(len(values), dtype=int), calendar)

    @property
    def periods(self) -> Ints:
        return np.arange(self.origin - self.values.shape[1] + 1, self.origin + 1)

    @property
    def lengths(self) -> Ints:
        """The number of known periods in each series."""
        return np.isfinite(self.values).sum(axis=1)

    def until(self, origin: int) -> Self:
        known = slice(max(self.values.shape[1] - (self.origin - origin), 0))
        return replace(
            self, values=self.values[:, known], covariates=self.covariates[:, known], origin=origin
        )

    def since(self, period: int) -> Self:
        kept = self.periods >= period
        return replace(self, values=self.values[:, kept], covariates=self.covariates[:, kept])

    def select(self, rows: Bools | Ints | slice) -> Self:
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        return replace(self, values=self.values[rows], groups=groups)

    def with_values(self, values: Floats) -> Self:
        return replace(self, values=values)

    def with_covariates(self, covariates: dict[str, Floats]) -> Self:
        rows = np.array(list(covariates.values())).reshape(len(covariates), self.values.shape[1])
        return replace(self, covariates=rows, covariate_names=tuple(covariates))

    def filled(self) -> Self:
        return self.with_values(fill_gaps(self.values, self.calendar))


def fill_gaps(values: Floats, calendar: Calendar) -> Floats:
    """Bridge gaps with a line, and carry an open end on by the usual change of the season."""
    known, year = np.isfinite(values), calendar.year
    gaps = ~known & np.maximum.accumulate(known, axis=1)
    filled = values.copy()
    for row in np.flatnonzero(gaps.any(axis=1)):
        series, seen = filled[row], np.flatnonzero(known[row])
        series[gaps[row]] = np.interp(np.flatnonzero(gaps[row]), seen, series[seen])
        floor = LEAST_SHARE * series[seen].min() if series[seen].min() >= 0 else -np.inf
        for period in range(seen[-1] + 1, len(series)):
            earlier = np.arange(period - year, seen[0], -year)[:SEASON_YEARS]
            step = known_median(series[earlier] - series[earlier - 1]) if len(earlier) else 0.0
            series[period] = max(series[period - 1] + step, floor)
    return filled

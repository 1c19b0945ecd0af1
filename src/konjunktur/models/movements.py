"""A panel's changes, split into season and surprise. Most models build on this."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from konjunktur.arrays import (
    Bools,
    Floats,
    changes,
    lagged,
    ratio,
    trailing_mean,
    typical_size,
)
from konjunktur.calendar import YEAR, Calendar
from konjunktur.history import History
from konjunktur.models.shocks import FEWEST_MONTHS, ordinary_changes, usual_changes

# The weight of a year relative to the next, for a season that changes fast and slowly.
FAST, SLOW = 0.5, 0.85
# A season that earns less than this weight is the noise of a seasonally adjusted series.
WEAKEST_SEASON, FULL_SEASON = 0.2, 0.5
# A series' distance from its mean over this long tells where it stands in the cycle.
LONG_RUN_MONTHS = 10 * YEAR


def movement_scale(history: History, periods: Bools | slice = slice(None)) -> Floats:
    """A column of each series' typical surprise in `periods`, drawn halfway to the panel's."""
    moves = np.full_like(history.values, np.nan)
    moves[:, periods] = changes(history.values)[:, periods]
    size = typical_size(moves - usual_changes(moves, history.calendar))
    long_enough = history.lengths > history.calendar.periods(FEWEST_MONTHS)
    size = np.where(long_enough, size, typical_size(moves))
    return np.sqrt(size * np.median(size))[:, None]


@dataclass(frozen=True)
class Season:
    """Expected changes of series x period, which run a year beyond the history.

    An origin expects its next year's to add up to nothing, or a past year's turn would be replayed.
    """

    changes: Floats
    year: int

    @cached_property
    def path(self) -> Floats:
        return self.changes.cumsum(axis=1)

    @cached_property
    def past(self) -> Floats:
        """What was expected of each period of the history."""
        return lagged(self.ahead(1), 1)

    def ahead(self, step: int, at: slice = slice(None)) -> Floats:
        """The sum over the `step` periods after each origin `at`."""
        length, step = self.path.shape[1] - self.year, step % self.year
        start, end, a_year_on = (
            self.path[:, on : on + length][:, at] for on in (0, step, self.year)
        )
        return end - start - step / self.year * (a_year_on - start)


@dataclass(frozen=True)
class Movements:
    """Arrays of series x period in units of `scale`."""

    history: History
    scale: Floats
    moves: Floats  # ordinary changes, NaN before a series starts
    drift: Floats  # their mean over the last year
    season: Season  # the change that earlier years lead one to expect
    season_shift: Season  # recent years' season less the long-run one
    last_year: Season  # last year's season less recent years'
    season_trust: Floats  # as a column: the share of its season that is expected of a series

    @classmethod
    def of(cls, history: History, scale: Floats) -> Self:
        year = history.calendar.year
        moves = ordinary_changes(history.values, history.calendar) / scale
        drift = trailing_mean(moves, year)
        # A series' first year has no year before it, and is measured against its own drift.
        starts = np.isnan(history.values).sum(axis=1, keepdims=True)
        first_year = np.minimum(starts + year, moves.shape[1] - 1)
        early = np.arange(moves.shape[1]) < first_year
        drift = np.where(early, np.take_along_axis(drift, first_year, axis=1), drift)
        detrended = moves - drift
        latest, fast, slow = (earlier_years(detrended, year, decay) for decay in (0.0, FAST, SLOW))
        blend = (fast + slow) / 2
        trust = season_weight(detrended, blend)
        season, shift, last_year = (
            Season(trust * x, year) for x in (blend, fast - slow, latest - fast)
        )
        return cls(history, scale, moves, drift, season, shift, last_year, trust)

    @property
    def calendar(self) -> Calendar:
        return self.history.calendar

    @property
    def length(self) -> int:
        return self.moves.shape[1]

    @cached_property
    def surprises(self) -> Floats:
        """Changes less the season; the drift alone until a season is known."""
        known = np.isfinite(lagged(self.moves, self.calendar.year, np.nan))
        surprises = np.where(known, self.moves - self.season.past, self.drift)
        return np.where(np.isfinite(self.moves), surprises, 0.0)

    @cached_property
    def path(self) -> Floats:
        return np.nancumsum(self.moves, axis=1)

    @cached_property
    def usable(self) -> Bools:
        """The origins worth learning from: after a year of history, or two in a long series."""
        age = np.isfinite(self.history.values).cumsum(axis=1) * self.calendar.months
        return age > np.where(age[:, -1:] > 4 * YEAR, 2 * YEAR, YEAR)

    def gap(self, months: int) -> Floats:
        """The distance from the mean of the last `months`, shocks included."""
        level = self.history.values / self.scale
        return np.nan_to_num(level - trailing_mean(level, self.calendar.periods(months)))

    def outcome(self, step: int) -> Floats:
        """The change over the next `step` periods less its season. NaN where it is not usable."""
        change = np.full_like(self.path, np.nan)
        change[:, :-step] = self.path[:, step:] - self.path[:, :-step]
        return np.where(self.usable, change - self.season.ahead(step), np.nan)

    def forecasts(self, outcomes: Floats) -> Floats:
        """Turn predicted outcomes, series x step, into values."""
        steps, last = range(1, outcomes.shape[1] + 1), slice(-1, None)
        season = np.hstack([self.season.ahead(step, last) for step in steps])
        return self.history.values[:, -1:] + self.scale * (season + outcomes)


def earlier_years(values: Floats, year: int, decay: float) -> Floats:
    """For each period, and a year more, the weighted mean of the same one in earlier years."""
    count, length = values.shape
    total, weight = np.zeros((2, count, length + year))
    known, values = np.isfinite(values), np.nan_to_num(values)
    for start in range(0, length, year):
        past = slice(start, min(start + year, length))
        following = slice(past.start + year, past.stop + year)
        total[:, following] = decay * total[:, past] + values[:, past]
        weight[:, following] = decay * weight[:, past] + known[:, past]
    return ratio(total, weight)


def season_weight(detrended: Floats, season: Floats) -> Floats:
    """How much of its expected season each series has delivered, drawn toward the panel's share."""
    expected = np.where(np.isfinite(detrended), season[:, : detrended.shape[1]], 0.0)
    delivered, promised = np.nansum(detrended * expected, axis=1), np.sum(expected**2, axis=1)
    share = ratio(delivered + np.median(delivered), promised + np.median(promised), 1.0)
    return np.clip((share - WEAKEST_SEASON) / (FULL_SEASON - WEAKEST_SEASON), 0, 1)[:, None]

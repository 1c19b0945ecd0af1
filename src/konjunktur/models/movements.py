"""A panel's changes, split into season and surprise. Most models build on this."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from konjunktur.arrays import Bools, Floats, changes, lagged, or_zero, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.filters import earlier_years, running_sum, trailing_mean, typical_size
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
        return running_sum(self.changes)

    @cached_property
    def past(self) -> Floats:
        """What was expected of each period of the history."""
        return lagged(self.ahead(1), 1)

    @cached_property
    def common(self) -> "Season":
        """The panel's mean, as one row."""
        return Season(self.changes.mean(axis=0, keepdims=True), self.year)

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
    recent_years: Floats  # the changes less the drift that recent years lead one to expect
    season: Season  # the change that all earlier years lead one to expect
    season_trust: Floats  # as a column: the share of its season that is expected of a series

    @classmethod
    def of(cls, history: History, scale: Floats) -> Self:
        year = history.calendar.year
        moves = ordinary_changes(history.values, history.calendar) / scale
        drift = trailing_mean(moves, year)
        # A series' first year has no year before it, and is measured against its own drift.
        starts = moves.shape[1] - history.lengths[:, None]
        first_year = np.minimum(starts + year, moves.shape[1] - 1)
        early = np.arange(moves.shape[1]) < first_year
        np.copyto(drift, np.take_along_axis(drift, first_year, axis=1), where=early)
        detrended = moves - drift
        fast = earlier_years(detrended, year, FAST)
        blend = (fast + earlier_years(detrended, year, SLOW)) / 2
        trust = season_weight(detrended, blend)
        return cls(history, scale, moves, drift, fast, Season(trust * blend, year), trust)

    @cached_property
    def season_shift(self) -> Season:
        """Recent years' season less the long-run one. `season` lies halfway between them."""
        shift = 2 * (self.season_trust * self.recent_years - self.season.changes)
        return Season(shift, self.calendar.year)

    @cached_property
    def last_year(self) -> Season:
        """Last year's season less recent years'."""
        latest = earlier_years(self.moves - self.drift, self.calendar.year, 0.0)
        return Season(self.season_trust * (latest - self.recent_years), self.calendar.year)

    @property
    def calendar(self) -> Calendar:
        return self.history.calendar

    @property
    def length(self) -> int:
        return self.moves.shape[1]

    @cached_property
    def surprises(self) -> Floats:
        """Changes less the season; the drift alone until a season is known."""
        surprises, known = self.moves - self.season.past, np.isfinite(self.moves)
        np.copyto(surprises, self.drift, where=np.logical_not(lagged(known, self.calendar.year)))
        surprises[~known] = 0
        return surprises

    @cached_property
    def path(self) -> Floats:
        return running_sum(self.moves)

    @cached_property
    def usable(self) -> Bools:
        """The origins worth learning from: after a year of history, or two in a long series."""
        lengths, year = self.history.lengths[:, None], self.calendar.year
        first = self.length - lengths + np.where(lengths > 4 * year, 2 * year, year)
        return np.arange(self.length) >= first

    def gap(self, months: int, at: slice = slice(None)) -> Floats:
        """The distance from the mean of the last `months`, shocks included."""
        mean = trailing_mean(self.history.values, self.calendar.periods(months))
        return or_zero((self.history.values[:, at] - mean[:, at]) / self.scale)

    def outcome(self, step: int) -> Floats:
        """The change over the next `step` periods less its season. NaN where it is not usable."""
        change = np.full_like(self.path, np.nan)
        np.subtract(self.path[:, step:], self.path[:, :-step], out=change[:, :-step])
        change -= self.season.ahead(step)
        change[~self.usable] = np.nan
        return change

    def forecasts(self, outcomes: Floats) -> Floats:
        """Turn predicted outcomes, series x step, into values."""
        steps, last = range(1, outcomes.shape[1] + 1), slice(-1, None)
        season = np.hstack([self.season.ahead(step, last) for step in steps])
        return self.history.values[:, -1:] + self.scale * (season + outcomes)


def season_weight(detrended: Floats, season: Floats) -> Floats:
    """How much of its expected season each series has delivered, drawn toward the panel's share."""
    expected = np.where(np.isfinite(detrended), season[:, : detrended.shape[1]], 0.0)
    delivered, promised = np.vecdot(or_zero(detrended), expected), np.vecdot(expected, expected)
    share = ratio(delivered + np.median(delivered), promised + np.median(promised), 1.0)
    return np.clip((share - WEAKEST_SEASON) / (FULL_SEASON - WEAKEST_SEASON), 0, 1)[:, None]

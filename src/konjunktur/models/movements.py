"""A panel's monthly changes, split into season and surprise. Most models build on this."""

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
from konjunktur.history import History
from konjunktur.models.shocks import ordinary_changes, usual_changes
from konjunktur.months import YEAR

# The weight of a year relative to the next, for a season that changes fast and slowly.
FAST, SLOW = 0.5, 0.85
# A season that earns less than this weight is the noise of a seasonally adjusted series.
WEAKEST_SEASON, FULL_SEASON = 0.2, 0.5


def movement_scale(history: History, months: Bools | slice = slice(None)) -> Floats:
    """A column of each series' typical surprise in `months`, drawn halfway to the panel's."""
    moves = np.full_like(history.values, np.nan)
    moves[:, months] = changes(history.values)[:, months]
    size = typical_size(moves - usual_changes(moves))
    size = np.where(history.lengths > 3 * YEAR, size, typical_size(moves))
    return np.sqrt(size * np.median(size))[:, None]


@dataclass(frozen=True)
class Movements:
    """Arrays of series x month in units of `scale`. The seasonal ones run a year further."""

    history: History
    scale: Floats
    moves: Floats  # ordinary changes, NaN before a series starts
    drift: Floats  # their mean over the last year
    season: Floats  # the change that earlier years lead one to expect
    season_shift: Floats  # recent years' season less the long-run one
    last_year: Floats  # last year's season less recent years'

    @classmethod
    def of(cls, history: History, scale: Floats) -> Self:
        moves = ordinary_changes(history.values) / scale
        drift = trailing_mean(moves, YEAR)
        # A series' first year has no year before it, and is measured against its own drift.
        starts = np.isnan(history.values).sum(axis=1, keepdims=True)
        first_year = np.minimum(starts + YEAR, moves.shape[1] - 1)
        early = np.arange(moves.shape[1]) < first_year
        drift = np.where(early, np.take_along_axis(drift, first_year, axis=1), drift)
        detrended = moves - drift
        latest, fast, slow = (earlier_years(detrended, decay) for decay in (0.0, FAST, SLOW))
        season = (fast + slow) / 2
        trust = season_weight(detrended, season)
        return cls(
            history, scale, moves, drift, *(trust * x for x in (season, fast - slow, latest - fast))
        )

    @property
    def length(self) -> int:
        return self.moves.shape[1]

    @cached_property
    def surprises(self) -> Floats:
        """Changes less the season; the drift alone until a season is known."""
        known = np.isfinite(lagged(self.moves, YEAR, np.nan))
        surprises = np.where(known, self.moves - self.season[:, : self.length], self.drift)
        return np.where(np.isfinite(self.moves), surprises, 0.0)

    @cached_property
    def path(self) -> Floats:
        return np.nancumsum(self.moves, axis=1)

    @cached_property
    def usable(self) -> Bools:
        """The origins worth learning from: after a year of history, or two in a long series."""
        age = np.isfinite(self.history.values).cumsum(axis=1)
        return age > np.where(age[:, -1:] > 4 * YEAR, 2 * YEAR, YEAR)

    def gap(self, months: int) -> Floats:
        """The distance from the mean of the last `months`, shocks included."""
        level = self.history.values / self.scale
        return np.nan_to_num(level - trailing_mean(level, months))

    def upcoming(self, seasonal: Floats, step: int, at: slice = slice(None)) -> Floats:
        """A seasonal array's sum over the `step` months after each origin `at`."""
        origins = np.arange(self.length)[at]
        return np.sum([seasonal[:, origins + j % YEAR + 1] for j in range(step)], axis=0)

    def outcome(self, step: int) -> Floats:
        """The change over the next `step` months less its season. NaN where it is not usable."""
        change = np.full_like(self.path, np.nan)
        change[:, :-step] = self.path[:, step:] - self.path[:, :-step]
        return np.where(self.usable, change - self.upcoming(self.season, step), np.nan)

    def forecasts(self, outcomes: Floats) -> Floats:
        """Turn predicted outcomes, series x step, into values."""
        months = self.length + np.arange(outcomes.shape[1]) % YEAR
        change = self.season[:, months].cumsum(axis=1) + outcomes
        return self.history.values[:, -1:] + self.scale * change


def earlier_years(values: Floats, decay: float) -> Floats:
    """For each month, and twelve more, the weighted mean of that month in earlier years."""
    count, months = values.shape
    total, weight = np.zeros((2, count, months + YEAR))
    known, values = np.isfinite(values), np.nan_to_num(values)
    for start in range(0, months, YEAR):
        year = slice(start, min(start + YEAR, months))
        following = slice(year.start + YEAR, year.stop + YEAR)
        total[:, following] = decay * total[:, year] + values[:, year]
        weight[:, following] = decay * weight[:, year] + known[:, year]
    return ratio(total, weight)


def season_weight(detrended: Floats, season: Floats) -> Floats:
    """How much of its expected season each series has delivered, drawn toward the panel's share."""
    expected = np.where(np.isfinite(detrended), season[:, : detrended.shape[1]], 0.0)
    delivered, promised = np.nansum(detrended * expected, axis=1), np.sum(expected**2, axis=1)
    share = ratio(delivered + np.median(delivered), promised + np.median(promised), 1.0)
    return np.clip((share - WEAKEST_SEASON) / (FULL_SEASON - WEAKEST_SEASON), 0, 1)[:, None]

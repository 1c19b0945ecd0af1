"""Take one-off shocks out of a history, so that no model extrapolates or replays them."""

from functools import reduce

import numpy as np

from konjunktur.arrays import (
    Floats,
    changes,
    known_mean,
    lagged,
    ratio,
    seasonal_medians,
    trailing_mean,
    typical_size,
)
from konjunktur.calendar import YEAR, Calendar

# In multiples of the mean absolute surprise: about three and four standard deviations.
COMMON_LIMIT = 4.0
OWN_LIMIT = 5.0
# With fewer changes than this a calendar month's median cannot tell a shock from the season.
FEWEST_MONTHS = 3 * YEAR
# Large surprises in one direction for longer than this are a trend.
TREND_MONTHS = 3


def usual_changes(moves: Floats, calendar: Calendar) -> Floats:
    """The median change of each month or quarter of the year, plus the recent drift around it."""
    year = calendar.year
    seasonal = seasonal_medians(moves, year)
    limit = COMMON_LIMIT * typical_size(moves - seasonal)[:, None]
    return seasonal + lagged(trailing_mean(np.clip(moves - seasonal, -limit, limit), year), 1)


def ordinary_changes(values: Floats, calendar: Calendar, together: bool = True) -> Floats:
    """Changes, with shocks damped: the larger a shock, the less of it is kept.

    With `together`, a period in which the whole panel jumps is damped in every series, also where
    that series' own noise would hide it.
    """
    moves = changes(values)
    usual = usual_changes(moves, calendar)
    size = typical_size(moves - usual)[:, None]
    surprises = (moves - usual) / size
    trend = sustained(surprises, calendar.periods(TREND_MONTHS) + 1)
    surprises = surprises - trend
    if together:
        common = known_mean(surprises, 0)[None]
        surprises = surprises * kept_share(common, COMMON_LIMIT * typical_size(common))
    surprises = surprises * kept_share(surprises, np.array(OWN_LIMIT))
    long_enough = np.isfinite(moves).sum(axis=1, keepdims=True) >= calendar.periods(FEWEST_MONTHS)
    return np.where(long_enough, usual + (trend + surprises) * size, moves)


def sustained(surprises: Floats, periods: int) -> Floats:
    """The size that each surprise shares with all of some run of so many, if that is a shock's."""
    trend = np.zeros_like(surprises)
    for sign in (1, -1):
        least = reduce(np.minimum, (lagged(sign * surprises, back) for back in range(periods)))
        runs = np.where(least > OWN_LIMIT, least, 0.0)[:, ::-1]
        if runs.any():
            trend += sign * reduce(np.maximum, (lagged(runs, b) for b in range(periods)))[:, ::-1]
    return trend


def kept_share(surprises: Floats, limit: Floats) -> Floats:
    return np.minimum(ratio(limit**2, surprises**2, 1.0), 1.0)


def without_shocks(values: Floats, calendar: Calendar) -> Floats:
    """Each series rebuilt backwards from its last value and its own ordinary changes."""
    path = np.nancumsum(ordinary_changes(values, calendar, together=False), axis=1)
    return np.where(np.isfinite(values), path - path[:, -1:] + values[:, -1:], np.nan)

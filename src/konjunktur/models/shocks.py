"""Take one-off shocks out of a history, so that no model extrapolates or replays them."""

import numpy as np

from konjunktur.arrays import Floats, changes, known_mean, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.filters import compiled, running_sum, seasonal_medians, trailing_mean, typical_size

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
    limit = COMMON_LIMIT * typical_size(rest := moves - seasonal)[:, None]
    capped = np.maximum(np.minimum(rest, limit, out=rest), -limit, out=rest)
    seasonal[:, 1:] += trailing_mean(capped, year)[:, :-1]
    return seasonal


def ordinary_changes(values: Floats, calendar: Calendar, together: bool = True) -> Floats:
    """Changes, with shocks damped: the larger a shock, the less of it is kept.

    With `together`, a period in which the whole panel jumps is damped in every series, also where
    that series' own noise would hide it.
    """
    moves = changes(values)
    usual = usual_changes(moves, calendar)
    surprises = moves - usual
    surprises /= (size := typical_size(surprises)[:, None])
    surprises -= (trend := sustained(surprises, calendar.periods(TREND_MONTHS) + 1))
    if together:
        common = known_mean(surprises, 0)
        surprises *= kept_share(common, COMMON_LIMIT * typical_size(common))
    shocks = np.abs(surprises) > OWN_LIMIT
    surprises[shocks] *= kept_share(surprises[shocks], np.array(OWN_LIMIT))
    ordinary = usual + (trend + surprises) * size
    short = np.isfinite(moves).sum(axis=1) < calendar.periods(FEWEST_MONTHS)
    ordinary[short] = moves[short]
    return ordinary


@compiled
def sustained(surprises: Floats, periods: int) -> Floats:
    """The size that each surprise shares with all of some run of so many, if that is a shock's."""
    trend = np.zeros(surprises.shape)
    for row in range(len(surprises)):
        for end in range(periods, surprises.shape[1] + 1):
            sign, least = np.sign(surprises[row, end - 1]), np.inf
            for at in range(end - 1, end - 1 - periods, -1):
                least = np.minimum(least, sign * surprises[row, at])
                if not least > OWN_LIMIT:
                    break
            else:
                for at in range(end - periods, end):
                    trend[row, at] = sign * max(least, sign * trend[row, at])
    return trend


def kept_share(surprises: Floats, limit: Floats) -> Floats:
    return np.minimum(ratio(limit**2, surprises**2, 1.0), 1.0)


def without_shocks(values: Floats, calendar: Calendar) -> Floats:
    """Each series rebuilt backwards from its last value and its own ordinary changes."""
    path = running_sum(ordinary_changes(values, calendar, together=False))
    return np.where(np.isfinite(values), path - path[:, -1:] + values[:, -1:], np.nan)

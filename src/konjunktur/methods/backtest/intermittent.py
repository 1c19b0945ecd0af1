"""Small counts that come by chance: often zero, or noise around their mean, with no season.

Models of the usual change find the median, which is lower, or zero. But medians do not add up to
the total, so such a series gets its recent mean.
"""

import numpy as np

from konjunktur.arrays import Bools, Floats, known_mean, lagged, or_zero, ratio
from konjunktur.calendar import YEAR
from konjunktur.history import History

RECENT_MONTHS, HALF_LIFE_MONTHS = 5 * YEAR, 2 * YEAR
LEAST_ZERO_SHARE, FEWEST_RETURNS = 0.2, 2
# In a seasonal series, nearly every value that is not zero was not zero a year earlier either,
# or the values follow those of a year earlier.
SEASONAL_REPEATS, SEASONAL_AUTOCORRELATION = 0.9, 0.5
SMALL_MEAN, FEWEST_COUNTS, MOST_AUTOCORRELATION = 20, 24, 0.3


def is_intermittent(history: History) -> Bools:
    values, year = history.recent(RECENT_MONTHS), history.calendar.year
    return (is_often_zero(values, year) | is_small_noise(values, year)) & ~(values < 0).any(axis=1)


def is_often_zero(values: Floats, year: int) -> Bools:
    zero, some = values == 0, values > 0
    returns = (zero[:, :-1] & some[:, 1:]).sum(axis=1)
    repeats = ratio(
        (some[:, year:] & some[:, :-year]).sum(axis=1),
        (some[:, year:] & np.isfinite(values[:, :-year])).sum(axis=1),
    )
    often_zero = ratio(zero.sum(axis=1), np.isfinite(values).sum(axis=1)) >= LEAST_ZERO_SHARE
    irregular = (returns >= FEWEST_RETURNS) & (repeats < SEASONAL_REPEATS)
    irregular[irregular] = autocorrelation(values[irregular], year) < SEASONAL_AUTOCORRELATION
    return often_zero & irregular & zero[:, -year:].any(axis=1)


def is_small_noise(values: Floats, year: int) -> Bools:
    means = known_mean(values, 1)
    found = (means <= SMALL_MEAN) & (np.isfinite(values).sum(axis=1) >= FEWEST_COUNTS)
    found[found] = ~(values[found] % 1 > 0).any(axis=1)
    memory = np.maximum(*(autocorrelation(values[found], lag) for lag in (1, year)))
    found[found] = memory < MOST_AUTOCORRELATION
    return found


def autocorrelation(values: Floats, lag: int) -> Floats:
    """It is 1 for a constant."""
    centred = or_zero(values - known_mean(values, 1)[:, None])
    return ratio(np.vecdot(centred, lagged(centred, lag)), np.vecdot(centred, centred), 1.0)


def recent_mean(history: History) -> Floats:
    """As a column."""
    weights = history.calendar.discount(history.origin - history.periods, HALF_LIFE_MONTHS)
    return ratio(or_zero(history.values) @ weights, np.isfinite(history.values) @ weights, np.nan)[
        :, None
    ]

"""Series that are zero in many periods, with no season to say in which.

Their median is zero, which is what models of the usual change find. But zeros do not add up to the
total, so such a series gets its recent mean.
"""

import numpy as np

from konjunktur.arrays import Bools, Floats, ratio
from konjunktur.calendar import YEAR
from konjunktur.history import History

RECENT_MONTHS, HALF_LIFE_MONTHS = 5 * YEAR, 2 * YEAR
LEAST_ZERO_SHARE, FEWEST_RETURNS = 0.2, 2
# In a seasonal series, nearly every value that is not zero was not zero a year earlier either.
SEASONAL_REPEATS = 0.9


def is_intermittent(history: History) -> Bools:
    year, values = (
        history.calendar.year,
        history.values[:, -history.calendar.periods(RECENT_MONTHS) :],
    )
    zero, some = values == 0, values > 0
    returns = (zero[:, :-1] & some[:, 1:]).sum(axis=1)
    repeats = ratio(
        (some[:, year:] & some[:, :-year]).sum(axis=1),
        (some[:, year:] & np.isfinite(values[:, :-year])).sum(axis=1),
    )
    often_zero = ratio(zero.sum(axis=1), np.isfinite(values).sum(axis=1)) >= LEAST_ZERO_SHARE
    irregular = (returns >= FEWEST_RETURNS) & (repeats < SEASONAL_REPEATS)
    return often_zero & irregular & ~(values < 0).any(axis=1)


def recent_mean(history: History) -> Floats:
    """As a column."""
    weights = history.calendar.discount(history.origin - history.periods, HALF_LIFE_MONTHS)
    return ratio(
        np.nan_to_num(history.values) @ weights, np.isfinite(history.values) @ weights, np.nan
    )[:, None]

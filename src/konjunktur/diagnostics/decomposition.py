"""STL (Cleveland et al. 1990) and the strength of trend and season."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from konjunktur.arrays import Floats, ratio
from konjunktur.months import YEAR

SEASONAL_WINDOW = 11


class Decomposition(NamedTuple):
    trend: Floats
    seasonal: Floats
    remainder: Floats

    def strength(self, part: Floats) -> Floats:
        """The share of variance that `part` explains beside the remainder (Wang et al. 2006)."""
        with_part = np.round((part + self.remainder).var(axis=1), 20)
        return np.maximum(1 - ratio(self.remainder.var(axis=1), with_part, 1.0), 0)


def stl_rows(values: Floats) -> Floats:
    """The trend and the season, as part x series x month."""
    from statsmodels.tsa.seasonal import STL

    fits = [STL(row, YEAR, seasonal=SEASONAL_WINDOW, seasonal_deg=0).fit(2) for row in values]
    return np.array([[fit.trend for fit in fits], [fit.seasonal for fit in fits]])


@lru_cache(maxsize=4)
def stl_operator(months: int) -> Floats:
    return stl_rows(np.eye(months))


def decompose(values: Floats) -> Decomposition:
    # STL without robustness weights is linear, so a large panel needs only its matrix.
    count, months = values.shape
    trend, seasonal = values @ stl_operator(months) if count > months else stl_rows(values)
    return Decomposition(trend, seasonal, values - trend - seasonal)

"""Fit and forecast one series with one seasonal ARIMA order."""

from functools import cache
from math import inf, isfinite, log
from typing import NamedTuple

import numpy as np

from konjunktur.arrays import Floats, Ints
from konjunktur.calendar import YEAR
from konjunktur.models.arima import kernel

TOLERANCE = 1e-3
# Hyndman and Khandakar (2008) reject a model with a root this near the unit circle.
SMALLEST_ROOT = 1.01
# At zero the seasonal AR and MA factors cancel. A slowly changing season has both well above it.
SEASONAL_START = 1.1, 0.6


class Order(NamedTuple):
    p: int
    d: int
    q: int
    P: int = 0
    D: int = 0
    Q: int = 0
    constant: bool = False
    season: int = YEAR  # periods

    def __str__(self) -> str:
        constant = (" with drift" if self.d + self.D else " with mean") if self.constant else ""
        return f"({self.p},{self.d},{self.q})({self.P},{self.D},{self.Q}){self.season}{constant}"

    @property
    def shape(self) -> Ints:
        return np.array(
            [self.p, self.q, self.P, self.Q, self.constant, self.season], dtype=np.int64
        )

    @property
    def differencing(self) -> Floats:
        return difference_operator(self.d, self.D, self.season)

    @property
    def terms(self) -> list[str]:
        counts = {"ar": self.p, "ma": self.q, "seasonal_ar": self.P, "seasonal_ma": self.Q}
        names = [f"{name}{lag + 1}" for name, count in counts.items() for lag in range(count)]
        return names + ["constant"] * self.constant


class Estimate(NamedTuple):
    order: Order
    free: Floats
    log_likelihood: float
    observations: int

    @property
    def aicc(self) -> float:
        k, n = len(self.free) + 1, self.observations
        if n <= k + 1 or not isfinite(self.log_likelihood):
            return inf
        return -2 * self.log_likelihood + 2 * k * n / (n - k - 1)

    def factors(self) -> list[Floats]:
        """The AR, MA, seasonal AR and seasonal MA coefficients c, each of 1 - c1 B - ..."""
        sizes = self.order.shape[:4]
        starts = np.cumsum(sizes) - sizes
        return [kernel.factor(self.free, *span) for span in zip(starts, sizes, strict=True)]

    def coefficients(self) -> dict[str, float]:
        """The coefficients by name, with the usual plus sign before MA terms."""
        ar, ma, seasonal_ar, seasonal_ma = self.factors()
        constant = self.free[len(self.free) - self.order.constant :]
        values = np.concatenate([ar, -ma, seasonal_ar, -seasonal_ma, constant])
        return dict(zip(self.order.terms, values.tolist(), strict=True))

    def has_safe_roots(self) -> bool:
        for terms, spacing in zip(self.factors(), (1, 1, *[self.order.season] * 2), strict=True):
            inverse_roots = np.roots([1, *-terms]) if len(terms) > 1 else terms
            if (np.abs(inverse_roots) * SMALLEST_ROOT**spacing > 1).any():
                return False
        return True

    def forecast(self, series: Floats, horizon: int) -> Floats:
        """Forecasts from the end of `series`, which may be longer than the one fitted."""
        operator = self.order.differencing
        stationary, ahead = np.convolve(series, operator, "valid"), np.empty(horizon)
        kernel.run_filter(stationary, self.free, self.order.shape, stationary.copy(), ahead)
        kernel.undo_differences(series, operator, ahead)
        return ahead


@cache
def difference_operator(d: int, seasonal_d: int, season: int) -> Floats:
    operator = np.ones(1)
    for lag in [1] * d + [season] * seasonal_d:
        operator = np.convolve(operator, [1, *[0] * (lag - 1), -1])
    return operator


def estimate(series: Floats, order: Order, tolerance: float = TOLERANCE) -> Estimate:
    """Exact maximum likelihood on the differenced series."""
    stationary = np.convolve(series, order.differencing, "valid")
    spread = float(np.sqrt(stationary @ stationary / len(stationary)))
    free = np.zeros(order.p + order.q + order.P + order.Q + order.constant)
    if spread < 1e-12:  # A line or an exact season: differencing alone forecasts it.
        return Estimate(order, free, 0.0, len(stationary))
    stationary /= spread
    if order.constant:
        free[-1] = stationary.mean()
    if order.P and order.Q and not order.D:
        free[order.p + order.q], free[order.p + order.q + order.P] = SEASONAL_START
    log_likelihood = kernel.maximise(stationary, free, order.shape, tolerance)
    if order.constant:
        free[-1] *= spread
    return Estimate(order, free, log_likelihood - len(stationary) * log(spread), len(stationary))

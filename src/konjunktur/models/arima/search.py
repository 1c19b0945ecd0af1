"""The stepwise order search of Hyndman and Khandakar (2008)."""

from collections.abc import Iterator

import numpy as np

from konjunktur.arrays import Floats
from konjunktur.calendar import Calendar
from konjunktur.models.arima.estimation import Estimate, Order, estimate
from konjunktur.timeseries.stationarity import differences_needed

# Orders differ by whole points of AICc, so candidates need not be fitted to the last digit.
SEARCH_TOLERANCE = 0.03
STARTS = [(2, 2, 1, 1), (0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1)]
STEPS = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (1, 1), (-1, 1), (1, -1)]


def neighbours(order: Order) -> Iterator[Order]:
    for ar, ma in STEPS:
        yield order._replace(P=order.P + ar, Q=order.Q + ma)
    for ar, ma in STEPS:
        yield order._replace(p=order.p + ar, q=order.q + ma)
    yield order._replace(constant=not order.constant)


def stepwise(
    series: Floats, calendar: Calendar, max_order: int, max_seasonal_order: int, drift: bool
) -> Estimate:
    """Choose the differences by tests, then walk to the neighbouring order with a lower AICc."""
    d, seasonal_d = (int(count[0]) for count in differences_needed(series[np.newaxis], calendar))
    constant = d + seasonal_d <= drift
    tried: set[Order] = set()

    def better(order: Order, than: float) -> Estimate | None:
        allowed = (
            min(order.p, order.q, order.P, order.Q) >= 0
            and max(order.p, order.q) <= max_order
            and max(order.P, order.Q) <= max_seasonal_order
            and order.constant <= constant
        )
        if not allowed or order in tried:
            return None
        tried.add(order)
        candidate = estimate(series, order, SEARCH_TOLERANCE)
        return candidate if candidate.aicc < than and candidate.has_safe_roots() else None

    best = estimate(series, Order(0, d, 0, 0, seasonal_d, 0, d + seasonal_d == 0, calendar.year))
    for p, q, seasonal_p, seasonal_q in STARTS:
        start = Order(p, d, q, seasonal_p, seasonal_d, seasonal_q, constant, calendar.year)
        best = better(start, best.aicc) or best
    while True:
        found = (better(order, best.aicc) for order in neighbours(best.order))
        if (step := next(filter(None, found), None)) is None:
            return best
        best = step

"""The three ARIMA families, which differ only in how they choose an order."""

from abc import abstractmethod
from collections import Counter
from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from konjunktur.arrays import Floats
from konjunktur.calendar import YEAR, Calendar
from konjunktur.history import History
from konjunktur.models.arima.estimation import TOLERANCE, Estimate, Order, estimate
from konjunktur.models.arima.search import stepwise
from konjunktur.models.base import Model, Tables
from konjunktur.models.shocks import without_shocks

Lags = Annotated[int, Field(ge=0, le=24)]
Differences = Annotated[int, Field(ge=0, le=2)]
Choices = Annotated[list[Lags], Field(min_length=1)]


class ArimaModel(Model):
    damp_shocks: bool = True

    _estimates: list[Estimate]

    @abstractmethod
    def estimates(self, panel: list[Floats], calendar: Calendar) -> list[Estimate]: ...

    @property
    def damps_shocks(self) -> bool:
        return self.damp_shocks

    def series(self, history: History) -> list[Floats]:
        values = (
            without_shocks(history.values, history.calendar) if self.damp_shocks else history.values
        )
        return [row[-length:] for row, length in zip(values, history.lengths, strict=True)]

    def fit(self, history: History, horizon: int) -> None:
        self._estimates = self.estimates(self.series(history), history.calendar)

    def predict(self, history: History, horizon: int) -> Floats:
        pairs = zip(self._estimates, self.series(history), strict=True)
        return np.array([fit.forecast(series, horizon) for fit, series in pairs])

    def tables(self) -> Tables:
        rows = [
            {"row": row, "order": str(fit.order), "aicc": fit.aicc, **fit.coefficients()}
            for row, fit in enumerate(self._estimates)
        ]
        return {"parameters": pd.DataFrame(rows)}


class Sarima(ArimaModel):
    """One given order for every series, by exact maximum likelihood."""

    family = "sarima"
    block_size = 1000
    order: tuple[Lags, Differences, Lags] = (1, 1, 1)
    seasonal_order: tuple[Lags, Differences, Lags] = (1, 0, 1)
    drift: bool = False
    tolerance: float = Field(TOLERANCE, gt=0)

    def min_months(self, horizon: int) -> int:
        return YEAR * (2 + self.seasonal_order[1])

    def min_periods(self, horizon: int, calendar: Calendar) -> int:
        return super().min_periods(horizon, calendar) + sum(self.order)

    def estimates(self, panel: list[Floats], calendar: Calendar) -> list[Estimate]:
        undifferenced = not (self.order[1] or self.seasonal_order[1])
        order = Order(*self.order, *self.seasonal_order, self.drift or undifferenced, calendar.year)
        return [estimate(series, order, self.tolerance) for series in panel]


class SarimaGrid(ArimaModel):
    """Each series' best order in a grid by AICc or, with `shared_order`, the most frequent winner.

    The differences are fixed, because likelihoods of differently differenced data do not compare.
    """

    family = "sarima_grid"
    refit_every: int = Field(12, ge=1)
    ar: Choices = Field(default_factory=lambda: [0, 1, 2])
    ma: Choices = Field(default_factory=lambda: [0, 1, 2])
    seasonal_ar: Choices = Field(default_factory=lambda: [0, 1])
    seasonal_ma: Choices = Field(default_factory=lambda: [0, 1])
    differences: Differences = 1
    seasonal_differences: Differences = 0
    shared_order: bool = False

    _wins: Counter[Order]

    def min_months(self, horizon: int) -> int:
        return YEAR * (3 + self.seasonal_differences)

    def estimates(self, panel: list[Floats], calendar: Calendar) -> list[Estimate]:
        d, seasonal_d = self.differences, self.seasonal_differences
        grid = [
            Order(p, d, q, seasonal_p, seasonal_d, seasonal_q, d + seasonal_d == 0, calendar.year)
            for p, q, seasonal_p, seasonal_q in product(
                self.ar, self.ma, self.seasonal_ar, self.seasonal_ma
            )
        ]
        winners = [
            min((estimate(series, order) for order in grid), key=lambda fit: fit.aicc)
            for series in panel
        ]
        self._wins = Counter(fit.order for fit in winners)
        if self.shared_order:
            [(favourite, _)] = self._wins.most_common(1)
            return [estimate(series, favourite) for series in panel]
        return winners

    def tables(self) -> Tables:
        wins = [(str(order), count) for order, count in self._wins.most_common()]
        return super().tables() | {"order_wins": pd.DataFrame(wins, columns=["order", "wins"])}


class AutoArima(ArimaModel):
    """Differences by tests and orders by a stepwise search (Hyndman and Khandakar 2008)."""

    family = "auto_arima"
    block_size = 100
    refit_every: int = Field(12, ge=1)
    max_order: Lags = 5
    max_seasonal_order: Lags = 2
    drift: bool = True

    def min_months(self, horizon: int) -> int:
        return 3 * YEAR

    def estimates(self, panel: list[Floats], calendar: Calendar) -> list[Estimate]:
        return [
            stepwise(series, calendar, self.max_order, self.max_seasonal_order, self.drift)
            for series in panel
        ]

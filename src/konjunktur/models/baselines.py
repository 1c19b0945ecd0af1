"""The two forecasts that every model must beat, and falls back to."""

from typing import Literal

import numpy as np

from konjunktur.arrays import Floats
from konjunktur.history import History
from konjunktur.models.base import Model, Transform
from konjunktur.months import YEAR


class Naive(Model):
    """No change."""

    family = "naive"
    transform: Transform = "level"
    refit_every: int = 1
    works_on: Literal["series", "derived"] = "derived"

    def min_months(self, horizon: int) -> int:
        return 1

    def predict(self, history: History, horizon: int) -> Floats:
        return np.repeat(history.values[:, -1:], horizon, axis=1)


class SeasonalStep(Naive):
    """The last value plus the change over the same months a year earlier."""

    family = "seasonal_step"

    def min_months(self, horizon: int) -> int:
        return YEAR + 1

    def predict(self, history: History, horizon: int) -> Floats:
        last_year = np.diff(history.values[:, -YEAR - 1 :])
        return history.values[:, -1:] + last_year[:, np.arange(horizon) % YEAR].cumsum(axis=1)

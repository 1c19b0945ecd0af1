"""The two forecasts that every model must beat, and falls back to."""

from typing import Literal

import numpy as np

from konjunktur.arrays import Floats
from konjunktur.calendar import YEAR
from konjunktur.history import History
from konjunktur.models.base import Model, Transform


class Naive(Model):
    """No change."""

    family = "naive"
    transform: Transform = "level"
    works_on: Literal["series", "derived"] = "derived"

    @property
    def pools_series(self) -> bool:
        return False

    def min_months(self, horizon: int) -> int:
        return 1

    def predict(self, history: History, horizon: int) -> Floats:
        return np.repeat(history.values[:, -1:], horizon, axis=1)


class SeasonalStep(Naive):
    """The last value plus the change over the same periods a year earlier."""

    family = "seasonal_step"

    def min_months(self, horizon: int) -> int:
        return YEAR + 1

    def predict(self, history: History, horizon: int) -> Floats:
        year = history.calendar.year
        last_year = np.diff(history.values[:, -year - 1 :])
        return history.values[:, -1:] + last_year[:, np.arange(horizon) % year].cumsum(axis=1)

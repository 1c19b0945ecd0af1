"""How a net is trained."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from konjunktur.arrays import Bools
from konjunktur.calendar import Calendar
from konjunktur.models.base import Model

FEWEST_MONTHS = 30
SHORT_OVERLAP, OVERLAPS_HELD_OUT = 3, 4


class NetModel(Model):
    refit_every: int = Field(12, ge=1)
    lags: PositiveInt = 12
    hidden: list[PositiveInt] = Field([32, 16, 8, 4], min_length=1)
    activation: Literal["relu", "tanh"] = "relu"
    optimiser: Literal["adam", "sgd"] = "adam"
    learning_rate: float = Field(0.003, gt=0)
    weight_decay: float = Field(0.001, ge=0)
    batch_size: PositiveInt = 256
    epochs: PositiveInt = 60
    # In a large panel an epoch is a random draw of this many examples.
    epoch_size: PositiveInt = 12_800
    patience: PositiveInt = 6
    validation: Literal["auto", "every_tenth", "last"] = "auto"
    validation_months: PositiveInt = 12
    seeds: PositiveInt = 1

    def min_months(self, horizon: int) -> int:
        return FEWEST_MONTHS + horizon

    def min_periods(self, horizon: int, calendar: Calendar) -> int:
        return super().min_periods(horizon, calendar) + max(self.lags - calendar.year, 0)

    def held_out(self, length: int, calendar: Calendar, overlap: int = 1) -> Bools:
        """Which of so many periods validate: an example belongs to the period of its outcome.

        Where examples `overlap` by many periods, every tenth repeats its neighbours.
        """
        from_end, last = np.arange(length)[::-1], calendar.periods(self.validation_months)
        if self.validation == "last":
            return from_end < min(last, length // 4)
        if self.validation == "auto" and overlap > SHORT_OVERLAP:
            return from_end < min(max(last, OVERLAPS_HELD_OUT * overlap), length // 4)
        return from_end % 10 == 9

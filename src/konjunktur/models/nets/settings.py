"""How a net is trained."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from konjunktur.arrays import Bools
from konjunktur.models.base import Model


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
    validation: Literal["every_tenth", "last"] = "every_tenth"
    validation_months: PositiveInt = 12
    seeds: PositiveInt = 1

    def min_months(self, horizon: int) -> int:
        return 30 + horizon + max(self.lags - 12, 0)

    def held_out(self, months: int) -> Bools:
        """Which of so many months validate: an example belongs to the month of its outcome."""
        from_end = np.arange(months)[::-1]
        if self.validation == "last":
            return from_end < min(self.validation_months, months // 4)
        return from_end % 10 == 9

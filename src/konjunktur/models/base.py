"""The contract that every model keeps."""

from abc import abstractmethod
from typing import ClassVar, Literal, Self

import pandas as pd
from pydantic import Field

from konjunktur.arrays import Floats
from konjunktur.history import History
from konjunktur.schema import Month, Name, Settings

Tables = dict[str, pd.DataFrame]
Transform = Literal["level", "sqrt", "log"]


class Model(Settings):
    """A model's fields are its settings. What it learns goes in attributes that start with `_`.

    The backtest hands over the same series to `fit` and to every later `predict`: each is long
    enough, not constant, without gaps, scaled and transformed. A NaN forecast or an exception
    makes the series fall back to a baseline.
    """

    family: ClassVar[str]
    # Set where each series is fitted alone: this many then go to a worker together.
    block_size: ClassVar[int | None] = None

    transform: Transform = "sqrt"
    refit_every: int = Field(3, ge=1)
    train_from: Month | None = None
    train_until: Month | None = None
    clustering: Name | None = None
    # With `data.derive`: forecast the series as read and derive the rate, or the rate itself.
    works_on: Literal["series", "derived"] = "series"

    def min_months(self, horizon: int) -> int:
        """How long a series must be for this model."""
        return 24 + horizon

    def check(self) -> None:
        """Raise a `UserError` if the model cannot run here. Called before a run starts."""

    def tune(self, history: History, horizon: int) -> tuple[Self, Tables]:
        """Choose settings once, on the history before the first origin, and show how."""
        return self, {}

    def fit(self, history: History, horizon: int) -> None:
        """Learn from `history` to forecast up to `horizon` months."""

    @abstractmethod
    def predict(self, history: History, horizon: int) -> Floats:
        """Forecasts of series x horizon from the end of `history`, which may have grown."""

    def tables(self) -> Tables:
        """What was learnt, by name.

        A column `row` is turned into the series' id, and `value` beside it into its own units.
        """
        return {}

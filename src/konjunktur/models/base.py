"""The contract that every model keeps."""

from abc import abstractmethod
from typing import ClassVar, Literal, Self

from pydantic import Field

from konjunktur.arrays import Floats, Tables
from konjunktur.calendar import YEAR, Calendar
from konjunktur.history import History
from konjunktur.schema import Name, Period, Settings

__all__ = ["Model", "Tables", "Transform"]

Transform = Literal["level", "sqrt", "log"]


class Model(Settings):
    """A model's fields are its settings. What it learns goes in attributes that start with `_`.

    The backtest hands over the same series to `fit` and to every later `predict`: each is long
    enough, not constant, without gaps, scaled and transformed. A NaN forecast or an exception
    makes the series fall back to a baseline.

    Durations among the settings are in months at any frequency. Horizons and lags are in periods.
    """

    family: ClassVar[str]
    # Set where each series is fitted alone: this many then go to a worker together.
    block_size: ClassVar[int | None] = None

    transform: Transform = "sqrt"
    refit_every: int = Field(default=3, ge=1)
    train_from: Period | None = None
    train_until: Period | None = None
    clustering: Name | None = None
    # With `data.derive`: forecast the series as read and derive the rate, or the rate itself.
    works_on: Literal["series", "derived"] = "series"

    @property
    def pools_series(self) -> bool:
        """Whether one series' forecast may depend on the others."""
        return self.block_size is None

    @property
    def damps_shocks(self) -> bool:
        """Whether it leaves the level where a shock put it. The backtest then adds the fading."""
        return False

    def min_months(self, horizon: int) -> int:
        """How many months a series must span, for a horizon of so many months."""
        return 2 * YEAR + horizon

    def min_periods(self, horizon: int, calendar: Calendar) -> int:
        """The same in periods. A model adds its lags here."""
        return calendar.periods(self.min_months(horizon * calendar.months))

    def check(self) -> None:
        """Raise a `UserError` if the model cannot run here. Called before a run starts."""

    def tune(self, history: History, horizon: int) -> tuple[Self, Tables]:
        """Choose settings once, on the history before the first origin, and show how."""
        return self, {}

    def fit(self, history: History, horizon: int) -> None:
        """Learn from `history` to forecast up to `horizon` periods."""

    @abstractmethod
    def predict(self, history: History, horizon: int) -> Floats:
        """Forecasts of series x horizon from the end of `history`, which may have grown."""

    def tables(self) -> Tables:
        """What was learnt, by name.

        A column `row` is turned into the series' id, and `value` beside it into its own units.
        """
        return {}

"""The net that takes a VAR's place."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from konjunktur.arrays import Floats, Tables, ratio
from konjunktur.calendar import Calendar
from konjunktur.history import History
from konjunktur.models.nets.fitted import FITTED_MONTHS, fitted_table
from konjunktur.models.nets.settings import NetModel
from konjunktur.models.systems import SystemModel, lag_windows

if TYPE_CHECKING:
    from konjunktur.models.nets.training import Committee


@dataclass(frozen=True)
class SystemNet:
    lags: int
    committee: "Committee"
    centre: Floats
    spread: Floats
    tables: Tables

    def step(self, window: Floats) -> Floats:
        standard = ratio(window - self.centre, self.spread)[np.newaxis]
        outputs = self.committee.each((standard, np.empty((1, 0))))
        return self.centre + self.spread * outputs.mean(axis=0)[0]


class Ann(NetModel, SystemModel):
    """One net a group: `lags` values of k series in, the next of each out, run recursively."""

    family = "ann"
    lags: PositiveInt = 3
    hidden: list[PositiveInt] = Field([16], min_length=1)
    batch_size: PositiveInt = 32
    patience: PositiveInt = 10

    _fitted: pd.DataFrame

    def fit_system(self, system: Floats, series_count: int, calendar: Calendar) -> SystemNet:
        from konjunktur.models.nets.training import Examples, train

        held_out = self.held_out(len(system), calendar)
        centre, spread = system[~held_out].mean(axis=0), system[~held_out].std(axis=0)
        standard = ratio(system - centre, spread)
        windows = lag_windows(standard, self.lags)
        examples = Examples(
            lambda drawn: (windows[drawn], np.empty((len(drawn), 0)), standard[self.lags + drawn]),
            held_out[self.lags :],
        )
        committee = train(self, None, examples)
        latest = committee.each((windows[-1:], np.empty((1, 0))))[:, 0] * spread
        disagreement = latest[:, :series_count].std(axis=0).mean()
        tables = {
            "learning_curve": committee.learning_curve,
            "seed_spread": pd.DataFrame({"horizon": [1], "spread": [disagreement]}),
        }
        return SystemNet(self.lags, committee, centre, spread, tables)

    def fit(self, history: History, horizon: int) -> None:
        super().fit(history, horizon)
        periods = history.periods[-history.calendar.periods(FITTED_MONTHS) :]
        fitted = np.hstack([self.predict(history.until(period - 1), 1) for period in periods])
        self._fitted = fitted_table(fitted, periods, history.calendar)

    def tables(self) -> Tables:
        return super().tables() | {"fitted": self._fitted}

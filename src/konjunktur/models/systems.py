"""What the VAR and the multivariate net share: one system a group, run forward step by step."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from konjunktur.arrays import Floats, backfilled
from konjunktur.calendar import Calendar
from konjunktur.history import History
from konjunktur.models.base import Model, Tables
from konjunktur.models.covariates import Standardiser
from konjunktur.models.movements import Movements, movement_scale


def lag_windows(system: Floats, lags: int) -> Floats:
    """From period x variable to origin x lag x variable, with the latest period first."""
    return sliding_window_view(system, lags, axis=0).transpose(0, 2, 1)[:, ::-1]


class SystemModel(Model):
    """A system is a group's series, followed by the covariates.

    Series enter as changes less their season or, without `difference`, as levels.
    """

    covariates: bool = True
    difference: bool = True

    _scale: Floats
    _standardiser: Standardiser
    _rules: list[Any]

    @abstractmethod
    def fit_system(self, system: Floats, series_count: int, calendar: Calendar) -> Any:
        """Learn from period x variable a rule with `lags`, `step(window)` and `tables`."""

    @property
    def damps_shocks(self) -> bool:
        return self.difference

    def systems(self, history: History) -> tuple[Movements, list[Floats]]:
        history = self._standardiser.apply(history)
        movements = Movements.of(history, self._scale)
        if self.difference:
            series, start = movements.surprises, history.calendar.year + 1
        else:
            series, start = backfilled(history.values) / self._scale, 0
        return movements, [
            np.vstack([series[history.groups == group], history.covariates]).T[start:]
            for group in range(history.groups.max() + 1)
        ]

    def fit(self, history: History, horizon: int) -> None:
        self._scale = movement_scale(history)
        self._standardiser = Standardiser.fit(history, self.covariates)
        pairs = zip(self.systems(history)[1], np.bincount(history.groups), strict=True)
        self._rules = [
            self.fit_system(system, int(count), history.calendar) for system, count in pairs
        ]

    def predict(self, history: History, horizon: int) -> Floats:
        movements, systems = self.systems(history)
        paths = np.empty((len(history.values), horizon))
        for group, (system, rule) in enumerate(zip(systems, self._rules, strict=True)):
            members, window = history.groups == group, system[: -rule.lags - 1 : -1]
            for step in range(horizon):
                window = np.vstack([rule.step(window), window[:-1]])
                paths[members, step] = window[0, : members.sum()]
        return movements.forecasts(paths.cumsum(axis=1)) if self.difference else paths * self._scale

    def tables(self) -> Tables:
        return {
            name: pd.concat(
                [rule.tables[name].assign(group=group) for group, rule in enumerate(self._rules)]
            )
            for name in self._rules[0].tables
        }

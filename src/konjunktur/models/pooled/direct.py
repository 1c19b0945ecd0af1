"""What the pooled models share: one direct rule a horizon, in a common and an own part."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from konjunktur.arrays import Floats, Ints, even_sample, known_mean
from konjunktur.calendar import YEAR
from konjunktur.history import History
from konjunktur.models.base import Model, Tables
from konjunktur.models.covariates import Standardiser
from konjunktur.models.movements import Movements, movement_scale
from konjunktur.models.pooled.common import (
    HALF_LIFE,
    PRIOR_MONTHS,
    CommonRule,
    fit_common,
    predict_common,
)
from konjunktur.models.pooled.inputs import Inputs, nearest_neighbours
from konjunktur.models.regressors import Columns

FEWEST_MONTHS = 18
# Rows older than this many half-lives would weigh too little to matter.
HALF_LIVES_KEPT = 4
# The rule is learnt from at most so many series, evenly spread. More would not change it.
MOST_TAUGHT = 1100


class Rows(NamedTuple):
    """Training rows, one for a series and an origin, each less the panel's mean at that origin."""

    names: list[str]
    inputs: Floats
    outcome: Floats
    weights: Floats
    seasons: Ints  # the origin's month or quarter of the year
    season_count: int
    series_count: int


def apart_from_mean(columns: Columns, rows: slice = slice(None)) -> Floats:
    """An array of input x series x origin."""
    stacked = np.stack([column[rows] for column in columns.values()])
    stacked -= stacked.mean(axis=1, keepdims=True)
    return stacked


class DirectModel(Model):
    """The change to each horizon is the season, the panel's common movement and a series' own.

    Subclasses supply the rule for the own part.
    """

    covariates: bool = True
    half_life: float = Field(40, gt=0)
    common_half_life: float = Field(HALF_LIFE, gt=0)
    prior_months: float = Field(PRIOR_MONTHS, gt=0)

    _scale: Floats
    _standardiser: Standardiser
    _neighbours: sparse.csr_array
    _common: list[CommonRule]
    _own: list[Any]

    @abstractmethod
    def fit_own(self, rows: Rows) -> Any: ...

    @abstractmethod
    def predict_own(self, rule: Any, inputs: Floats, season: int) -> Floats: ...

    @property
    def damps_shocks(self) -> bool:
        return True

    def min_months(self, horizon: int) -> int:
        # A long series' first two years are not learnt from, and a short one's first.
        return FEWEST_MONTHS + horizon + (YEAR if horizon > FEWEST_MONTHS else 0)

    def fit(self, history: History, horizon: int) -> None:
        self._scale = movement_scale(history)
        self._standardiser = Standardiser.fit(history, self.covariates)
        movements = Movements.of(self._standardiser.apply(history), self._scale)
        self._common = fit_common(movements, horizon, self.common_half_life, self.prior_months)
        self._neighbours = nearest_neighbours(movements)
        kept = history.calendar.periods(int(HALF_LIVES_KEPT * self.half_life))
        recent = slice(-kept - horizon, None)
        inputs = Inputs(movements, recent, self._neighbours)
        steps = range(1, horizon + 1) if len(history.values) > 1 else []
        self._own = [self.fit_own(self.rows(inputs, step)) for step in steps]

    def rows(self, inputs: Inputs, step: int) -> Rows:
        outcome = inputs.movements.outcome(step)
        outcome = outcome[rows := even_sample(len(outcome), MOST_TAUGHT)]
        outcome -= known_mean(outcome, 0)
        history, columns = inputs.movements.history, inputs.own(step)
        known = np.isfinite(outcome[:, inputs.at])
        origins = np.broadcast_to(history.periods[inputs.at], known.shape)[known]
        return Rows(
            list(columns),
            apart_from_mean(columns, rows)
            .reshape(len(columns), -1)
            .compress(known.ravel(), axis=1)
            .T,
            outcome[:, inputs.at][known],
            history.calendar.discount(history.origin - origins, self.half_life),
            origins % history.calendar.year,
            history.calendar.year,
            len(outcome),
        )

    def predict(self, history: History, horizon: int) -> Floats:
        movements = Movements.of(self._standardiser.apply(history), self._scale)
        inputs = Inputs(movements, slice(-1, None), self._neighbours)
        outcomes = np.tile(predict_common(self._common, movements), (len(history.values), 1))
        for index, rule in enumerate(self._own):
            apart = apart_from_mean(inputs.own(index + 1))[..., 0].T
            own = self.predict_own(rule, apart, history.origin % history.calendar.year)
            outcomes[:, index] += own - own.mean()
        return movements.forecasts(outcomes[:, :horizon])

    def tables(self) -> Tables:
        return {"common_coefficients": coefficient_table(self._common)}


def coefficient_table(rules: list[Any]) -> pd.DataFrame:
    rows = [
        (step, name, value)
        for step, rule in enumerate(rules, start=1)
        for name, value in zip(rule.names, rule.coefficients, strict=True)
    ]
    return pd.DataFrame(rows, columns=["horizon", "input", "coefficient"])

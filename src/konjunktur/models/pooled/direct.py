"""What the pooled models share: one direct rule a horizon, in a common and an own part."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from konjunktur.arrays import Floats, Ints, even_sample, known_mean, or_zero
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
    """Training rows, one for a series and an origin, each less the panel's mean at that origin.

    They are filed by the origin's month or quarter of the year. One without an outcome weighs 0.
    """

    names: list[str]
    inputs: Floats  # season x row x input
    outcome: Floats  # season x row
    weights: Floats
    series_count: int


def apart_from_mean(columns: Columns, rows: slice = slice(None)) -> Floats:
    """An array of input x series x origin."""
    stacked = np.stack([column[rows] for column in columns.values()])
    stacked -= stacked.mean(axis=1, keepdims=True)
    return stacked


def by_season(values: Floats, origins: Ints, year: int) -> Floats:
    """From ... x series x origin to season x ... x row, filled up with zeros to whole years."""
    before = origins[0] % year
    years = -(-(before + len(origins)) // year)
    filed = np.zeros((year, *values.shape[:-2], years, values.shape[-2]))
    for first in range(min(year, len(origins))):
        skipped, season = divmod(before + first, year)
        part = values[..., first::year].mT
        filed[season, ..., skipped : skipped + part.shape[-2], :] = part
    return filed.reshape(*filed.shape[:-2], -1)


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
        self._own = []
        if len(history.values) > 1:
            self._own = [self.fit_own(rows) for rows in self.rows(movements, horizon)]

    def rows(self, movements: Movements, horizon: int) -> Iterator[Rows]:
        """Step by step."""
        history, calendar = movements.history, movements.calendar
        kept = calendar.periods(int(HALF_LIVES_KEPT * self.half_life)) + horizon
        at = slice(max(movements.length - kept, movements.usable.any(axis=0).argmax()), None)
        inputs, origins = Inputs(movements, at, self._neighbours), history.periods[at]
        taught = even_sample(len(history.values), MOST_TAUGHT)
        discount = calendar.discount(history.origin - origins, self.half_life)
        filed = partial(by_season, origins=origins, year=calendar.year)
        fixed = filed(apart_from_mean(inputs.at_any_step, taught))
        for step in range(1, horizon + 1):
            outcome, columns = movements.outcome(step)[taught, at], inputs.at_step(step)
            yield Rows(
                [*inputs.at_any_step, *columns],
                np.hstack([fixed, filed(apart_from_mean(columns, taught))]).mT,
                filed(or_zero(outcome - known_mean(outcome, 0))),
                filed(discount * np.isfinite(outcome)),
                len(outcome),
            )

    def predict(self, history: History, horizon: int) -> Floats:
        movements = Movements.of(self._standardiser.apply(history), self._scale)
        inputs = Inputs(movements, slice(-1, None), self._neighbours)
        outcomes = np.tile(predict_common(self._common, movements), (len(history.values), 1))
        for index, rule in enumerate(self._own):
            apart = apart_from_mean(inputs.at_any_step | inputs.at_step(index + 1))[..., 0].T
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

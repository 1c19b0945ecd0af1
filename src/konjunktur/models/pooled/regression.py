"""The pooled robust regression."""

from typing import NamedTuple

import numpy as np

from konjunktur.arrays import Floats
from konjunktur.models.base import Tables
from konjunktur.models.pooled.direct import DirectModel, Rows, coefficient_table
from konjunktur.models.pooled.huber import huber_ridge, mean_squares, ridge
from konjunktur.months import YEAR


class LinearRule(NamedTuple):
    names: list[str]
    coefficients: Floats
    by_month: Floats  # calendar month x input, added to the coefficients


class Pooled(DirectModel):
    """One Huber regression a horizon for all series, with a correction for each calendar month.

    The corrections let a surprise in January, which is often weather, fade faster than one in June.
    """

    family = "pooled"

    def fit_own(self, rows: Rows) -> LinearRule:
        shrinkage = 0.002 + 60 / len(rows.outcome)
        shared, weights = huber_ridge(rows.inputs, rows.outcome, rows.weights, shrinkage, rounds=2)
        rest = rows.outcome - rows.inputs @ shared
        # The series of one month are far from independent, so the penalty grows with their number.
        prior_rows = 1500 + 3 * rows.series_count
        penalty = prior_rows * weights.mean() * mean_squares(rows.inputs, weights)
        by_month = [
            ridge(rows.inputs.T.take(chosen, axis=1).T, rest[chosen], weights[chosen], penalty)
            for chosen in map(np.flatnonzero, rows.calendar_months == np.arange(YEAR)[:, None])
        ]
        return LinearRule(rows.names, shared, np.array(by_month))

    def predict_own(self, rule: LinearRule, inputs: Floats, calendar_month: int) -> Floats:
        return inputs @ (rule.coefficients + rule.by_month[calendar_month])

    def tables(self) -> Tables:
        return super().tables() | {"own_coefficients": coefficient_table(self._own)}

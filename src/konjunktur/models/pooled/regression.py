"""The pooled robust regression."""

from typing import NamedTuple

import numpy as np

from konjunktur.arrays import Floats, Tables
from konjunktur.models.pooled.direct import DirectModel, Rows, coefficient_table
from konjunktur.models.pooled.huber import huber_ridge, mean_squares, ridge

# The shared rule's penalty: a share of the data's weight, and so many rows' more.
SHRINKAGE, PRIOR_ROWS = 0.002, 60
# A season's correction needs more evidence. The series of one period are far from independent, so
# its penalty grows with their number.
SEASON_PRIOR_ROWS, SEASON_PRIOR_ROWS_A_SERIES = 1500, 3


class LinearRule(NamedTuple):
    names: list[str]
    coefficients: Floats
    by_season: Floats  # month or quarter of the year x input, added to the coefficients


class Pooled(DirectModel):
    """One Huber regression a horizon for all series, with a correction for each season.

    The corrections let a surprise in January, which is often weather, fade faster than one in June.
    """

    family = "pooled"

    def fit_own(self, rows: Rows) -> LinearRule:
        shrinkage = SHRINKAGE + PRIOR_ROWS / len(rows.outcome)
        shared, weights = huber_ridge(rows.inputs, rows.outcome, rows.weights, shrinkage, rounds=2)
        rest = rows.outcome - rows.inputs @ shared
        prior_rows = SEASON_PRIOR_ROWS + SEASON_PRIOR_ROWS_A_SERIES * rows.series_count
        penalty = prior_rows * weights.mean() * mean_squares(rows.inputs, weights)
        by_season = [
            ridge(rows.inputs.T.take(chosen, axis=1).T, rest[chosen], weights[chosen], penalty)
            for chosen in map(np.flatnonzero, rows.seasons == np.arange(rows.season_count)[:, None])
        ]
        return LinearRule(rows.names, shared, np.array(by_season))

    def predict_own(self, rule: LinearRule, inputs: Floats, season: int) -> Floats:
        return inputs @ (rule.coefficients + rule.by_season[season])

    def tables(self) -> Tables:
        return super().tables() | {"own_coefficients": coefficient_table(self._own)}

"""The pooled robust regression."""

from typing import NamedTuple

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Floats, Tables
from konjunktur.models.pooled.direct import DirectModel, Rows, coefficient_table
from konjunktur.models.pooled.huber import huber_ridge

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
        count = np.count_nonzero(rows.weights)
        shrinkage = SHRINKAGE + PRIOR_ROWS / count
        shared = huber_ridge(rows.inputs, rows.outcome, rows.weights, shrinkage, rounds=2)
        prior_rows = SEASON_PRIOR_ROWS + SEASON_PRIOR_ROWS_A_SERIES * rows.series_count
        squares = shared.products.sum(axis=0).diagonal() + NEGLIGIBLE * shared.weights.sum()
        rest = shared.moments - shared.products @ shared.coefficients
        by_season = np.linalg.solve(
            shared.products + np.diag(prior_rows / count * squares), rest[..., None]
        )
        return LinearRule(rows.names, shared.coefficients, by_season[..., 0])

    def predict_own(self, rule: LinearRule, inputs: Floats, season: int) -> Floats:
        return inputs @ (rule.coefficients + rule.by_season[season])

    def tables(self) -> Tables:
        return super().tables() | {"own_coefficients": coefficient_table(self._own)}

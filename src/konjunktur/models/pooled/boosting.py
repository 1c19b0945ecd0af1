"""Gradient boosting on the pooled regression's inputs."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field
from threadpoolctl import threadpool_limits

from konjunktur.arrays import Floats, Tables
from konjunktur.models.pooled.direct import DirectModel, Rows
from konjunktur.models.pooled.huber import huber_ridge

START_SHRINKAGE = 0.1
RESIDUAL_CAP = 2.5  # in mean absolute residuals
ENOUGH_ROWS = 5000


class Boosting(DirectModel):
    """scikit-learn's histogram trees, grown from a linear start, for each series' own part.

    A single series has no own part, so there it equals the pooled regression.
    """

    family = "boosting"
    refit_every: int = Field(6, ge=1)
    trees: int = Field(120, ge=1)
    leaves: int = Field(31, ge=2)
    learning_rate: float = Field(0.06, gt=0)
    max_rows: int = Field(100_000, ge=100)

    def fit_own(self, rows: Rows) -> Any:
        from sklearn.ensemble import HistGradientBoostingRegressor

        line = huber_ridge(rows.inputs, rows.outcome, rows.weights, START_SHRINKAGE, rounds=1)
        # Drawing recent rows more often stands in for weights, which the trees are slow with.
        chances = rows.weights / rows.weights.max()
        chances *= min(1, self.max_rows / chances.sum())
        drawn = np.random.default_rng(0).random(chances.shape) < chances
        rest = (rows.outcome - rows.inputs @ line.coefficients)[drawn]
        limit = RESIDUAL_CAP * np.abs(rest).mean()
        trees = HistGradientBoostingRegressor(
            max_iter=self.trees,
            max_leaf_nodes=self.leaves,
            # A small panel has little more to teach than the line has learnt.
            learning_rate=self.learning_rate * min(1, len(rest) / ENOUGH_ROWS),
            min_samples_leaf=40,
            max_bins=63,
            max_features=0.3,
            early_stopping=False,
            random_state=0,
        )
        inputs = np.column_stack([rows.inputs[drawn], np.nonzero(drawn)[0]])
        with threadpool_limits(1):
            trees.fit(inputs, np.clip(rest, -limit, limit))
        return line.coefficients, trees

    def predict_own(self, rule: Any, inputs: Floats, season: int) -> Floats:
        start, trees = rule
        seasons = np.full(len(inputs), season)
        return inputs @ start + trees.predict(np.column_stack([inputs, seasons]))

    def tables(self) -> Tables:
        rows = [
            (step, trees.n_iter_, trees.learning_rate)
            for step, (_, trees) in enumerate(self._own, start=1)
        ]
        columns = ["horizon", "trees", "learning_rate"]
        return super().tables() | {"trees": pd.DataFrame(rows, columns=columns)}

"""Prophet (Taylor and Letham 2018), through the real library."""

import logging
from itertools import product
from typing import Literal, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pydantic import Field, PositiveFloat

from konjunktur.arrays import Floats, even_sample, known_mean
from konjunktur.calendar import YEAR
from konjunktur.history import History
from konjunktur.models.base import Model, Tables, Transform

SEARCHED = ("changepoint_prior_scale", "seasonality_prior_scale", "seasonality_mode")
# Stan can take minutes to polish a fit that is as good as finished.
MOST_ITERATIONS = 1000
GRID_ORIGINS, GRID_SPACING_MONTHS = 3, 4
# How far a fit that is never renewed must reach.
LONGEST_USE = 50 * YEAR


class Prophet(Model):
    """A trend with changepoints and a yearly season. It learns nothing between two fits.

    Where a setting lists several values, a grid search picks one for all series, on `grid_series`
    of them and on three origins before the backtest's first.
    """

    family = "prophet"
    block_size = 50
    transform: Transform = "level"
    refit_every: int = Field(1, ge=1)
    changepoint_prior_scale: list[PositiveFloat] = Field([0.05, 0.5], min_length=1)
    seasonality_prior_scale: list[PositiveFloat] = Field([0.1, 10.0], min_length=1)
    seasonality_mode: list[Literal["additive", "multiplicative"]] = Field(
        ["additive", "multiplicative"], min_length=1
    )
    changepoint_range: float = Field(0.9, gt=0, le=1)
    grid_series: int = Field(8, ge=1)

    _origin: int
    _paths: Floats
    _parameters: list[dict[str, float]]

    def tune(self, history: History, horizon: int) -> tuple[Self, Tables]:
        grid = list(product(*(getattr(self, name) for name in SEARCHED)))
        spacing = history.calendar.periods(GRID_SPACING_MONTHS)
        backs = [horizon + spacing * number for number in range(GRID_ORIGINS)]
        rows = np.flatnonzero(history.lengths >= 2 * history.calendar.year + max(backs))
        if len(grid) == 1 or not len(rows):
            return self, {}
        sample = history.select(rows[even_sample(len(rows), self.grid_series)])
        candidates = [
            self.model_copy(update={name: [v] for name, v in zip(SEARCHED, point, strict=True)})
            for point in grid
        ]

        def error(candidate: Self) -> float:
            misses = []
            for back in backs:
                past = sample.until(sample.origin - back)
                candidate.fit(past, horizon)
                outcome = sample.values[:, -back:][:, :horizon]
                misses.append(np.abs(candidate.predict(past, horizon) - outcome))
            return float(known_mean(np.array(misses), (0, 1, 2), np.inf))

        # Each fit is a Stan process, so threads are enough.
        errors = Parallel(n_jobs=-1, backend="threading")(map(delayed(error), candidates))
        table = pd.DataFrame(grid, columns=list(SEARCHED)).assign(relative_error=errors)
        return candidates[int(np.argmin(errors))], {"grid_search": table}

    def fit(self, history: History, horizon: int) -> None:
        for name in ("prophet", "prophet.models", "prophet.plot", "cmdstanpy"):
            logging.getLogger(name).disabled = True
        import prophet

        # Only the path is kept: a fitted Prophet is a thousand times as large.
        calendar, use = history.calendar, max(self.refit_every, YEAR)
        reach = horizon + calendar.periods(LONGEST_USE if self.train_until else use)
        months = calendar.months * np.arange(history.periods[0], history.origin + reach + 1)
        dates = pd.DataFrame({"ds": months.astype("datetime64[M]").astype("datetime64[ns]")})
        self._origin, self._parameters = history.origin, []
        self._paths = np.full((len(history.values), reach), np.nan)
        for row, series in enumerate(history.values):
            model = prophet.Prophet(
                yearly_seasonality=calendar.year // 2,  # A year holds no more harmonics.
                weekly_seasonality=False,
                daily_seasonality=False,
                changepoint_range=self.changepoint_range,
                uncertainty_samples=0,
                **{name: getattr(self, name)[0] for name in SEARCHED},
            )
            past = dates[:-reach].assign(y=series).dropna()
            try:
                model.fit(past, algorithm="LBFGS", iter=MOST_ITERATIONS, seed=0)
            except RuntimeError:
                continue
            self._paths[row] = model.predict(dates[-reach:])["yhat"]
            slope = model.params["k"].item() + model.params["delta"].sum()
            noise = model.params["sigma_obs"].item()
            self._parameters.append({"row": row, "final_slope": slope, "noise": noise})

    def predict(self, history: History, horizon: int) -> Floats:
        return self._paths[:, history.origin - self._origin :][:, :horizon]

    def tables(self) -> Tables:
        return {"parameters": pd.DataFrame(self._parameters)}

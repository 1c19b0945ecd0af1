"""Nets that read one series' last periods and are pooled over all series."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, PositiveInt

from konjunktur.arrays import Floats, Ints, Tables, group_mean
from konjunktur.history import History
from konjunktur.models.covariates import Standardiser
from konjunktur.models.movements import LONG_RUN_MONTHS, Movements, movement_scale
from konjunktur.models.nets.fitted import FITTED_MONTHS, fitted_table
from konjunktur.models.nets.settings import NetModel
from konjunktur.models.pooled.common import CommonRule, fit_common, predict_common, reach
from konjunktur.models.regressors import Regressors

if TYPE_CHECKING:
    from konjunktur.models.nets.training import Committee

# In typical surprises. Inputs are divided by these, to be about 1.
LARGE_GAP, LARGE_SEASON = 20, 3


@dataclass
class Windows:
    """Inputs for any series, origin and step. The step is an input, so one output serves all."""

    movements: Movements
    lags: int
    horizon: int
    first: int = 0  # The index of the earliest origin that will be asked for.

    @cached_property
    def windows(self) -> Floats:
        """Series x origin x period x channel. Before the history its first period holds."""
        moves, at = self.movements, np.arange(self.first + 1 - self.lags, self.movements.length)
        surprises = moves.surprises[:, at.clip(0)]
        channels = [surprises, moves.season.past[:, at.clip(0)] / LARGE_SEASON]
        if len(surprises) > 1:
            channels.append(group_mean(surprises, moves.history.groups))
        released = [x for x in moves.history.regressors.values() if x.shape[1] == moves.length]
        for values in (*moves.history.covariates, *released):
            channels.append(np.broadcast_to(values[..., at.clip(0)], surprises.shape))
        stacked = np.stack(channels, axis=-1, dtype=np.float32) / 2
        return sliding_window_view(np.ascontiguousarray(stacked), self.lags, axis=1).mT

    @cached_property
    def extras(self) -> Floats:
        """Step x series x origin x input."""
        moves, at, regressors = self.movements, slice(self.first, None), Regressors(self.movements)
        gap = np.tanh(moves.gap(LONG_RUN_MONTHS, at) / LARGE_GAP) * 2

        def at_step(step: int) -> list[Floats]:
            return [
                moves.season.ahead(step, at) / (LARGE_SEASON * step**0.5),
                moves.season_shift.ahead(step, at) / step**0.5,
                moves.drift[:, at],
                gap,
                *regressors.ahead(step, at).values(),
            ]

        steps = range(1, self.horizon + 1)
        return np.array([np.stack(at_step(step), -1, dtype=np.float32) for step in steps])

    def __call__(
        self, steps: Ints, rows: Ints, origins: Ints, signs: Floats
    ) -> tuple[Floats, Floats]:
        signs, at = signs.astype(np.float32)[:, None], origins - self.first
        extras = np.column_stack([signs * self.extras[steps, rows, at], (steps + 1) / self.horizon])
        return signs[..., None] * self.windows[rows, at], extras


class WindowedNet(NetModel):
    """Learns what the season leaves of the change to each horizon."""

    cell: ClassVar[str | None] = None
    covariates: bool = True
    # Also train on each example upside down, so that a past decade's direction is not learnt.
    mirror: bool = True
    # A panel's mean gives a net one example a month. With this many months, the net's forecast of
    # it counts half, and the pooled regression's the other half.
    common_months: float = Field(120, ge=0)

    _scale: Floats
    _standardiser: Standardiser
    _committee: "Committee"
    _horizon: int
    _common: list[CommonRule]
    _fitted: Tables

    @property
    def damps_shocks(self) -> bool:
        return True

    def windows(self, history: History, first: int = 0) -> Windows:
        movements = Movements.of(self._standardiser.apply(history), self._scale)
        return Windows(movements, self.lags, self._horizon, first)

    def fit(self, history: History, horizon: int) -> None:
        from konjunktur.models.nets.training import Examples, train

        # In a panel, the other series dilute the overlap.
        overlap = horizon if len(history.values) == 1 else 1
        held_out = self.held_out(len(history.periods), history.calendar, overlap)
        self._scale, self._horizon = movement_scale(history, ~held_out), horizon
        self._standardiser = Standardiser.fit(history, self.covariates, ~held_out)
        windows = self.windows(history)
        outcomes = np.array([windows.movements.outcome(step + 1) for step in range(horizon)])
        known = np.isfinite(outcomes)
        cells, ends = np.flatnonzero(known), np.add.outer(range(horizon), range(len(held_out))) + 1
        validating = np.broadcast_to(held_out.take(ends, mode="clip")[:, None], known.shape)[known]

        def gather(drawn: Ints) -> tuple[Floats, Floats, Floats]:
            mirrored, at = np.divmod(drawn, len(cells))
            (steps, rows, origins), signs = (
                np.unravel_index(cells[at], known.shape),
                1.0 - 2 * mirrored,
            )
            targets = signs * outcomes[steps, rows, origins] / reach(steps + 1, history.calendar)
            return *windows(steps, rows, origins, signs), targets[:, None]

        examples = Examples(gather, np.tile(validating, 1 + self.mirror))
        self._common = fit_common(windows.movements, horizon)
        self._committee = train(self, self.cell, examples)
        self._fitted = {"fitted": self.fitted(windows), "seed_spread": self.seed_spread(windows)}

    def outcomes(self, windows: Windows, horizon: int, origin: int) -> Floats:
        """Predicted outcomes of seed x series x step, from the period with index `origin`."""
        rows, steps = np.indices((len(self._scale), horizon)).reshape(2, -1)
        origins, ones = np.full_like(rows, origin), np.ones(len(rows))
        outputs = np.mean(
            [
                sign * self._committee.each(windows(steps, rows, origins, sign * ones))
                for sign in ((1, -1) if self.mirror else (1,))
            ],
            axis=0,
        )
        calendar = windows.movements.calendar
        outcomes = (outputs[..., 0] * reach(steps + 1, calendar)).reshape(self.seeds, -1, horizon)
        if len(self._scale) == 1:
            return outcomes
        linear = predict_common(self._common[:horizon], windows.movements, origin)
        months = windows.movements.length * calendar.months
        shrinkage = self.common_months / (self.common_months + months)
        return outcomes + shrinkage * (linear - outcomes.mean(axis=1, keepdims=True))

    def predict(self, history: History, horizon: int) -> Floats:
        windows = self.windows(history, last := len(history.periods) - 1)
        outcomes = self.outcomes(windows, horizon, last)
        return windows.movements.forecasts(outcomes.mean(axis=0))

    def fitted(self, windows: Windows) -> pd.DataFrame:
        """One-step forecasts inside the sample, for its last periods."""
        moves, calendar = windows.movements, windows.movements.calendar
        last = np.arange(moves.length - calendar.periods(FITTED_MONTHS), moves.length)
        outcomes = np.hstack([self.outcomes(windows, 1, at - 1).mean(0) for at in last.tolist()])
        values = moves.history.values
        fitted = values[:, last - 1] + self._scale * (outcomes + moves.season.past[:, last])
        return fitted_table(fitted, moves.history.periods[last], calendar)

    def seed_spread(self, windows: Windows) -> pd.DataFrame:
        """The seeds' standard deviation at the last origin, in typical surprises."""
        outcomes = self.outcomes(windows, self._horizon, windows.movements.length - 1)
        steps = np.arange(1, self._horizon + 1)
        return pd.DataFrame({"horizon": steps, "spread": outcomes.std(axis=0).mean(axis=0)})

    def tables(self) -> Tables:
        return {"learning_curve": self._committee.learning_curve, **self._fitted}


class Mlp(WindowedNet):
    """Fully connected, 32-16-8-4-1 by default."""

    family = "mlp"


class Rnn(WindowedNet):
    """A simple recurrent layer of `hidden[0]` units, then fully connected layers."""

    family = "rnn"
    cell = "rnn"
    hidden: list[PositiveInt] = Field([16, 16], min_length=1)


class Lstm(Rnn):
    family = "lstm"
    cell = "lstm"


class Gru(Rnn):
    family = "gru"
    cell = "gru"

"""Fit one model at one origin, and forecast from it, falling back where it fails."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Bools, Floats, Ints, changes, known_mean
from konjunktur.calendar import YEAR
from konjunktur.errors import UserError
from konjunktur.history import History
from konjunktur.methods.backtest.intermittent import is_intermittent, recent_mean
from konjunktur.models.base import Model, Tables
from konjunktur.models.baselines import Naive, SeasonalStep

# A forecast further than this many times a series' whole range from its last value has exploded.
EXPLOSION = 5
# A later value is held at this share of the least one seen, so that it has a logarithm.
LOG_FLOOR = 0.01
DORMANT_MONTHS = 2 * YEAR


class FallbackReason(IntEnum):
    NONE = 0
    TOO_SHORT = 1
    CONSTANT = 2
    FAILED = 3
    EXPLODED = 4
    INTERMITTENT = 5


class Outcome(NamedTuple):
    values: Floats  # series x horizon
    reasons: Ints
    seasonal_fallback: Bools  # Which baseline stands in where there is a reason.
    error: str


@dataclass(frozen=True)
class Scaling:
    """Takes a history out of its units and into the model's transform."""

    unit: Floats
    floor: Floats  # The least value to transform, or NaN for a series that keeps its level.
    transform: str

    @classmethod
    def fit(cls, model: Model, history: History) -> Self:
        values = history.values
        unit = known_mean(np.abs(values), 1)[:, None]
        if model.pools_series and history.comparable:
            unit = np.full_like(unit, np.median(unit))
        lowest = np.nanmin(values, axis=1, keepdims=True) / unit
        allowed = {"level": False, "sqrt": lowest >= 0, "log": lowest > 0}[model.transform]
        floor = np.round(lowest * LOG_FLOOR, 10) if model.transform == "log" else 0 * lowest
        return cls(unit, np.where(allowed, floor, np.nan), model.transform)

    def apply(self, history: History) -> History:
        # Rounding hands the same bits to a model whatever the units were.
        values = np.round(history.values / self.unit, 10)
        function, rows = np.log if self.transform == "log" else np.sqrt, ~np.isnan(self.floor[:, 0])
        values[rows] = function(np.maximum(values[rows], self.floor[rows]))
        return history.with_values(values)

    def invert(self, values: Floats, rows: Ints | slice = slice(None)) -> Floats:
        restored = np.exp(values) if self.transform == "log" else np.maximum(values, 0) ** 2
        return np.where(np.isnan(self.floor[rows]), values, restored) * self.unit[rows]


@dataclass
class Fit:
    model: Model
    reasons: Ints
    scaling: Scaling | None = None
    error: str = ""

    @classmethod
    def of(cls, model: Model, history: History, horizon: int) -> Self:
        if isinstance(model, Naive) and type(model).fit is Model.fit:
            return cls(model, np.zeros(len(history.values), dtype=int))
        fit = cls(model.model_copy(deep=True), reasons_to_skip(model, history, horizon))
        if (rows := np.flatnonzero(fit.reasons == FallbackReason.NONE)).size:
            with fit.recording_failure():
                fit.scaling, prepared = prepare(model, history, rows)
                fit.model.fit(prepared, horizon)
        return fit

    @property
    def tables(self) -> Tables:
        """The model's tables, in the block's rows and the series' units."""
        if self.scaling is None or self.error:
            return {}
        tables = {name: table.copy() for name, table in self.model.tables().items()}
        for table in tables.values():
            if "row" in table:
                at = table["row"].to_numpy()
                if "value" in table:
                    table["value"] = self.scaling.invert(table[["value"]].to_numpy(), at)[:, 0]
                table["row"] = np.flatnonzero(self.reasons == FallbackReason.NONE)[at]
        return tables

    def forecast(self, history: History, horizon: int) -> Outcome:
        history = history.filled()
        if isinstance(self.model, Naive):
            return baseline(self.model, history, horizon)
        attempt, rows = replace(self), self.reasons == FallbackReason.NONE
        values = np.full((len(rows), horizon), np.nan)
        if self.scaling and not self.error:
            with attempt.recording_failure():
                prepared = self.scaling.apply(trimmed(self.model, history).select(rows))
                values[rows] = self.scaling.invert(self.model.predict(prepared, horizon))
        reach = EXPLOSION * max(1, horizon / history.calendar.year) * value_range(history.values)
        exploded = (np.abs(values - history.values[:, -1:]) > reach[:, None]).any(axis=1)
        reasons = np.select(
            [~rows, np.isnan(values).any(axis=1), exploded],
            [self.reasons, FallbackReason.FAILED, FallbackReason.EXPLODED],
        )
        fallback = baseline(SeasonalStep(), history, horizon)
        stand_in = fallback.values
        if (sparse := reasons == FallbackReason.INTERMITTENT).any():
            stand_in = np.where(sparse[:, None], recent_mean(history), stand_in)
        return Outcome(
            np.where(reasons[:, None] == FallbackReason.NONE, values, stand_in),
            np.where(history.lengths > 0, reasons, FallbackReason.NONE).astype(np.int8),
            fallback.reasons == FallbackReason.NONE,
            attempt.error,
        )

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except (UserError, MemoryError, ImportError, OSError):
            raise  # These say nothing about the data, so no fallback should hide them.
        except Exception as error:
            self.error = f"{type(error).__name__}: {error}"


def baseline(model: Naive, history: History, horizon: int) -> Outcome:
    """A baseline's forecast, which is no change for a series too short for it."""
    needed = model.min_periods(horizon, history.calendar)
    short = (history.lengths < needed) & (history.lengths > 0)
    values = Naive().predict(history, horizon)
    if not short.all() and len(history.periods) >= needed:
        values = np.where(short[:, None], values, model.predict(history, horizon))
    return Outcome(values, np.int8(FallbackReason.TOO_SHORT) * short, np.zeros_like(short), "")


def trimmed(model: Model, history: History) -> History:
    """A series that stood still for years before it first moved starts there, for a model."""
    if model.train_from:
        history = history.since(history.calendar.parse(model.train_from))
    values = history.values
    if not values.size:
        return history
    # The last period before a series' first move.
    starts = (np.abs(changes(values)) > 0).argmax(axis=1)[:, None] - 1
    if starts.max() < (fewest := history.calendar.periods(DORMANT_MONTHS)):
        return history.with_values(values)
    still = np.isfinite(values) & (np.arange(values.shape[1]) < starts)
    dormant = still.sum(axis=1, keepdims=True) >= fewest
    return history.with_values(np.where(still & dormant, np.nan, values))


def value_range(values: Floats) -> Floats:
    return np.fmax.reduce(values, 1, initial=-np.inf) - np.fmin.reduce(values, 1, initial=np.inf)


def reasons_to_skip(model: Model, history: History, horizon: int) -> Ints:
    history = trimmed(model, history)
    short = history.lengths < model.min_periods(horizon, history.calendar)
    constant = value_range(history.values) <= NEGLIGIBLE * known_mean(np.abs(history.values), 1)
    return np.select(
        [is_intermittent(history), short, constant],
        [FallbackReason.INTERMITTENT, FallbackReason.TOO_SHORT, FallbackReason.CONSTANT],
    )


def prepare(model: Model, history: History, rows: Ints) -> tuple[Scaling, History]:
    history = trimmed(model, history.filled()).select(rows)
    scaling = Scaling.fit(model, history)
    return scaling, scaling.apply(history)


def tuned(model: Model, history: History, horizon: int) -> tuple[Model, Tables]:
    rows = np.flatnonzero(reasons_to_skip(model, history, horizon) == FallbackReason.NONE)
    if not rows.size:
        return model, {}
    with warnings.catch_warnings(action="ignore"):
        return model.tune(prepare(model, history, rows)[1], horizon)

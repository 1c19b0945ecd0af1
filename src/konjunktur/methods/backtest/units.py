"""The unit of work: one fit, and the forecasts made with it. It is a pure function."""

import pickle
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cloudpickle
from threadpoolctl import ThreadpoolController

from konjunktur.history import History
from konjunktur.methods.backtest.fitting import Fit, Outcome
from konjunktur.models.base import Model, Tables


class StoredFit(NamedTuple):
    """The fit stays pickled, so that only the process that forecasts imports its library."""

    pickled: bytes
    tables: Tables


@dataclass(frozen=True)
class Unit:
    model: Model
    history: History  # Whole, so that waiting units share it. `work` cuts it at each origin.
    horizon: int
    refit: int
    origins: list[int]
    fit: StoredFit | None
    # Only the latest fit is wanted again: for its tables, and for the next origin.
    latest: bool


@cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def work(unit: Unit) -> tuple[StoredFit | None, list[Outcome]]:
    # One thread gives the same sums on every machine; the cores are used by other units.
    with thread_pools().limit(limits=1):
        if stored := unit.fit:
            fit = pickle.loads(stored.pickled)
        else:
            fit = Fit.of(unit.model, unit.history.until(unit.refit), unit.horizon)
            stored = StoredFit(cloudpickle.dumps(fit), fit.tables) if unit.latest else None
        return stored, [fit.forecast(unit.history.until(at), unit.horizon) for at in unit.origins]

"""Split a model's backtest into units, and work out those that the cache does not hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import numpy as np

from konjunktur.arrays import Ints
from konjunktur.history import History
from konjunktur.methods.backtest import units
from konjunktur.methods.backtest.fitting import Outcome, tuned
from konjunktur.methods.backtest.schedule import refit_month
from konjunktur.methods.backtest.units import Unit
from konjunktur.methods.backtest.workers import run_units
from konjunktur.models.base import Model, Tables
from konjunktur.runtime.cache import Cache, code_digest, digest
from konjunktur.study.methods import Compute

Tracker = Callable[[Iterator[Any], int], Iterable[Any]]


def cache_of(compute: Compute) -> Cache:
    return Cache(Path(compute.cache) if compute.cache else None, compute.cache_megabytes)


@dataclass
class Block:
    """Series that are fitted together, and what became of them."""

    level: str
    first_row: int
    history: History
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    tables: Tables = field(default_factory=dict)  # of the latest fit

    @cached_property
    def digests(self) -> dict[int, str]:
        """For each month, a hash of the history up to it."""
        history = self.history
        columns = np.vstack([history.values, history.covariates]).T
        start = digest(int(history.months[0]), history.groups.tolist(), len(history.covariates))
        chain = accumulate((column.tobytes() for column in columns), digest, initial=start)
        return dict(enumerate(chain, start=int(history.months[0]) - 1))

    def digest_at(self, month: int) -> str:
        return self.digests.get(month, "no data yet")


@dataclass
class Rolling:
    model: Model
    origins: Ints
    horizon: int
    compute: Compute

    def run(self, levels: dict[str, History], track: Tracker) -> tuple[list[Block], Tables]:
        """Forecast each level's series from every origin. Also gives the tuning's tables."""
        tuning = self.tune(next(iter(levels.values())))
        blocks = [block for level in levels.items() for block in self.blocks(*level)]
        waiting = [(block, unit) for block in blocks for unit in self.missing_units(block)]
        results = run_units([unit for _, unit in waiting], self.compute)
        for number, (fit, outcomes) in track(results, len(waiting)):
            block, unit = waiting[number]
            if fit and unit.latest:
                self.cache.put(self.key(block, unit.refit), fit)
                block.tables = fit.tables
            for origin, outcome in zip(unit.origins, outcomes, strict=True):
                self.cache.put(self.key(block, unit.refit, origin), outcome)
                block.outcomes[origin] = outcome
        return blocks, tuning

    def tune(self, history: History) -> Tables:
        if type(self.model).tune is Model.tune:
            return {}
        first = int(self.origins[0])
        key = digest("tuning", self.key(Block("", 0, history), first))
        if not (result := self.cache.get(key)):
            model, tables = tuned(self.model, history.until(first), self.horizon)
            self.cache.put(key, result := (model.model_dump(), tables))
        self.model = type(self.model).model_validate(result[0])
        return result[1]

    def blocks(self, level: str, history: History) -> list[Block]:
        size = self.model.block_size or len(history.values)
        starts = range(0, len(history.values), size)
        return [Block(level, start, history.select(slice(start, start + size))) for start in starts]

    def missing_units(self, block: Block) -> Iterator[Unit]:
        """Take what the cache holds into the block, and yield the units that are left."""
        for refit, origins in groupby(
            self.origins.tolist(), lambda at: refit_month(self.model, at)
        ):
            cached = {at: self.cache.get(self.key(block, refit, at)) for at in origins}
            block.outcomes |= {at: outcome for at, outcome in cached.items() if outcome}
            missing = [at for at, outcome in cached.items() if not outcome]
            latest = refit == self.last_refit
            if not missing and not latest:
                continue
            fit = self.cache.get(self.key(block, refit))
            if missing or not fit:
                history = block.history.until(max(cached))
                yield Unit(self.model, history, self.horizon, refit, missing, fit, latest)
            else:
                block.tables = fit.tables

    def key(self, block: Block, *months: int) -> str:
        """The cache key of the fit at a refit month or, given an origin too, of its forecasts."""
        code = code_digest(units.__name__, type(self.model).__module__)
        settings = self.model.family, self.model.model_dump_json(), self.horizon
        return digest(code, settings, *map(block.digest_at, months))

    @property
    def cache(self) -> Cache:
        return cache_of(self.compute)

    @property
    def last_refit(self) -> int:
        return refit_month(self.model, int(self.origins[-1]))

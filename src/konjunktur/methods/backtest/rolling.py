"""Split a model's backtest into units, and work out those that the cache does not hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby
from math import ceil
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints, Tables
from konjunktur.history import History
from konjunktur.methods.backtest import units
from konjunktur.methods.backtest.fitting import Outcome, tuned
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.backtest.units import Unit
from konjunktur.methods.backtest.workers import run_units
from konjunktur.models import is_outside
from konjunktur.models.base import Model
from konjunktur.runtime.cache import Cache
from konjunktur.runtime.digests import code_digest, digest
from konjunktur.runtime.live_code import live_digest
from konjunktur.runtime.terminal import progress
from konjunktur.study.running import Compute

# More series would teach a model nothing new, and a worker's memory would grow with them.
LARGEST_POOL = 4000


def model_digest(model: Model) -> str:
    """A hash of a model's settings and code."""
    if is_outside(model):
        return live_digest(model)
    return digest(code_digest(type(model).__module__), model.family, model.model_dump_json())


@dataclass
class Block:
    """Nodes of one level that are fitted together, and what became of them."""

    nodes: pd.MultiIndex
    history: History
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    tables: Tables = field(default_factory=dict)  # of the latest fit

    @property
    def level(self) -> str:
        return self.nodes[0][0]

    def by_origin(self, origins: Ints, part: str) -> Floats:
        """A part of the outcomes, with the origins as its second axis."""
        return np.stack([getattr(self.outcomes[origin], part) for origin in origins], axis=1)

    def split(self, size: int | None) -> list["Block"]:
        """Without a size, into few and even parts, in the order of the groups."""
        count = len(self.nodes)
        if size:
            return [self.select(slice(start, start + size)) for start in range(0, count, size)]
        by_group = np.argsort(self.history.groups, kind="stable")
        return [
            self.select(np.sort(rows))
            for rows in np.array_split(by_group, ceil(count / LARGEST_POOL))
        ]

    def select(self, rows: Ints | slice) -> "Block":
        return Block(self.nodes[rows], self.history.select(rows))

    @cached_property
    def digests(self) -> dict[int, str]:
        """For each period, a hash of the history up to it."""
        history, first = self.history, int(self.history.periods[0])
        length, regressors = len(history.periods), history.regressors.values()
        # A period's news of a regressor lies as far ahead as that is known.
        rows = [history.values_before_revisions(), history.covariates]
        columns = np.vstack([*rows, *(each[:, -length:] for each in regressors)]).T
        news = {period: column.tobytes() for period, column in enumerate(columns, start=first)}
        for each in history.revisions:
            news[each.origin] += np.concatenate([each.rows, each.periods, each.after]).tobytes()
        shape = history.calendar, history.comparable, history.groups.tolist()
        early = [(name, each[:, :-length].tobytes()) for name, each in history.regressors.items()]
        start = digest(first, shape, history.covariate_names, early)
        chain = accumulate(news.values(), digest, initial=start)
        return dict(enumerate(chain, start=first - 1))

    def digest_at(self, period: int) -> str:
        return self.digests.get(period, f"no data yet for {len(self.nodes)} series")


@dataclass(frozen=True)
class Rolling:
    model: Model
    schedule: Schedule
    compute: Compute

    def tuned_on(self, block: Block) -> tuple[Self, Tables]:
        """With the settings that the model chooses before the first origin, and how it chose."""
        if type(self.model).tune is Model.tune:
            return self, {}
        first = int(self.schedule.origins[0])
        key = self.key("tuning", block, first)
        if not (result := self.cache.get(key)):
            model, tables = tuned(self.model, block.history.until(first), self.schedule.horizon)
            self.cache.put(key, result := (model.model_dump(), tables))
        return replace(self, model=type(self.model).model_validate(result[0])), result[1]

    def run(self, pools: list[Block], label: str) -> list[Block]:
        """Forecast each pool's nodes from every origin."""
        blocks = [block for pool in pools for block in pool.split(self.model.block_size)]
        waiting = [(block, unit) for block in blocks for unit in self.missing_units(block)]
        results = run_units([unit for _, unit in waiting], self.compute)
        with self.cache.writer() as put:
            for number, (fit, outcomes) in progress(label, results, len(waiting)):
                block, unit = waiting[number]
                if fit and not unit.fit:
                    put(self.key("fit", block, unit.refit), fit)
                if fit and unit.latest:
                    block.tables = fit.tables
                block.outcomes |= zip(unit.origins, outcomes, strict=True)
                key, new = (
                    self.key("outcomes", block, unit.refit),
                    map(block.digest_at, unit.origins),
                )
                put(key, (self.cache.get(key) or {}) | dict(zip(new, outcomes, strict=True)))
        return blocks

    def missing_units(self, block: Block) -> Iterator[Unit]:
        """Take what the cache holds into the block, and yield the units that are left."""
        every_origin = self.schedule.origins.tolist()
        for refit, origins in groupby(every_origin, self.refit_before):
            # One entry holds a fit's outcomes, each under the hash of its origin's history.
            stored = self.cache.get(self.key("outcomes", block, refit)) or {}
            cached = {at: stored.get(block.digest_at(at)) for at in origins}
            block.outcomes |= {at: outcome for at, outcome in cached.items() if outcome}
            missing = [at for at, outcome in cached.items() if not outcome]
            latest = every_origin[-1] in cached
            if not missing and not latest:
                continue
            fit = self.cache.get(self.key("fit", block, refit))
            if missing or not fit:
                horizon = self.schedule.horizon
                yield Unit(self.model, block.history, horizon, refit, missing, fit, latest)
            else:
                block.tables = fit.tables

    def refit_before(self, origin: int) -> int:
        """The period of the fit that an origin uses."""
        calendar, until = self.schedule.calendar, self.model.train_until
        if self.schedule.last_refit is not None:
            origin = min(origin, self.schedule.last_refit)
        if until and origin >= calendar.parse(until):
            return calendar.parse(until)
        return calendar.cycle_end(origin, self.model.refit_every)

    def key(self, kind: str, block: Block, period: int) -> str:
        """The cache key of what is made from a block's history up to a period."""
        return digest(kind, self.identity, block.digest_at(period))

    @cached_property
    def identity(self) -> str:
        return digest(code_digest(units.__name__), model_digest(self.model), self.schedule.horizon)

    @cached_property
    def cache(self) -> Cache:
        return self.compute.open_cache()

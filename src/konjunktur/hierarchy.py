"""How series add up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from konjunktur.arrays import Floats, Ints

TOTAL = "total"


@dataclass(frozen=True)
class Hierarchy:
    """Nodes are known by level and id: first the series, then their parents, the total last."""

    nodes: pd.DataFrame  # level, id, name
    parents: dict[str, Ints]  # for each level above the series, each series' node in that level
    weights: Floats
    sums: bool

    @classmethod
    def build(cls, series: pd.DataFrame, levels: list[str], total: str | None, sums: bool) -> Self:
        """`levels` run upward: the series' own, then columns of `series`.

        A column `<level>_name` names that level's nodes. Without `total` there is no top.
        """
        frames, parents = [series[["id", "name"]].assign(level=levels[0])], {}
        for level in levels[1:]:
            parents[level], ids = pd.factorize(series[level], sort=True)
            names = series.get(f"{level}_name", series[level]).groupby(parents[level]).first()
            frames.append(pd.DataFrame({"id": ids, "name": names.to_numpy(), "level": level}))
        if total is not None:
            parents[TOTAL] = np.zeros(len(series), dtype=int)
            frames.append(pd.DataFrame({"id": [TOTAL], "name": total, "level": TOTAL}))
        nodes = pd.concat(frames, ignore_index=True)[["level", "id", "name"]].astype("str")
        weights = np.ones(len(series)) if sums else series["weight"].to_numpy(float)
        return cls(nodes, parents, weights, sums)

    @property
    def series_count(self) -> int:
        return len(self.weights)

    @cached_property
    def levels(self) -> dict[str, slice]:
        """Each level's rows among the nodes, from the bottom up."""
        rows = self.nodes.groupby("level", sort=False).indices
        return {level: slice(int(at[0]), int(at[-1]) + 1) for level, at in rows.items()}

    @cached_property
    def membership(self) -> sparse.csr_array:
        """The 0/1 matrix of parent x series."""
        count = self.series_count
        rows = [self.levels[level].start - count + at for level, at in self.parents.items()]
        cells = np.array(rows, dtype=int).ravel(), np.tile(np.arange(count), len(rows))
        return sparse.csr_array((np.ones(len(cells[0])), cells), (len(self.nodes) - count, count))

    @cached_property
    def sizes(self) -> Floats:
        """What turns each node's value into a count that adds up: its weight, or 1 for sums."""
        if self.sums:
            return np.ones(len(self.nodes))
        return np.concatenate([self.weights, self.membership @ self.weights])

    def add_up_known(self, series: Floats) -> Floats:
        """Like `add_up`, with the known children standing for all where they weigh over half."""
        shares = self.add_up(np.isfinite(series) * 1.0) / self.add_up(np.ones_like(series))
        return self.add_up(np.nan_to_num(series)) / np.where(shares > 0.5, shares, np.nan)

    def add_up(self, series: Floats) -> Floats:
        """Extend an array's first axis from series to all nodes. An unknown child leaves its
        parents unknown."""
        shares = self.membership * self.weights / self.sizes[self.series_count :, None]
        parents = sparse.csr_array(shares) @ series.reshape(len(series), -1)
        return np.concatenate([series, parents.reshape(-1, *series.shape[1:])])

"""How series add up."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from konjunktur.arrays import Floats, Ints, or_zero, ratio
from konjunktur.forecasts import Forecasts, labels_of

TOTAL = "total"
# The known children stand for a parent where they carry more than this share of it.
QUORUM = 0.5


@dataclass(frozen=True)
class Weights:
    """Each series' weight by period. Before the first and after the last, the nearest holds.

    A series that has not started weighs 0, and so is no part of its parents yet.
    """

    values: Floats  # series x period
    first_period: int = 0

    def at(self, periods: Ints) -> Floats:
        """Series x period, or one column that serves all periods."""
        last = self.values.shape[1] - 1
        return self.values[:, np.clip(periods - self.first_period, 0, last) if last else [0]]


@dataclass(frozen=True)
class Hierarchy:
    """Series, and groupings of them, which may nest or cross. Each group is a parent.

    The nodes are the series, then each grouping's parents, and the total last.
    """

    nodes: pd.DataFrame  # level, id, name
    groupings: dict[str, Ints]  # for each level above the series, each series' group in it
    weights: Weights
    sums: bool  # or else weighted means

    @classmethod
    def build(
        cls,
        series: pd.DataFrame,
        levels: list[str],
        total: str | None,
        weights: Weights,
        sums: bool,
    ) -> Self:
        """`levels` run upward: the series' own, then columns of `series`.

        A column `<level>_name` names that level's nodes. Without `total` there is no top.
        """
        frames, groupings = [series[["id", "name"]].assign(level=levels[0])], {}
        for level in levels[1:]:
            groupings[level], ids = pd.factorize(series[level], sort=True)
            names = series.get(f"{level}_name", series[level]).groupby(groupings[level]).first()
            frames.append(pd.DataFrame({"id": ids, "name": names.to_numpy(), "level": level}))
        if total is not None:
            groupings[TOTAL] = np.zeros(len(series), dtype=int)
            frames.append(pd.DataFrame({"id": [TOTAL], "name": total, "level": TOTAL}))
        nodes = pd.concat(frames, ignore_index=True)[["level", "id", "name"]].astype("str")
        return cls(nodes, groupings, weights, sums)

    @cached_property
    def labels(self) -> pd.MultiIndex:
        return labels_of(self.nodes)

    @cached_property
    def levels(self) -> dict[str, slice]:
        """Each level's rows among the nodes, from the bottom up."""
        rows = self.nodes.groupby("level", sort=False).indices
        return {level: slice(int(at[0]), int(at[-1]) + 1) for level, at in rows.items()}

    @property
    def series_count(self) -> int:
        return next(iter(self.levels.values())).stop

    @cached_property
    def series(self) -> pd.MultiIndex:
        """The labels of the bottom level."""
        return self.labels[: self.series_count]

    @property
    def siblings(self) -> Ints:
        """Each series' group under its lowest parent. Without parents all are one group."""
        return next(iter(self.groupings.values()), np.zeros(self.series_count, dtype=int))

    @cached_property
    def crossing(self) -> tuple[str, str] | None:
        """Two groupings of which the finer does not lie within the coarser. A tree has none."""
        for (finer, inner), (coarser, outer) in pairwise(self.groupings.items()):
            if pd.Series(outer).groupby(inner).nunique().max() > 1:
                return finer, coarser
        return None

    @cached_property
    def membership(self) -> sparse.csr_array:
        """The 0/1 matrix of parent x series."""
        count = self.series_count
        rows = [self.levels[level].start - count + at for level, at in self.groupings.items()]
        cells = np.array(rows, dtype=int).ravel(), np.tile(np.arange(count), len(rows))
        return sparse.csr_array((np.ones(len(cells[0])), cells), (len(self.nodes) - count, count))

    @cached_property
    def series_counts(self) -> Floats:
        """How many series each node holds."""
        return np.concatenate([np.ones(self.series_count), self.membership.sum(axis=1)])

    @cached_property
    def twins(self) -> Ints:
        """For each node, the lowest one that holds the same series: an only child, or itself."""
        twins, lower = np.arange(len(self.nodes)), [np.arange(self.series_count)]
        for level, groups in self.groupings.items():
            parents = self.levels[level].start + groups
            for nodes in reversed(lower):
                pairs, shared = np.unique([parents, nodes], axis=1, return_counts=True)
                same = (self.series_counts[pairs] == shared).all(axis=0)
                twins[pairs[0, same]] = pairs[1, same]
            lower.append(parents)
        return twins

    def sizes(self, periods: Ints) -> Floats:
        """What turns a node's value into a count that adds up, shaped like `Weights.at`."""
        return self.sizes_by(self.weights.at(periods))

    def sizes_by(self, weights: Floats) -> Floats:
        parents = self.membership @ weights.reshape(len(weights), -1)
        sizes = np.concatenate([weights, parents.reshape(-1, *weights.shape[1:])])
        return np.sign(sizes) if self.sums else sizes

    def shares(self, period: int) -> sparse.csc_array:
        """The matrix of parent x series that adds one period's values up."""
        sizes, count = self.sizes(np.array([period]))[:, 0], self.series_count
        return sparse.csc_array(self.membership * sizes[:count] * ratio(1.0, sizes[count:, None]))

    def add_up(self, values: Floats, periods: Ints) -> Floats:
        """Extend series x period (x horizon) to all nodes, by each period's weights.

        An unknown child leaves its parents unknown, once it has started.
        """
        weights = np.expand_dims(self.weights.at(periods), tuple(range(2, values.ndim)))
        return self.add_up_by(values, weights)

    def add_up_by(self, values: Floats, weights: Floats) -> Floats:
        count, parts, sizes = self.series_count, [values], self.sizes_by(weights)
        started = np.where(sizes[:count] > 0, values, 0.0) if self.groupings else values
        for level, groups in self.groupings.items():
            rows = self.levels[level]
            shares = started * ratio(sizes[:count], sizes[rows][groups])
            sums = self.membership[rows.start - count : rows.stop - count] @ shares.reshape(
                count, -1
            )
            parts.append(np.where(sizes[rows] > 0, sums.reshape(-1, *values.shape[1:]), np.nan))
        return np.concatenate(parts)

    def add_up_known(self, values: Floats, periods: Ints) -> Floats:
        """Like `add_up`, with the known children standing for all where they are a quorum."""
        known, whole = np.isfinite(values) * 1.0, np.ones_like(values)
        shares = self.add_up(known, periods) / self.add_up(whole, periods)
        sums = self.add_up(or_zero(values), periods)
        return sums / np.where(shares > QUORUM, shares, np.nan)

    def complete(self, forecasts: Forecasts) -> Forecasts:
        """Forecasts of all nodes: the parents as given, or else added up from the series.

        A forecast is added up by the weights that its origin knew.
        """
        if self.labels[self.series_count :].isin(forecasts.nodes).all():
            return forecasts.select(self.labels)
        series = forecasts.select(self.series)
        return replace(series, nodes=self.labels, values=self.add_up(series.values, series.origins))

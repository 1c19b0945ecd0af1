"""Forecasts that carry their labels."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.calendar import Calendar
from konjunktur.errors import listing

# The model whose forecasts are published.
ENSEMBLE = "ensemble"
COVERAGES = (80, 95)
BOUNDS = [f"{side}_{coverage}" for coverage in COVERAGES for side in ("lo", "hi")]
# What the distribution says of each of the ensemble's cells. An outcome above `rise_above` rose.
DETAILS = [*BOUNDS, "p_rise", "rise_above", "crps"]


def labels_of(table: pd.DataFrame) -> pd.MultiIndex:
    """A node is known by its level and its id, since two levels may share an id."""
    return pd.MultiIndex.from_frame(table[["level", "id"]].astype("str"))


def positions(labels: pd.Index, wanted: pd.Index | Iterable[object]) -> Ints:
    """Where each wanted label is. One that is missing is an error, and never another's row."""
    wanted = wanted if isinstance(wanted, pd.Index) else pd.Index(wanted)
    found = np.arange(len(labels)) if labels.equals(wanted) else labels.get_indexer(wanted)
    if (found < 0).any():
        raise KeyError(f"Missing labels: {listing(wanted[found < 0], 3)}")
    return found


@dataclass(frozen=True)
class Forecasts:
    """One model's forecasts, and any details, as arrays of node x origin x horizon."""

    nodes: pd.MultiIndex
    origins: Ints
    calendar: Calendar
    values: Floats  # NaN before a series starts
    details: Mapping[str, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        shape = len(self.nodes), len(self.origins), self.horizon
        if any(array.shape != shape for array in (self.values, *self.details.values())):
            raise ValueError(f"The arrays do not have the shape of their labels, {shape}.")

    @property
    def horizon(self) -> int:
        return self.values.shape[2]

    def map(self, function: Callable[[Floats], Floats], **labels: pd.MultiIndex | Ints) -> Self:
        """Apply `function` to the values and each detail. New `nodes` or `origins` may follow."""
        details = {name: function(each) for name, each in self.details.items()}
        return replace(self, values=function(self.values), details=details, **labels)  # type: ignore[arg-type]

    def select(self, nodes: pd.MultiIndex) -> Self:
        if self.nodes.equals(nodes):
            return self
        rows = positions(self.nodes, nodes)
        return self.map(lambda array: array[rows], nodes=nodes)

    def at(self, origins: Ints) -> Self:
        if np.array_equal(self.origins, origins):
            return self
        columns = positions(pd.Index(self.origins), origins)
        return self.map(lambda array: array[:, columns], origins=origins)

    def joined(self, *others: Self) -> Self:
        """With the values of further nodes."""
        values = [self.values, *(other.at(self.origins).values for other in others)]
        nodes = self.nodes.append([other.nodes for other in others])
        return replace(self, nodes=nodes, values=np.concatenate(values))


ByModel = dict[str, Forecasts]


def merged(*each: ByModel) -> ByModel:
    """A model that is given twice counts as given last."""
    return {name: forecasts for models in each for name, forecasts in models.items()}

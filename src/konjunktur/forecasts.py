"""Forecasts that carry their labels: arrays for the arithmetic, and tidy tables for people."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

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
        rows = positions(self.nodes, nodes)
        return self.map(lambda array: array[rows], nodes=nodes)

    def at(self, origins: Ints) -> Self:
        columns = positions(pd.Index(self.origins), origins)
        return self.map(lambda array: array[:, columns], origins=origins)

    def joined(self, *others: Self) -> Self:
        """With the values of further nodes."""
        values = [self.values, *(other.at(self.origins).values for other in others)]
        nodes = self.nodes.append([other.nodes for other in others])
        return replace(self, nodes=nodes, values=np.concatenate(values))

    def table(self, model: str, **more: Floats) -> pd.DataFrame:
        """One row a cell, with a column for each further array of the same shape."""
        node, origin, step = np.indices(self.values.shape, dtype=np.int32).reshape(3, -1)
        periods = np.arange(self.origins[0], self.origins[-1] + self.horizon + 1)
        offset, texts = (self.origins - periods[0])[origin], self.calendar.texts(periods)
        levels, ids = (self.nodes.get_level_values(name) for name in ("level", "id"))
        columns = {
            "model": pd.Categorical.from_codes(np.zeros_like(node), [model]),
            "level": pd.Categorical(levels, levels.unique())[node],
            "id": pd.Categorical(ids)[node],
            "origin": pd.Categorical.from_codes(offset, texts),
            self.calendar.unit: pd.Categorical.from_codes(offset + step + 1, texts),
            "horizon": step + 1,
        }
        arrays = {"forecast": self.values, **more, **self.details}
        return pd.DataFrame(columns | {name: array.ravel() for name, array in arrays.items()})

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """The inverse of `table`, in any row order. A cell without a row is NaN."""
        calendar = Calendar.of_columns(table.columns)
        by_node = table.groupby(["level", "id"], sort=False)
        nodes = labels_of(by_node.size().reset_index())
        origin, texts = pd.factorize(table["origin"])
        periods = np.array([calendar.parse(text) for text in texts])
        origins, ranks = np.unique(periods, return_inverse=True)
        step = table["horizon"].to_numpy() - 1
        shape = len(nodes), len(origins), step.max() + 1
        cells = np.ravel_multi_index((by_node.ngroup().to_numpy(), ranks[origin], step), shape)
        if np.bincount(cells).max() > 1:
            raise ValueError("The table has two forecasts for one node, origin and horizon.")

        def array(column: str) -> Floats:
            values = np.full(shape, np.nan)
            values.reshape(-1)[cells] = table[column].to_numpy()
            return values

        details = {name: array(name) for name in DETAILS if name in table}
        return cls(nodes, origins, calendar, array("forecast"), details)


ByModel = dict[str, Forecasts]
# A stage takes the forecasts that another gave, or the table that the catalog keeps of them.
Given: TypeAlias = ByModel | pd.DataFrame


def stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate forecast tables of the same nodes, keeping `model` categorical to save memory."""
    models = pd.api.types.union_categoricals([table["model"] for table in tables])
    stacked = pd.concat([table.drop(columns="model") for table in tables], ignore_index=True)
    stacked.insert(0, "model", models)
    return stacked


def as_table(models: ByModel) -> pd.DataFrame:
    return stack([forecasts.table(name) for name, forecasts in models.items()])


def by_model(*given: Given) -> ByModel:
    models: ByModel = {}
    for each in given:
        if isinstance(each, pd.DataFrame):
            each = {str(m): Forecasts.from_table(t) for m, t in each.groupby("model", sort=False)}
        models |= each
    return models

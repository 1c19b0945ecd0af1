"""Forecasts as an array for the arithmetic, and as a tidy table for the catalog."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.months import month_texts, parse_month


@dataclass(frozen=True)
class Forecasts:
    nodes: pd.DataFrame  # level, id
    origins: Ints
    values: Floats  # node x origin x horizon, NaN before a series starts

    @property
    def horizon(self) -> int:
        return self.values.shape[2]

    def at(self, nodes: pd.DataFrame) -> Floats:
        """The values of the given nodes' levels, in their order."""
        levels = self.nodes["level"].to_numpy()
        return np.concatenate([self.values[levels == level] for level in nodes["level"].unique()])

    def table(self, model: str, **more: Floats) -> pd.DataFrame:
        """One row a cell, with a column for each further array of the same shape."""
        node, origin, step = np.indices(self.values.shape, dtype=np.int32).reshape(3, -1)
        months = np.arange(self.origins[0], self.origins[-1] + self.horizon + 1)
        offset, calendar = (self.origins - months[0])[origin], month_texts(months)
        columns = {
            "model": pd.Categorical.from_codes(np.zeros_like(node), [model]),
            "level": pd.Categorical(self.nodes["level"], self.nodes["level"].unique())[node],
            "id": pd.Categorical(self.nodes["id"])[node],
            "origin": pd.Categorical.from_codes(offset, calendar),
            "month": pd.Categorical.from_codes(offset + step + 1, calendar),
            "horizon": step + 1,
        }
        arrays = {"forecast": self.values, **more}
        return pd.DataFrame(columns | {name: array.ravel() for name, array in arrays.items()})

    @classmethod
    def from_table(cls, table: pd.DataFrame, column: str = "forecast") -> Self:
        """The inverse of `table`, whose row order it relies on."""
        origins = np.array([parse_month(origin) for origin in table["origin"].unique()])
        horizon = int(table["horizon"].max())
        nodes = table[["level", "id"]].iloc[:: len(origins) * horizon].astype("str")
        values = table[column].to_numpy().reshape(len(nodes), len(origins), horizon)
        return cls(nodes.reset_index(drop=True), origins, values)


def stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate forecast tables of the same nodes, keeping `model` categorical to save memory."""
    models = pd.api.types.union_categoricals([table["model"] for table in tables])
    stacked = pd.concat([table.drop(columns="model") for table in tables], ignore_index=True)
    stacked.insert(0, "model", models)
    return stacked


def by_model(*tables: pd.DataFrame) -> dict[str, Forecasts]:
    return {
        str(model): Forecasts.from_table(rows)
        for table in tables
        for model, rows in table.groupby("model", sort=False)
    }

"""Forecasts as one tidy table in Parquet, and back."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.calendar import Calendar
from konjunktur.forecasts import DETAILS, ByModel, Forecasts, labels_of

LABELS = ["model", "level", "id", "origin", "month", "quarter"]
# The table is written in parts of about so many rows, and is never in memory as a whole.
PART_ROWS = 1_000_000
File = Path | IO[bytes]


def write_table(models: ByModel, file: File, cells: Bools | None = None) -> None:
    """A row for each model and cell, or each chosen one. A detail that a model lacks is empty."""
    details = list(dict.fromkeys(name for each in models.values() for name in each.details))
    parts = (part for item in models.items() for part in parts_of(*item, details, cells))
    first = next(parts)
    # Without Arrow's own schema, other programs read the labels as plain text.
    options = {"store_schema": False, "write_statistics": False}
    with pq.ParquetWriter(
        file, first.schema, use_dictionary=[*LABELS, "horizon", "actual"], **options
    ) as writer:
        for part in chain([first], parts):
            writer.write_table(part)


def parts_of(
    model: str, forecasts: Forecasts, details: Sequence[str], cells: Bools | None
) -> Iterator[pa.Table]:
    origins, calendar = forecasts.origins, forecasts.calendar
    periods = np.arange(origins[0], origins[-1] + forecasts.horizon + 1)
    arrays, texts = {"forecast": forecasts.values, **forecasts.details}, calendar.texts(periods)
    size = max(PART_ROWS // forecasts.values[0].size, 1)
    for start in range(0, len(forecasts.nodes), size):
        nodes, shape = (
            forecasts.nodes[rows := slice(start, start + size)],
            forecasts.values[rows].shape,
        )
        kept = slice(None) if cells is None or cells[rows].all() else cells[rows].ravel()
        node, origin, step = np.indices(shape, dtype=np.int32).reshape(3, -1)[:, kept]
        offset = (origins - periods[0]).astype(np.int32)[origin]
        levels, ids = (pd.factorize(nodes.get_level_values(name)) for name in ("level", "id"))
        columns = {
            "model": coded(np.zeros_like(node), [model]),
            "level": coded(levels[0][node], levels[1]),
            "id": coded(ids[0][node], ids[1]),
            "origin": coded(offset, texts),
            calendar.unit: coded(offset + step + 1, texts),
            "horizon": step + 1,
        }
        for name in ("forecast", *details):
            columns[name] = (
                pa.array(arrays[name][rows].ravel()[kept], from_pandas=True)
                if name in arrays
                else pa.nulls(len(node), pa.float64())
            )
        yield pa.table(columns)


def coded(codes: Ints, texts: Sequence[str]) -> pa.DictionaryArray:
    labels = pa.array(list(texts), pa.string())
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32, copy=False), labels, safe=False)


def read_table(file: File) -> pd.DataFrame:
    """With the labels as categories."""
    return pd.read_parquet(file, read_dictionary=LABELS)


def by_model(table: pd.DataFrame) -> ByModel:
    """From rows in any order. A cell without a row is NaN."""
    return {str(model): labelled(rows) for model, rows in table.groupby("model", sort=False)}


def labelled(table: pd.DataFrame) -> Forecasts:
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
    return Forecasts(nodes, origins, calendar, array("forecast"), details)

"""Fixed weights beside weights by period."""

from itertools import chain

import numpy as np
import pandas as pd

from konjunktur.calendar import Calendar
from konjunktur.notes import Note
from konjunktur.sources.boundaries import together
from konjunktur.sources.changes import Change
from konjunktur.sources.keys import match_keys
from konjunktur.sources.series_table import SeriesTable


def with_fixed(
    weights: pd.DataFrame, values: pd.DataFrame, fixed: pd.Series, changes: list[Change]
) -> pd.DataFrame:
    """A series without weights by period gets its fixed one, as of its start. But a table that
    knows a new series is from after the split, and so its donor's weight counts as of the end."""
    found = fixed.reindex(values.index.map(match_keys(values.index, fixed.index))).to_numpy()
    starts = (values.fillna(0).to_numpy() != 0).argmax(axis=1)
    for row in chain(*together(changes, values.index)):
        donor, heir = values.index.get_indexer([row.donor, row.heir])
        if starts[heir] > starts[donor] >= 0 and found[heir] > 0 and values.iloc[donor, -1] > 0:
            starts[donor] = -1
    lacking, filled = np.flatnonzero(weights.isna().all(axis=1)), weights.to_numpy(copy=True)
    filled[lacking, starts[lacking]] = found[lacking]
    return pd.DataFrame(filled, *weights.axes)


def stale_notes(weights: pd.DataFrame, calendar: Calendar) -> list[Note]:
    known = weights.columns[weights.notna().any()]
    if known.empty or known[-1] + calendar.year >= weights.columns[-1]:
        return []
    last = calendar.text(known[-1])
    return [Note("odd_weight", "all series", f"The labour force of {last} is carried on.", last)]


def with_todays_weights(
    described: SeriesTable, weights: pd.DataFrame, ended: list[str]
) -> SeriesTable:
    table = described.table
    table = table[~table["id"].isin(match_keys(ended, table["id"]).values())]
    if "weight" in table:
        last = weights.ffill(axis=1).iloc[:, -1].rename(match_keys(weights.index, table["id"]))
        table = table.assign(weight=table["id"].map(last).fillna(table["weight"]))
    return described._replace(table=table)

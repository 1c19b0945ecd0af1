"""Score an outside forecast and the models on the cells that both cover."""

import io

import pandas as pd

from konjunktur.calendar import Calendar
from konjunktur.evaluation.metrics import error

COLUMNS = ["outside", "model", "horizon", "mae", "bias", "cells"]


def compare_outside(backtest: bytes, outside: pd.DataFrame) -> pd.DataFrame:
    """`outside` has a row for each model, level, id, origin and period, with its forecast."""
    cell = ["level", "id", "origin", Calendar.of_columns(outside.columns).unit]
    tables = [pd.DataFrame(columns=COLUMNS)]
    for name, theirs in outside.groupby("model", sort=False):
        ours = pd.read_parquet(io.BytesIO(backtest), filters=[("id", "in", set(theirs["id"]))])
        ours = ours.dropna(subset="actual").merge(theirs[cell])
        theirs = theirs.merge(ours[[*cell, "horizon", "actual"]].drop_duplicates(cell))
        cells = (
            pd.concat([theirs, ours], ignore_index=True).assign(bias=error).dropna(subset="bias")
        )
        groups = cells.assign(mae=cells["bias"].abs()).groupby(["model", "horizon"], sort=False)
        table = groups[["mae", "bias"]].mean().reset_index().assign(outside=name)
        tables.append(table.assign(cells=table["horizon"].map(theirs["horizon"].value_counts())))
    return pd.concat(tables[1:] or tables, ignore_index=True)[COLUMNS]

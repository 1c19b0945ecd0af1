"""Score an outside forecast and the models on the cells that both cover."""

import pandas as pd

from konjunktur.calendar import Calendar
from konjunktur.evaluation.breakdowns import errors_by

COLUMNS = ["outside", "model", "horizon", "mae", "bias", "cells"]


def compare_outside(backtest: pd.DataFrame, outside: pd.DataFrame) -> pd.DataFrame:
    """`outside` has a row for each model, level, id, origin and period, with its forecast."""
    cell = ["level", "id", "origin", Calendar.of_columns(backtest.columns).unit]
    tables = [pd.DataFrame(columns=COLUMNS)]
    for name, theirs in outside.groupby("model", sort=False):
        ours = backtest[backtest["id"].isin(theirs["id"])].astype(dict.fromkeys(cell, "str"))
        ours = ours.dropna(subset="actual").merge(theirs[cell])
        theirs = theirs.merge(ours[[*cell, "horizon", "actual"]].drop_duplicates(cell))
        table = errors_by(pd.concat([theirs, ours]), ["model", "horizon"]).assign(outside=name)
        tables.append(table.assign(cells=table["horizon"].map(theirs["horizon"].value_counts())))
    return pd.concat(tables[1:] or tables, ignore_index=True)[COLUMNS]

"""Score an outside forecast and the models on the cells that both cover."""

import pandas as pd

from konjunktur.evaluation.breakdowns import errors_by

COLUMNS = ["outside", "model", "horizon", "mae", "bias", "cells"]
CELL = ["level", "id", "origin", "month"]


def compare(backtest: pd.DataFrame, outside: pd.DataFrame) -> pd.DataFrame:
    """`outside` has a row for each model, level, id, origin and month, with its forecast."""
    tables = [pd.DataFrame(columns=COLUMNS)]
    for name, theirs in outside.groupby("model", sort=False):
        ours = backtest[backtest["id"].isin(theirs["id"])].astype(dict.fromkeys(CELL, "str"))
        ours = ours.dropna(subset="actual").merge(theirs[CELL])
        theirs = theirs.merge(ours[[*CELL, "horizon", "actual"]].drop_duplicates(CELL))
        table = errors_by(pd.concat([theirs, ours]), ["model", "horizon"]).assign(outside=name)
        tables.append(table.assign(cells=table["horizon"].map(theirs["horizon"].value_counts())))
    return pd.concat(tables[1:] or tables, ignore_index=True)[COLUMNS]

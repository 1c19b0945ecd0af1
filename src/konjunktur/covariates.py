"""Named covariates, dated by the month that they describe and by the month of their release.

They keep their own frequency. A study's calendar decides how they are seen.
"""

from typing import Literal

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints, known_mean
from konjunktur.calendar import MONTHLY, QUARTER, Calendar
from konjunktur.hierarchy import Hierarchy

# `level` and `id` are empty for one that all series share, and `released` for one known ahead.
COLUMNS = {
    "name": "str",
    "month": "str",
    "released": "str",
    "value": "float64",
    "level": "str",
    "id": "str",
}
# A value stands until the next is this much overdue. Then the covariate has stopped.
OVERDUE_MONTHS = 3


def covariate_table(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One table of all covariates. A quarterly value's month is its quarter's last."""
    tables = [pd.DataFrame(columns=list(COLUMNS)), *parts]
    return pd.concat(tables, ignore_index=True).astype(COLUMNS).fillna({"level": "", "id": ""})


def is_shared(table: pd.DataFrame) -> pd.Series:
    """The rows of the covariates that are one series, and not known ahead."""
    return (table["id"] == "") & (table["released"] != "")


def has_quarterly(table: pd.DataFrame) -> bool:
    ends_a_quarter = table["month"].str[-2:].astype(int) % QUARTER == 0
    return bool(ends_a_quarter.groupby(table["name"]).all().any())


def by_period(
    table: pd.DataFrame, calendar: Calendar, periods: Ints, dated: Literal["released", "month"]
) -> dict[str, Floats]:
    """Each shared covariate at the end of each period."""
    by_name = table[is_shared(table)].groupby("name", sort=False)
    return {str(name): seen(rows, calendar, periods, dated).to_numpy()[0] for name, rows in by_name}


def by_series(
    table: pd.DataFrame, hierarchy: Hierarchy, calendar: Calendar, periods: Ints, horizon: int
) -> dict[str, Floats]:
    """Each other covariate as series x period, from a series' lowest node that has it. One that is
    known ahead runs on over the horizon."""
    found, count = {}, hierarchy.series_count
    nodes = [hierarchy.levels[level].start + at for level, at in hierarchy.groupings.items()]
    for name, rows in table[~is_shared(table)].groupby("name", sort=False):
        is_ahead = rows["released"].iloc[0] == ""
        wanted = np.arange(periods[0], periods[-1] + 1 + horizon * is_ahead)
        values = seen(rows, calendar, wanted, "month" if is_ahead else "released", is_ahead)
        chosen = np.full(count, 0 if rows["id"].iloc[0] == "" else -1)
        for at in (*reversed(nodes), np.arange(count)):
            own = values.index.get_indexer(hierarchy.labels[at])
            chosen = np.where(own >= 0, own, chosen)
        found[str(name)] = np.where(chosen[:, None] >= 0, values.to_numpy()[chosen], np.nan)
    return found


def seen(
    rows: pd.DataFrame, calendar: Calendar, periods: Ints, dated: str, is_ahead: bool = False
) -> pd.DataFrame:
    """Node x period: the latest value, by its release or its own month, until it has stopped.

    A quarter sees the mean of a monthly covariate's last three months, so none is thrown away.
    """
    wide = rows.pivot(index=dated, columns=["level", "id"], values="value")
    wide.index = wide.index.map(MONTHLY.parse)
    step = QUARTER if has_quarterly(rows.drop_duplicates("month")) else 1
    ends = calendar.last_month(periods)
    months = np.arange(min(wide.index.min(), ends[0]) - step, ends[-1] + step)
    window = [wide.reindex(months - back).to_numpy() for back in range(calendar.months)]
    means = np.where(np.isnan(window[0]), np.nan, known_mean(np.array(window), 0, np.nan))
    table = pd.DataFrame(means, months, wide.columns)
    if is_ahead:  # A quarter's value holds for its own months.
        return (table.bfill(limit=step - 1) if step > 1 else table).loc[ends].T
    return table.ffill(limit=step + OVERDUE_MONTHS - 1).loc[ends].T

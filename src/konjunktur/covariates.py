"""Named covariates, dated by the month that they describe and by the month of their release.

They keep their own frequency. A study's calendar decides how they are seen.
"""

from typing import Literal

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.calendar import MONTHLY, QUARTER, Calendar

COLUMNS = {"name": "str", "month": "str", "released": "str", "value": "float64"}


def covariate_table(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One table of all covariates. A quarterly value's month is its quarter's last."""
    tables = [pd.DataFrame(columns=list(COLUMNS)), *parts]
    return pd.concat(tables, ignore_index=True).astype(COLUMNS)


def has_quarterly(table: pd.DataFrame) -> bool:
    ends_a_quarter = table["month"].str[-2:].astype(int) % QUARTER == 0
    return bool(ends_a_quarter.groupby(table["name"]).all().any())


def by_period(
    table: pd.DataFrame, calendar: Calendar, periods: Ints, dated: Literal["released", "month"]
) -> dict[str, Floats]:
    """Each covariate at the end of each period, carried on from its release or its own month.

    A quarter sees the mean of a monthly covariate's last three months, so none is thrown away.
    """
    seen = {}
    for name, rows in table.groupby("name", sort=False):
        months = np.array([MONTHLY.parse(text) for text in rows[dated]])
        values = pd.Series(rows["value"].to_numpy(), months).sort_index()
        window = [values.reindex(values.index - back) for back in range(calendar.months)]
        means = pd.Series(np.nanmean(window, axis=0), values.index)
        seen[str(name)] = means.reindex(calendar.last_month(periods), method="ffill").to_numpy()
    return seen

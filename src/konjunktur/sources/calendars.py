"""Calendars that a study can name as `calendar:NAME`, made into a file of id x month."""

from functools import cache

import pandas as pd

from konjunktur.errors import UserError, suggestion

# In the order of their official keys, from 01.
LAENDER = (
    "SH",
    "HH",
    "NI",
    "HB",
    "NW",
    "HE",
    "RP",
    "BW",
    "BY",
    "SL",
    "BE",
    "BB",
    "MV",
    "SN",
    "ST",
    "TH",
)
YEARS = range(2000, 2060)
# The Bundesagentur counts in the middle of the month, on one of these days.
COUNT_DAYS = range(10, 16)


@cache
def summer_holidays() -> pd.DataFrame:
    """For each Land, the share of the possible count days that fall in its summer holidays."""
    import holidays

    rows = {}
    for key, land in enumerate(LAENDER, start=1):
        days = pd.Series(
            holidays.Germany(subdiv=land, years=YEARS, categories="school", language="de")
        )
        summer = pd.DatetimeIndex(days.index[days.str.contains("Sommerferien")])
        months = pd.period_range(f"{YEARS[0]}-01", f"{summer.year.max()}-12", freq="M")
        counted = summer[summer.day.isin(COUNT_DAYS)].to_period("M").value_counts()
        rows[f"{key:02d}"] = counted.reindex(months, fill_value=0) / len(COUNT_DAYS)
    return pd.DataFrame(rows).T.rename_axis("id")


CALENDARS = {"de_summer_holidays": summer_holidays}


def calendar_file(name: str) -> bytes:
    if name not in CALENDARS:
        raise UserError(f"'{name}' is no known calendar. {suggestion(name, CALENDARS)}")
    return CALENDARS[name]().to_csv(float_format="%.4f").encode()

"""How often values come, and what they amount to by month."""

import numpy as np
import pandas as pd

FREQUENCIES = {"daily": 4, "weekly": 20, "monthly": 45, "bimonthly": 75, "quarterly": 135,
               "half-yearly": 270, "annual": np.inf}  # fmt: skip
USABLE = ("daily", "weekly", "monthly", "quarterly")
# More days than lie between any two dates, to keep the series apart in one sorted array.
APART = 1_000_000


def too_coarse(frequency: str) -> str:
    return f"the data is {frequency}. Forecasts need monthly or quarterly data."


def frequency_of(table: pd.DataFrame) -> str:
    """From the usual number of days between a series' dates.

    Quarterly values in a monthly sheet have blank rows between them, which do not count.
    """
    keys = table["series"].to_numpy(np.int64) * APART + table["day"].to_numpy()
    gaps, between_values = days_between(keys), days_between(keys[table["value"].notna()])
    if len(between_values) >= 3 and between_values.min() > FREQUENCIES["monthly"]:
        gaps = between_values
    usual = np.median(gaps) if len(gaps) else 30
    return next(name for name, longest in FREQUENCIES.items() if usual <= longest)


def days_between(keys: np.ndarray) -> np.ndarray:
    gaps = np.diff(np.sort(keys))
    return gaps[(gaps > 0) & (gaps < APART / 2)]


def complete_months(table: pd.DataFrame, frequency: str) -> pd.DataFrame:
    """Average daily or weekly values over the months that they span from end to end."""
    table = table.assign(day=pd.to_datetime(table["day"], unit="D"))
    spans = table.groupby(["series", "month"]).agg(
        value=("value", "mean"), first=("day", "min"), last=("day", "max"), known=("value", "count")
    )
    # A weekend and a holiday may lie between a month's edge and its nearest value.
    slack, fewest = (3, 15) if frequency == "daily" else (6, 2)
    days_left = spans["last"].dt.days_in_month - spans["last"].dt.day
    complete = (spans["first"].dt.day - 1 <= slack) & (days_left <= slack)
    if frequency == "daily":
        latest = spans["last"] == spans.groupby("series")["last"].transform("max")
        has_weekends = (table["day"].dt.day_of_week > 4).any()
        following = spans["last"] + (pd.offsets.Day() if has_weekends else pd.offsets.BDay())
        complete &= ~latest | (following.dt.month != spans["last"].dt.month)
    return spans["value"].where(complete & (spans["known"] >= fewest)).reset_index()

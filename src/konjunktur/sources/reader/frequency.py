"""How often values come, and what they amount to by month."""

import numpy as np
import pandas as pd

FREQUENCIES = {"daily": 4, "weekly": 20, "monthly": 45, "bimonthly": 75, "quarterly": 135,
               "half-yearly": 270, "annual": np.inf}  # fmt: skip
USABLE = ("daily", "weekly", "monthly", "quarterly")


def too_coarse(frequency: str) -> str:
    return f"the data is {frequency}. Forecasts need monthly or quarterly data."


def frequency_of(table: pd.DataFrame) -> str:
    """From the usual number of days between a series' dates.

    Quarterly values in a monthly sheet have blank rows between them, which do not count.
    """
    table = table.sort_values(["series", "day"])
    gaps, between_values = days_between(table), days_between(table.dropna())
    if len(between_values) >= 3 and between_values.min() > FREQUENCIES["monthly"]:
        gaps = between_values
    usual = np.median(gaps) if len(gaps) else 30
    return next(name for name, longest in FREQUENCIES.items() if usual <= longest)


def days_between(table: pd.DataFrame) -> np.ndarray:
    gaps = np.diff(table["day"].to_numpy().astype("datetime64[D]").astype(int))
    return gaps[(np.diff(table["series"].to_numpy()) == 0) & (gaps > 0)]


def complete_months(table: pd.DataFrame, frequency: str) -> pd.DataFrame:
    """Average daily or weekly values over the months that they span from end to end."""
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

"""The US states through their cycles, after the shock of 2020, and in calm years."""

from functools import cache

import pandas as pd
from accuracy import OURS
from rivals import peer_cells, scores_by

import konjunktur
from konjunktur.calendar import MONTHLY
from konjunktur.sources.files import Files
from konjunktur.sources.reader import read_monthly
from konjunktur.study.inputs import Source

FILE = "download:us/ststdnsadata.xlsx"
RATE, LABOUR_FORCE = "Rate", "Civilian labor force"
# The first and last month, the number of origins, and the horizon.
WINDOWS = {
    "cycles": ("1976-01", "2019-12", 348, 12),
    "after the shock": ("1990-01", "2022-08", 17, 12),
    "calm": ("2000-01", "2019-12", 24, 3),
}
# No setting was chosen on the cycles' origins from this one on.
FIRST_LATER_ORIGIN = "2006-01"


@cache
def states(column: str) -> pd.DataFrame:
    """Month x state, without the two cities, whose codes are longer."""
    table = read_monthly(FILE, Files().read(FILE), Source(file=FILE, value_column=column)).values
    return table[table.index.str.len() == 2].set_axis(MONTHLY.texts(table.columns), axis=1).T


def weights() -> pd.Series:
    return states(LABOUR_FORCE).loc["2019-12"].rename("weight").rename_axis("id")


def forecast(rates: pd.DataFrame, horizon: int, origins: int | None = None) -> konjunktur.Result:
    """With the defaults for a user's data."""
    options = {"origins": origins, "progress": False, "compute": {"cache": None}}
    return konjunktur.forecast(rates, horizon, series=weights().reset_index(), **options)


def our_cells(rates: pd.DataFrame, origins: int, horizon: int) -> pd.DataFrame:
    cells = forecast(rates, horizon, origins).backtest.query("model == 'ensemble'")
    # Every value is scored, also one that screening sets aside.
    published = rates.stack().reindex(pd.MultiIndex.from_frame(cells[["month", "id"]]))
    return cells.assign(actual=cells["actual"].fillna(pd.Series(published.to_numpy(), cells.index)))


def chronos_cells(rates: pd.DataFrame, origins: int, horizon: int) -> pd.DataFrame:
    """It gets the nation as one more series."""
    wide = rates.assign(total=rates @ weights() / weights().sum()).T
    cells = peer_cells("chronos_2", wide, origins, horizon)
    return cells.assign(level=cells["id"].where(cells["id"] == "total", "series"))


def scores() -> pd.DataFrame:
    """The measures by forecaster, window and level."""
    cells = pd.concat(
        cells_of(states(RATE)[first:last], *schedule).assign(model=model, window=window)
        for window, (first, last, *schedule) in WINDOWS.items()
        for model, cells_of in {OURS: our_cells, "Chronos-2": chronos_cells}.items()
    )
    later = cells.query(f"window == 'cycles' and origin >= '{FIRST_LATER_ORIGIN}'")
    cells = pd.concat([cells, later.assign(window="later cycles")], ignore_index=True)
    return scores_by(cells, ["model", "window", "level"])


def quarterly_errors() -> pd.Series:
    """Of the states' quarterly averages up to 2019, over the next four quarters."""
    rates = states(RATE)[:"2019-12"]
    quarters = rates.groupby(pd.PeriodIndex(rates.index, freq="M").asfreq("Q")).mean()
    board = forecast(quarters, 4).leaderboard.query("level == 'series'")
    return board.groupby("model")["mae"].mean()[["ensemble", "seasonal_step"]]

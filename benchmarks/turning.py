"""The US states through their cycles, after the shock of 2020, and in calm years."""

from functools import cache

import pandas as pd

import konjunktur
from konjunktur.calendar import MONTHLY
from konjunktur.evaluation.metrics import measures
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


def scores() -> pd.DataFrame:
    """The ensemble's measures by window and level, with the defaults for a user's data."""
    weights = states(LABOUR_FORCE).loc["2019-12"].rename("weight").rename_axis("id").reset_index()
    tables = []
    for window, (first, last, origins, horizon) in WINDOWS.items():
        rates, options = states(RATE)[first:last], {"origins": origins, "progress": False}
        result = konjunktur.forecast(rates, horizon, series=weights, **options)
        cells = result.backtest.query("model == 'ensemble'").assign(window=window, scale=1.0)
        # Every value is scored, also one that screening sets aside.
        published = rates.stack().reindex(pd.MultiIndex.from_frame(cells[["month", "id"]]))
        cells["actual"] = cells["actual"].fillna(pd.Series(published.to_numpy(), cells.index))
        tables.append(cells)
    later = tables[0][tables[0]["origin"] >= FIRST_LATER_ORIGIN].assign(window="later cycles")
    return measures(pd.concat([*tables, later]), ["window", "level"]).set_index(["window", "level"])

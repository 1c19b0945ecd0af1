"""The Bundesagentur für Arbeit's one-off workbook of unemployment rates by Kreis.

The layout comes from a description and is untested on a real workbook.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from konjunktur.errors import listing
from konjunktur.sources.reader.formats import grids
from konjunktur.sources.reader.grid import Grid, plain
from konjunktur.sources.reader.monthly import Monthly
from konjunktur.sources.reader.numbers import BadNumber
from konjunktur.sources.reader.sheets import read_grid
from konjunktur.sources.reader.timeline import find_timeline
from konjunktur.sources.series_table import SeriesTable
from konjunktur.study.inputs import Source

RATES = "alo quote"
WEIGHTS = "bezugsgrösse"
KREIS = r"(\d{5})(?:000)?\s+(.+)"
LAND = r"(\d{2})\s+(.+)"


def sheet(name: str, content: bytes, wanted: str) -> Grid | None:
    sheets = grids(name, content).items()
    return next((g for s, g in sheets if plain(s) == plain(wanted)), None)


def is_workbook(name: str, content: bytes, source: Source) -> bool:
    rates = sheet(name, content, RATES) if plain(source.sheet or RATES) == RATES else None
    return rates is not None and bool(labelled_rows(rates, KREIS))


def labelled_rows(grid: Grid, pattern: str) -> dict[int, re.Match[str]]:
    labels = (" ".join(cells).strip() for cells in grid.text(slice(None), slice(1)))
    return {row: m for row, label in enumerate(labels) if (m := re.fullmatch(pattern, label))}


def kreis_rows(grid: Grid) -> dict[int, re.Match[str]]:
    """Each one's key and name, here and in the monthly issues."""
    kreise = labelled_rows(grid, KREIS)
    keys = pd.Index([match[1] for match in kreise.values()])
    if (twice := keys[keys.duplicated()]).size:
        raise grid.error(f"these Kreise have two rows: {listing(twice)}.")
    return kreise


def read_workbook(name: str, content: bytes, source: Source) -> tuple[Monthly, SeriesTable]:
    grid = sheet(name, content, RATES)
    assert grid
    kreise = kreis_rows(grid)
    kept, only_kreise = [*find_timeline(grid).lines, *kreise], np.zeros_like(grid.codes)
    only_kreise[kept] = grid.codes[kept]
    monthly = read_grid(replace(grid, codes=only_kreise), source, [])

    # No Kreis has a rate of zero: it marks a month that is not reported.
    values = monthly.values.rename(index=lambda label: label[:5]).replace(0, np.nan)
    reported = values.columns[values.notna().any()]
    if reported.empty:
        raise grid.error("there is no month with a value.")
    values = values.loc[:, reported[0] : reported[-1]]
    table = pd.DataFrame([match.groups() for match in kreise.values()], columns=["id", "name"])
    laender = {match[1]: match[2] for match in labelled_rows(grid, LAND).values()}
    table["land"] = table["id"].str[:2]
    table["land_name"] = table["land"].map(laender).fillna(table["land"])
    if weights := sheet(name, content, WEIGHTS):
        table["weight"] = table["id"].map(latest_weights(weights))
    monthly = Monthly(values, monthly.frequency, "the Bundesagentur's workbook")
    return monthly, SeriesTable(table, ["land"])


def latest_weights(grid: Grid) -> dict[str, float]:
    numbers, weights = grid.numbers, {}
    for row, label in labelled_rows(grid, KREIS).items():
        try:
            # A labour force is a whole number, so a point can only separate thousands.
            values = numbers.parse(grid.codes[row, 1:], ",")
        except BadNumber as bad:
            raise grid.error(f"Kreis {label[1]}: {bad}", row) from None
        if (values > 0).any():
            weights[label[1]] = float(values[values > 0][-1])
    return weights

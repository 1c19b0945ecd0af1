"""A file of Kreise beside what is pinned about them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY
from konjunktur.notes import Note
from konjunktur.sources import kreise
from konjunktur.sources.layers import Layer, aligned, overlaid
from konjunktur.sources.series_table import SeriesTable


def as_kreise(
    files: Mapping[str, bytes], layer: Layer, register: SeriesTable, sums: bool
) -> tuple[dict[str, pd.DataFrame], SeriesTable, list[Note], bool]:
    """The tables with the pinned counts beneath them, the register of today's Kreise, notes, and
    whether the values are the unemployment rates that the pinned labour force belongs to."""
    tables, values = dict(layer.tables), layer.tables["values"]
    table, notes = kreise.with_new_kreise(
        register.table.set_index("id"), values.index, layer.monthly.names
    )
    counts, rates = kreise.pinned_market(files)
    for change in kreise.CHANGES:  # A file may have had the new boundary from its start.
        if change.donor in table.index.difference(values.index) and change.heir in values.index:
            table.loc[change.heir, "weight"] += table.loc[change.donor, "weight"]
            table, counts = table.drop(change.donor), counts.drop(change.heir, errors="ignore")
    if layer.described and "weight" in layer.described.table:  # The workbook's is today's.
        newer = layer.described.table.set_index("id")[["weight"]]
        tables.setdefault("weights", newer.set_axis(values.columns[-1:], axis=1))
    differences = (
        (aligned(rates, values) - values).abs() if layer.calendar is MONTHLY else values * np.nan
    )
    agree = differences < 1e-6
    are_rates = not sums and 2 * agree.sum(axis=None) >= differences.count().sum()
    if are_rates and agree.any(axis=None):
        pinned = aligned(counts, values).where(agree)
        tables["counts"] = overlaid(pinned, tables["counts"]) if "counts" in tables else pinned
    table = table.assign(official_type=table.index.map(kreise.official_type))
    return tables, register._replace(table=table.reset_index()), notes, are_rates

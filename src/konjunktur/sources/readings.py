"""All that a study's data files say, as rates and weights on today's boundaries."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY, YEAR, Calendar
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.sources import kreise
from konjunktur.sources.boundaries import joined, together
from konjunktur.sources.changes import Change, read_changes
from konjunktur.sources.keys import match_keys
from konjunktur.sources.labour import agreeing
from konjunktur.sources.layers import Layer, aligned, laid_over, overlaid, read_layer
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import Monthly
from konjunktur.sources.series_table import SeriesTable, read_series_table
from konjunktur.study.inputs import Data, Source


class Readings(NamedTuple):
    monthly: Monthly
    values: pd.DataFrame  # id x period
    weights: pd.DataFrame | None  # likewise, where any file has them by period
    described: SeriesTable | None
    weight: str | None  # what the weights are called, if there are any
    is_labour_force: bool
    notes: list[Note]


def read_data(raw: Raw, data: Data) -> Readings:
    described, weight, sums = None, None, data.aggregate == "sum"
    notes: list[Note] = []
    if data.series:
        described = read_series_table(
            data.series, raw.files[data.series], data.parents, data.decimal
        )
    elif data.regions:
        described = SeriesTable(kreise.kreis_table(raw.files).reset_index(), ["land"])
    layer = read_layers(raw, data, list(described.table["id"]) if described else [])
    tables, calendar = layer.tables, layer.calendar
    described = described or layer.described
    if described and not sums:
        described, weight = described.with_weights(data.series or layer.name)
    is_labour_force = bool(weight) and (weight != "weight" or not data.series)
    changes = read_changes(data.changes, raw.files[data.changes]) if data.changes else []
    check_ids(changes, tables["values"].index, data)
    rebased = np.zeros(tables["values"].shape[1], dtype=bool)
    if data.regions and described:
        tables, described, notes, is_labour_force = as_kreise(raw, layer, described, sums)
        changes = [
            *(c for c in kreise.CHANGES if c[1:3] not in [own[1:3] for own in changes]),
            *changes,
        ]
        rebased = (
            calendar.last_month(tables["values"].columns.to_numpy()) % YEAR == kreise.REBASED_IN - 1
        )

    values, is_monthly = tables["values"], len(tables) > 1 and not sums
    weights = values * np.nan
    if is_monthly:
        tables = {kind: aligned(table, values) for kind, table in tables.items()}
        values, weights, doubts = agreeing(tables, calendar, layer.name, rebased)
        notes, is_labour_force = notes + doubts + stale_notes(weights, calendar), True
        weight = (data.weights and data.weights.value_column) or "labour force"
    if is_monthly or changes:
        # A table's weights need not be in the unit of a user's labour force.
        if described and "weight" in described.table and (data.regions or not is_monthly):
            weights = with_fixed(
                weights, values, described.table.set_index("id")["weight"], changes
            )
        values, weights, more, ended = joined(values, weights, changes, calendar, sums)
        notes += more
        if described:
            described = described._replace(
                table=with_todays_weights(described.table, weights, ended)
            )
    return Readings(
        layer.monthly,
        values,
        weights if is_monthly else None,
        described,
        weight,
        is_labour_force,
        notes,
    )


def read_layers(raw: Raw, data: Data, known_ids: list[str]) -> Layer:
    """Weights and counts from the data's own file are read from its updates too."""

    def read(name: str, content: bytes, settings: Source, is_update: bool) -> Layer:
        layer = read_layer(name, content, settings, known_ids)
        tables = dict(layer.tables)
        if layer.is_issue and (data.derive or data.aggregate == "sum"):
            tables = {"values": tables["values" if data.derive else "counts"]}
        for kind, source in list(data.measures.items())[1:]:
            shares_file = raw.content(source)[0] == raw.content(data)[0]
            if not layer.is_issue and (shares_file or not is_update):
                place = (name, content, source) if shares_file else raw.content(source)
                tables[kind] = measure(read_layer(*place, known_ids), layer, kind)
        if data.regions:
            tables = {kind: table.rename(index=kreise.kreis_key) for kind, table in tables.items()}
            if (twice := tables["values"].index[tables["values"].index.duplicated()]).size:
                raise UserError(f"{name}: these Kreise have two rows: {listing(twice)}.")
        return replace(layer, tables=tables)

    updates = [read(name, raw.files[name], data, True) for name in raw.updates]
    return laid_over(read(*raw.content(data), False), updates)


def measure(found: Layer, values: Layer, kind: str) -> pd.DataFrame:
    table, ids = found.tables.get(kind, found.tables["values"]), values.tables["values"].index
    if found.calendar is not values.calendar:
        raise UserError(f"{found.name}: the {kind} are {found.calendar}, but the values are not.")
    if len(table) == len(ids) == 1:  # A lone series is named after its column.
        return table.set_axis(ids)
    if not match_keys(table.index, ids):
        raise UserError(
            f"{found.name}: none of the ids of the {kind} ({listing(table.index, 3)}) is among the "
            f"series ({listing(ids, 3)})."
        )
    return table


def check_ids(changes: list[Change], ids: pd.Index, data: Data) -> None:
    for key in (key for change in changes for key in (change.donor, change.heir)):
        if not match_keys([kreise.kreis_key(key) if data.regions else key], ids):
            raise UserError(f"{data.changes}: there is no series '{key}' in the data.")


def as_kreise(
    raw: Raw, layer: Layer, register: SeriesTable, sums: bool
) -> tuple[dict[str, pd.DataFrame], SeriesTable, list[Note], bool]:
    """The tables with the pinned counts beneath them, the register of today's Kreise, notes, and
    whether the values are the unemployment rates that the pinned labour force belongs to."""
    tables, values = dict(layer.tables), layer.tables["values"]
    table, notes = kreise.with_new_kreise(
        register.table.set_index("id"), values.index, layer.monthly.names
    )
    counts, rates = kreise.pinned_market(raw.files)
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
    return tables, register._replace(table=table.reset_index()), notes, are_rates


def with_fixed(
    weights: pd.DataFrame, values: pd.DataFrame, fixed: pd.Series, changes: list[Change]
) -> pd.DataFrame:
    """A series without weights by period gets its fixed one, as of its start. But a table that
    knows a new series is from after the split, and so its donor's weight counts as of the end."""
    found = fixed.reindex(values.index.map(match_keys(values.index, fixed.index))).to_numpy()
    starts = (values.fillna(0).to_numpy() != 0).argmax(axis=1)
    for row in chain(*together(changes, values.index)):
        donor, heir = values.index.get_indexer([row.donor, row.heir])
        if starts[heir] > starts[donor] >= 0 and found[heir] > 0 and values.iloc[donor, -1] > 0:
            starts[donor] = -1
    lacking, filled = np.flatnonzero(weights.isna().all(axis=1)), weights.to_numpy(copy=True)
    filled[lacking, starts[lacking]] = found[lacking]
    return pd.DataFrame(filled, *weights.axes)


def stale_notes(weights: pd.DataFrame, calendar: Calendar) -> list[Note]:
    known = weights.columns[weights.notna().any()]
    if known.empty or known[-1] + calendar.year >= weights.columns[-1]:
        return []
    last = calendar.text(known[-1])
    return [Note("odd_weight", "all series", f"The labour force of {last} is carried on.", last)]


def with_todays_weights(
    table: pd.DataFrame, weights: pd.DataFrame, ended: list[str]
) -> pd.DataFrame:
    table = table[~table["id"].isin(match_keys(ended, table["id"]).values())]
    if "weight" not in table:
        return table
    last = weights.ffill(axis=1).iloc[:, -1].rename(index=match_keys(weights.index, table["id"]))
    return table.assign(weight=table["id"].map(last).fillna(table["weight"]))

"""All that a study's data files say, as rates and weights on today's boundaries."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.calendar import YEAR
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.sources import kreise
from konjunktur.sources.boundaries import joined
from konjunktur.sources.changes import Change, read_changes
from konjunktur.sources.keys import match_keys
from konjunktur.sources.labour import agreeing
from konjunktur.sources.layers import Layer, aligned, laid_over, read_layer
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import Monthly
from konjunktur.sources.register import as_kreise
from konjunktur.sources.series_table import SeriesTable, from_labels, read_series_table
from konjunktur.sources.weights import stale_notes, with_fixed, with_todays_weights
from konjunktur.study.inputs import Data, Source


class Readings(NamedTuple):
    monthly: Monthly
    values: pd.DataFrame  # id x period
    weights: pd.DataFrame | None  # likewise, where any file has them by period
    described: SeriesTable | None
    weight: str | None  # what the weights are called, if there are any
    is_labour_force: bool
    notes: list[Note]
    names: dict[str, str]  # by id, also of the series that end here


def read_data(raw: Raw, data: Data) -> Readings:
    """In this order: updates are laid over the file, the Kreise get their register, counts and
    rates are made to agree, and the histories are joined."""
    described, weight, sums = table_of_series(raw, data), None, data.aggregate == "sum"
    layer = read_layers(raw, data, list(described.table["id"]) if described else [])
    tables, calendar, notes = layer.tables, layer.calendar, list[Note]()
    changes = boundary_changes(raw, data)
    check_ids(changes, tables["values"].index, data)
    if (described := described or layer.described) and not sums:
        described, weight = described.with_weights(data.series or layer.name)
    if data.parents and not described:
        described = from_labels(
            layer.name, layer.monthly.labels, tables["values"].index, data.parents
        )
    is_labour_force = bool(weight) and (weight != "weight" or not data.series)
    if data.regions and described:
        tables, described, notes, is_labour_force = as_kreise(raw.files, layer, described, sums)

    table = described.table.set_index("id") if described else pd.DataFrame()
    names = layer.monthly.names | table.get("name", pd.Series()).dropna().to_dict()
    values, is_monthly = tables["values"], len(tables) > 1 and not sums
    weights = values * np.nan
    if is_monthly:
        tables = {kind: aligned(table, values) for kind, table in tables.items()}
        months = calendar.last_month(values.columns.to_numpy()) % YEAR + 1
        rebased = (months == kreise.REBASED_IN) & bool(data.regions)
        values, weights, doubts = agreeing(tables, calendar, layer.name, rebased)
        notes, is_labour_force = notes + doubts + stale_notes(weights, calendar), True
        weight = (data.weights and data.weights.value_column) or "labour force"
    if is_monthly or changes:
        fixed = described.table.set_index("id").get("weight") if described else None
        # A table's weights need not be in the unit of a user's labour force.
        if fixed is not None and (data.regions or not is_monthly):
            weights = with_fixed(weights, values, fixed, changes)
        values, weights, joins, ended = joined(values, weights, changes, calendar, sums)
        described, notes = (
            described and with_todays_weights(described, weights, ended),
            notes + joins,
        )
    by_period = weights if is_monthly else None
    return Readings(
        layer.monthly, values, by_period, described, weight, is_labour_force, notes, names
    )


def table_of_series(raw: Raw, data: Data) -> SeriesTable | None:
    if data.series:
        return read_series_table(data.series, raw.files[data.series], data.parents, data.decimal)
    if data.regions:
        return SeriesTable(kreise.kreis_table(raw.files).reset_index(), ["land"])
    return None


def boundary_changes(raw: Raw, data: Data) -> list[Change]:
    """A user's row replaces a built-in one between the same Kreise."""
    own = read_changes(data.changes, raw.files[data.changes]) if data.changes else []
    if not data.regions:
        return own
    own = [c._replace(donor=kreise.kreis_key(c.donor), heir=kreise.kreis_key(c.heir)) for c in own]
    pairs = {(change.donor, change.heir) for change in own}
    return [c for c in kreise.CHANGES if (c.donor, c.heir) not in pairs] + own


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
    own = (change for change in changes if change not in kreise.CHANGES)
    for key in (key for change in own for key in (change.donor, change.heir)):
        if not match_keys([key], ids):
            raise UserError(f"{data.changes}: there is no series '{key}' in the data.")

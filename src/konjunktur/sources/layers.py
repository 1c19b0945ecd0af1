"""A study's data file, and the newer issues that are laid over it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY, Calendar
from konjunktur.errors import UserError, listing
from konjunktur.sources import bundesagentur, issues
from konjunktur.sources.keys import match_keys
from konjunktur.sources.reader import Monthly, read_monthly
from konjunktur.sources.series_table import SeriesTable
from konjunktur.study.inputs import Source


@dataclass(frozen=True)
class Layer:
    """What one file says, or several together."""

    name: str
    monthly: Monthly  # how the values were laid out, and the series' names
    tables: dict[str, pd.DataFrame]  # `values`, and maybe `weights` and `counts`, as id x period
    described: SeriesTable | None = None
    is_issue: bool = False

    @property
    def calendar(self) -> Calendar:
        return self.monthly.calendar

    @property
    def reported(self) -> pd.Index:
        """The periods with values. Zeros throughout are a template's months to come."""
        return self.tables["values"].columns[self.tables["values"].fillna(0).any()]

    @property
    def last_month(self) -> int:
        return int(self.calendar.last_month(max(self.reported, default=0)))


def read_layer(
    name: str, content: bytes, source: Source, known_ids: list[str] | None = None
) -> Layer:
    if issues.members(content):
        tables, names = issues.read_issue(name, content)
        monthly = Monthly(tables["values"], "monthly", "an issue of the Bundesagentur", names)
        return Layer(name, monthly, tables, is_issue=True)
    if bundesagentur.is_workbook(name, content, source):
        monthly, described = bundesagentur.read_workbook(name, content, source)
    else:
        monthly, described = read_monthly(name, content, source, known_ids), None
    return Layer(name, monthly, {"values": monthly.by_period(name)}, described)


def laid_over(base: Layer, updates: list[Layer]) -> Layer:
    """Where several have a value, the one that reaches furthest wins, and then the last given."""
    for update in sorted((in_periods(each, base) for each in updates), key=lambda x: x.last_month):
        check_follows(base, update)
        older, newer = (update, base) if update.last_month < base.last_month else (base, update)
        newest = {kind: table.loc[:, : newer.reported[-1]] for kind, table in newer.tables.items()}
        if "counts" in older.tables.keys() - newest.keys():
            older = without_revised(older, newest["values"])
        tables = older.tables | {
            kind: overlaid(older.tables[kind], table) if kind in older.tables else table
            for kind, table in newest.items()
        }
        names, labels = (
            older.monthly.names | newer.monthly.names,
            newer.monthly.labels.combine_first(older.monthly.labels),
        )
        monthly = replace(base.monthly, names=names, labels=labels)
        base = replace(
            base, monthly=monthly, tables=tables, described=newer.described or older.described
        )
    return base


def in_periods(update: Layer, base: Layer) -> Layer:
    """A single date does not tell its frequency, so it has the data's."""
    if update.calendar is not MONTHLY or update.tables["values"].shape[1] > 1:
        return update
    tables = {kind: x.rename(columns=base.calendar.of_month) for kind, x in update.tables.items()}
    return replace(
        update, monthly=replace(update.monthly, frequency=base.monthly.frequency), tables=tables
    )


def check_follows(base: Layer, update: Layer) -> None:
    calendar, ids = base.calendar, update.tables["values"].index
    if update.calendar is not calendar or update.reported.empty:
        raise UserError(f"{update.name}: it has no {calendar} values to lay over {base.name}.")
    if not match_keys(ids, base.tables["values"].index):
        raise UserError(f"{update.name}: none of its ids ({listing(ids, 3)}) is in {base.name}.")
    first, last = max(base.reported, default=0) + 1, update.reported[0] - 1
    if first <= last:
        span = " to ".join(dict.fromkeys(calendar.texts([first, last])))
        lacking = MONTHLY.texts(issues.lacking(first - 1, [], update.last_month))
        wanted = (
            f"the issue of {listing(lacking)}"
            if update.is_issue and lacking
            else "the issue before it"
        )
        raise UserError(
            f"No file has {span}: {update.name} starts later. Add {wanted} to 'updates'."
        )


def without_revised(older: Layer, values: pd.DataFrame) -> Layer:
    """An older count no longer holds where only its rate has been revised."""
    before = older.tables["values"]
    after = aligned(values, before)
    stands = after.isna() | np.isclose(after, before)
    counts = older.tables["counts"]
    return replace(
        older, tables=older.tables | {"counts": counts.mask(aligned(stands, counts) == 0)}
    )


def overlaid(older: pd.DataFrame, newer: pd.DataFrame) -> pd.DataFrame:
    """Under the spelling of each id that has kept its leading zeros, and without a gap."""
    pairs = match_keys(newer.index, older.index)
    best = {theirs: max(theirs, ours, key=len) for ours, theirs in pairs.items()}
    older = older.rename(index=best)
    newer = newer.rename(index={ours: best[theirs] for ours, theirs in pairs.items()})
    ids, periods = older.index.union(newer.index, sort=False), older.columns.union(newer.columns)
    older, newer = (
        x.reindex(index=ids, columns=range(periods[0], periods[-1] + 1)) for x in (older, newer)
    )
    return newer.where(newer.notna(), older)


def aligned(table: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    """With the other's ids and periods."""
    pairs = match_keys(table.index, like.index)
    return table.loc[list(pairs)].rename(index=pairs).reindex_like(like).astype(float)

"""Join histories across boundary changes, as if today's boundaries had always held.

The series that trade territory stay together what they were, and so do their parents.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, Ints, changes, forward_filled, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.sources.changes import Change
from konjunktur.sources.keys import match_keys

# An issue may restate the months before a change, back to January of the year before.
RESTATED_MONTHS = 2 * YEAR
WHOLE = 0.99


class Joined(NamedTuple):
    values: pd.DataFrame
    weights: pd.DataFrame
    notes: list[Note]
    ended: list[str]


def joined(
    values: pd.DataFrame, weights: pd.DataFrame, table: list[Change], calendar: Calendar, sums: bool
) -> Joined:
    """`weights` are NaN where they are not known. A change beyond the data is passed over."""
    values, weights, notes, ended = values.copy(), weights.copy(), [], list[str]()
    for rows in together(table, values.index):
        if (period := calendar.of_month(rows[0].month)) not in values.columns[1:]:
            continue
        ids = pd.Index(dict.fromkeys(key for row in rows for key in (row.donor, row.heir)))
        if gone := ids.intersection(ended).tolist():
            raise UserError(f"The table of changes names {listing(gone)} after it has ended.")
        reform = Reform(
            rows, values.loc[ids], (values if sums else weights).loc[ids], sums, calendar, period
        )
        reform.check_date(later={row.donor for row in table if row.month > rows[0].month})
        if np.isnan(reform.moved).any():
            if reform.ends.any() or reform.begins.any():
                raise UserError(
                    f"The boundary change between {listing(ids)} needs the weights of all of them, "
                    "or each row's 'share' in the table of changes."
                )
            continue
        past = values.columns[: reform.column]
        values.loc[ids, past], weights.loc[ids, past] = reform.past()
        ended += list(ids[reform.ends])
        notes += reform.notes(" to ".join(calendar.texts(past[[0, -1]])))
    notes = [note for note in notes if note.kind == "left_out" or note.id not in ended]
    return Joined(values.drop(ended), weights.drop(ended), notes, ended)


def together(table: list[Change], ids: pd.Index) -> Iterator[list[Change]]:
    """In order of time, the rows of one month that share series, under the data's ids."""
    keys = {key for row in table for key in (row.donor, row.heir)}
    found = {key: match for key in keys for match in match_keys([key], ids).values()}
    known = [
        row._replace(donor=found[row.donor], heir=found[row.heir])
        for row in table
        if row.donor in found and row.heir in found
    ]
    for _, rows in groupby(sorted(known), lambda row: row.month):
        groups: list[list[Change]] = []
        for row in rows:
            linked = [
                g for g in groups if any({row.donor, row.heir} & {r.donor, r.heir} for r in g)
            ]
            groups = [g for g in groups if g not in linked] + [[*chain(*linked), row]]
        yield from groups


@dataclass(frozen=True)
class Reform:
    """The changes of one month among some series."""

    rows: list[Change]
    values: pd.DataFrame
    sizes: pd.DataFrame  # the weights or, for sums, the values
    sums: bool
    calendar: Calendar
    period: int

    @cached_property
    def donors(self) -> Ints:
        return self.values.index.get_indexer([row.donor for row in self.rows])

    @cached_property
    def heirs(self) -> Ints:
        return self.values.index.get_indexer([row.heir for row in self.rows])

    @property
    def given(self) -> Floats:
        return np.array([row.share for row in self.rows])

    @property
    def official(self) -> int:
        return self.period - self.values.columns[0]

    @cached_property
    def reported(self) -> Bools:
        """A publisher may write 0 for a region that does not exist."""
        return self.values.fillna(0).to_numpy() != 0

    @cached_property
    def ends(self) -> Bools:
        """The donors without later values, unless their shares leave them something."""
        handed = np.bincount(self.donors, np.nan_to_num(self.given, nan=1), len(self.values))
        return (handed >= WHOLE) & ~self.reported[:, self.official :].any(axis=1)

    @cached_property
    def begins(self) -> Bools:
        earliest = max(self.official - self.calendar.periods(RESTATED_MONTHS), 0)
        starts = self.reported.argmax(axis=1)
        is_heir = np.isin(np.arange(len(starts)), self.heirs)
        return is_heir & (starts > max(earliest, starts[self.donors].min()))

    def check_date(self, later: set[str]) -> None:
        """A donor that ends soon after its change was meant to end with it."""
        lasts = self.values.shape[1] - 1 - self.reported[:, ::-1].argmax(axis=1)
        for row, last in zip(self.rows, lasts[self.donors], strict=True):
            soon = self.official + self.calendar.year
            over = self.values.shape[1] - self.calendar.year
            if self.official <= last < min(soon, over) and not match_keys([row.donor], later):
                raise UserError(
                    f"The table of changes dates '{row.donor}' {self.calendar.text(self.period)}, "
                    f"but its values end in {self.calendar.text(self.values.columns[last])}. Give "
                    "the first month with the new boundary."
                )

    @cached_property
    def column(self) -> int:
        """The first with the new boundary: the official one or, if the weights jump more there, a
        January from which the publisher has restated its figures."""
        if self.begins.any():
            return int(self.reported.argmax(axis=1)[self.begins].min())
        logs = np.log(forward_filled(self.sizes.where(self.sizes > 0).to_numpy()))
        logs = logs[self.heirs] - np.where(self.ends[self.donors, None], 0, logs[self.donors])
        jumps = np.nansum(np.abs(changes(logs)), axis=0)
        january = self.official - self.period % self.calendar.year
        columns = [self.official, *([] if self.sums else [january, january - self.calendar.year])]
        return max((at for at in columns if at > 0), key=lambda at: jumps[at])

    def before(self, table: pd.DataFrame) -> Floats:
        """Up to the change, each from the nearest period that has one."""
        known = table.iloc[:, : self.column].ffill(axis=1).bfill(axis=1)
        return np.where(self.begins[:, None], 0.0, known)

    def after(self, table: pd.DataFrame) -> Floats:
        return np.where(self.ends, 0.0, table.iloc[:, self.column :].bfill(axis=1).iloc[:, 0])

    @cached_property
    def past_sizes(self) -> Floats:
        """A lone donor whose weight is known only afterwards had its new heirs' too. Without any
        weights, the series are equal."""
        sizes, after = self.before(self.sizes), self.after(self.sizes)
        if self.sizes.isna().all(axis=None):
            return np.nan_to_num(sizes, nan=1)
        if len(set(self.donors)) == 1 and np.isnan(sizes[donor := self.donors[0], -1]):
            sizes[donor] = after[donor] + after[self.begins].sum()
        return sizes

    def told(self, before: Floats, after: Floats) -> Floats:
        """Each row's share of its donor, from how the series' shares of their sum have changed."""
        gains, had = after / after.sum() - before / before.sum(), before / before.sum()
        lone_heir, lone_donor = (np.bincount(at)[at] == 1 for at in (self.donors, self.heirs))
        flows = np.select([lone_donor, lone_heir], [gains[self.heirs], -gains[self.donors]], np.nan)
        return ratio(flows, had[self.donors], np.nan)

    @cached_property
    def moved(self) -> Floats:
        """The share of its donor's size that each row moves; a negative one goes the other way."""
        told = self.told(self.past_sizes[:, -1], self.after(self.sizes))
        # One period's sizes tell a new region's well, and a small move's poorly.
        first, second = np.where(self.begins[self.heirs], [told, self.given], [self.given, told])
        found = np.where(np.isnan(first), second, first)
        is_all = self.ends[self.donors] & (np.bincount(self.donors)[self.donors] == 1)
        is_weighed = np.isfinite(self.past_sizes[:, -1]).all()
        return self.completed(np.where(is_weighed, np.where(is_all, 1.0, found), np.nan))

    def completed(self, shares: Floats) -> Floats:
        """A donor that ends keeps nothing."""
        sums = np.bincount(self.donors, shares)[self.donors]
        return np.where(self.ends[self.donors], ratio(shares, sums, np.nan), shares)

    def handed_over(self, past: Floats, shares: Floats) -> Floats:
        result = past.copy()
        for donor, heir, share in zip(self.donors, self.heirs, shares, strict=True):
            flow = share * past[donor]
            if share < 0:
                flow = share * self.past_sizes[donor, -1] / self.past_sizes[heir, -1] * past[heir]
            result[donor], result[heir] = result[donor] - flow, result[heir] + flow
        return result

    def past(self) -> tuple[Floats, Floats]:
        """The values and the sizes up to the change, within the new boundary."""
        values = np.where(self.begins[:, None], 0.0, self.values.iloc[:, : self.column])
        # An ended donor's last months may be in no issue.
        last = self.before(self.values.where(self.reported))
        is_over = ~np.maximum.accumulate(self.reported[:, ::-1], axis=1)[:, ::-1][:, : self.column]
        values = np.where(self.ends[:, None] & is_over, last, values)
        if self.sums:
            return (counts := self.handed_over(values, self.moved)), counts
        sizes = self.handed_over(self.past_sizes, self.moved)
        # A part that goes has the donor's rate, unless it is reported by itself from then on.
        told = self.told(
            last[:, -1] * self.past_sizes[:, -1], self.after(self.values) * sizes[:, -1]
        )
        counted = self.completed(np.where(self.begins[self.heirs] & (told > 0), told, self.moved))
        return ratio(self.handed_over(values * self.past_sizes, counted), sizes, np.nan), sizes

    def notes(self, span: str) -> list[Note]:
        ids, when, notes = self.values.index, self.calendar.text(self.period), []
        for key in ids[self.ends]:
            heirs = " and ".join(row.heir for row in self.rows if row.donor == key)
            notes.append(Note("left_out", key, f"It is now part of {heirs}."))
        detail = f"These values are estimates within the boundary of {when} between {listing(ids)}."
        if (self.moved == 1).all():
            detail = f"These values include {listing(ids[self.ends])}, part of it since {when}."
        return notes + [Note("estimated", key, detail, span) for key in ids[~self.ends]]

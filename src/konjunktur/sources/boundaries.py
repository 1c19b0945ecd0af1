"""Join histories across boundary changes, as if today's boundaries had always held.

The donor and the heir together stay what they were, and so do their parents.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, changes, forward_filled, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.errors import UserError
from konjunktur.notes import Note
from konjunktur.sources.changes import Change
from konjunktur.sources.keys import match_keys

DONOR, HEIR = 0, 1
# An issue may restate the months before a change, back to January of the year before.
RESTATED_MONTHS = 2 * YEAR


class Joined(NamedTuple):
    values: pd.DataFrame
    weights: pd.DataFrame
    notes: list[Note]
    ended: list[str]


def joined(
    values: pd.DataFrame, weights: pd.DataFrame, table: list[Change], calendar: Calendar, sums: bool
) -> Joined:
    """`weights` are NaN where they are not known. A change beyond the data is passed over."""
    values, weights, notes, ended = values.copy(), weights.copy(), [], []
    for change in sorted(table, key=lambda change: change.month):
        ids = list(match_keys([change.donor], values.index).values())
        ids += match_keys([change.heir], values.index).values()
        official = calendar.of_month(change.month)
        if len(ids) < 2 or official not in values.columns[1:]:
            continue
        sizes = (values if sums else weights).loc[ids].to_numpy()
        pair = Pair(
            values.loc[ids].to_numpy(),
            sizes,
            sums,
            official - values.columns[0],
            calendar,
            official,
        )
        if np.isnan(pair.moved(change.share)):
            if pair.is_merger or pair.is_split:
                raise UserError(
                    f"The boundary change from '{ids[DONOR]}' to '{ids[HEIR]}' needs the weights "
                    "of both. For a split, a 'share' in the table of changes will do."
                )
            continue
        past = values.columns[: pair.column]
        values.loc[ids, past], weights.loc[ids, past] = pair.past(change.share)
        span, when = " to ".join(calendar.texts(past[[0, -1]])), calendar.text(official)
        if pair.is_merger:
            ended.append(ids[DONOR])
            values, weights = values.drop(ids[DONOR]), weights.drop(ids[DONOR])
            detail = f"These values include {ids[DONOR]}, which joined it in {when}."
            notes += [
                Note("left_out", ids[DONOR], f"It is now part of {ids[HEIR]}."),
                Note("estimated", ids[HEIR], detail, span),
            ]
        else:
            detail = (
                f"These are estimates within the boundary of {when} between {' and '.join(ids)}."
            )
            notes += [Note("estimated", key, detail, span) for key in ids]
    return Joined(values, weights, notes, ended)


@dataclass(frozen=True)
class Pair:
    """A donor's row and an heir's."""

    values: Floats
    sizes: Floats  # the weights or, for sums, the values
    sums: bool
    official: int  # the column of the change
    calendar: Calendar
    period: int  # and its period

    @cached_property
    def reported(self) -> Bools:
        """A publisher may write 0 for a region that does not exist."""
        return np.nan_to_num(self.values) != 0

    @property
    def is_merger(self) -> bool:
        return not self.reported[DONOR, self.official :].any()

    @property
    def heirs_start(self) -> int:
        """The column in which the heir begins, if this change is why. Else 0."""
        start = int(self.reported[HEIR].argmax())
        is_late = start > max(self.official - self.calendar.periods(RESTATED_MONTHS), 0)
        return start if is_late and self.reported[DONOR, :start].any() else 0

    @property
    def is_split(self) -> bool:
        return bool(self.heirs_start) and not self.is_merger

    @cached_property
    def column(self) -> int:
        """The first with the new boundary: the official one or, if the weights jump more there, a
        January from which the publisher has restated its figures."""
        if self.heirs_start or self.sums:
            return self.heirs_start or self.official
        logs = np.log(forward_filled(self.sizes))
        jumps = np.nan_to_num(np.abs(changes(logs[HEIR] - (0 if self.is_merger else logs[DONOR]))))
        january = self.official - self.period % self.calendar.year
        columns = [self.official, january, january - self.calendar.year]
        return max((at for at in columns if at > 0), key=lambda at: jumps[at])

    @cached_property
    def before(self) -> Floats:
        """The sizes up to the change, each from the nearest period that has one."""
        known = pd.DataFrame(self.sizes[:, : self.column]).ffill(axis=1).bfill(axis=1)
        return np.where([[False], [bool(self.heirs_start)]], 0.0, known)

    def first_after(self, rows: Floats) -> Floats:
        return pd.DataFrame(rows[:, self.column :]).bfill(axis=1).to_numpy()[:, 0]

    def moved(self, given: float) -> float:
        """The share of the donor's size that goes; a negative one comes. NaN if nothing tells."""
        before, after = self.before[:, -1], self.first_after(self.sizes)
        if self.is_merger:
            return (
                1.0 if np.isfinite(before[DONOR] + np.fmax(before[HEIR], after[HEIR])) else np.nan
            )
        had = 0.0 if self.is_split else before[HEIR] / before.sum()
        told = (after[HEIR] / after.sum() - had) / (1 - had)
        # One period's shares tell a new region's size well, and a small move's poorly.
        return float(
            np.nan_to_num(told, nan=given) if self.is_split else np.nan_to_num(given, nan=told)
        )

    def past(self, given: float) -> tuple[Floats, Floats]:
        """The values and the sizes up to the change, within the new boundary."""
        moved, sizes, after = self.moved(given), self.before.copy(), self.first_after(self.sizes)
        # A fixed weight may be that of today's boundary.
        if np.isnan(sizes[HEIR, -1]):
            rest = after[HEIR] - moved * sizes[DONOR, -1]
            sizes[HEIR] = rest if rest > 0 else after[HEIR]
        if np.isnan(sizes[DONOR, -1]):
            sizes[DONOR] = after[DONOR] / (1 - moved)

        values = self.values[:, : self.column].copy()
        if self.is_merger:  # The donor's last months may be in no issue.
            last = self.reported[DONOR].nonzero()[0].max(initial=0)
            values[DONOR, last:] = values[DONOR, min(last, self.column - 1)]
        if self.heirs_start:
            values[HEIR] = 0
        counts, counted = values if self.sums else values * sizes, moved
        # A part that goes has the donor's rate, unless it is reported by itself from then on.
        if self.is_split and not self.sums:
            parts = self.first_after(self.values) * [1 - moved, moved]
            counted = parts[HEIR] / parts.sum()
        if moved < 0:
            share = -moved * sizes[DONOR, -1] / sizes[HEIR, -1]
            counts, sizes = (handed_over(each[::-1], share)[::-1] for each in (counts, sizes))
        else:
            counts, sizes = handed_over(counts, counted), handed_over(sizes, moved)
        return counts if self.sums else ratio(counts, sizes, np.nan), sizes


def handed_over(rows: Floats, share: float) -> Floats:
    return rows + share * rows[DONOR] * np.array([[-1], [1]])

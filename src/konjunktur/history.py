"""All that a model may see at an origin."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.calendar import MONTHLY, Calendar
from konjunktur.gaps import fill_gaps


class Revision(NamedTuple):
    """Cells that read `before` at the origins before `origin`, and `after` from it on."""

    origin: int
    rows: Ints
    periods: Ints
    before: Floats
    after: Floats

    def select(self, cells: Bools, rows: Ints) -> Self:
        kept = self.periods[cells], self.before[cells], self.after[cells]
        return type(self)(self.origin, rows[cells], *kept)


@dataclass(frozen=True)
class History:
    """Series and covariates up to an origin, which is the last column of both.

    A covariate's column holds what had been released by that period. A row is NaN before its
    series starts. Models get `filled()` histories, which have no other gaps.
    """

    values: Floats  # series x period
    origin: int
    covariates: Floats  # covariate x period
    covariate_names: tuple[str, ...]
    groups: Ints  # each series' cluster or parent, numbered from 0
    calendar: Calendar
    # What an earlier origin saw otherwise, such as a jump that was not yet confirmed. Oldest first.
    revisions: tuple[Revision, ...] = ()
    # Whether the series' levels compare, as those do that a parent averages.
    comparable: bool = False
    # Covariates as series x period. One that is known ahead has columns beyond the origin.
    regressors: dict[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Floats, origin: int = 0, calendar: Calendar = MONTHLY) -> Self:
        """A history of one group, without covariates."""
        return cls(values, origin, values[:0], (), np.zeros(len(values), dtype=int), calendar)

    @property
    def periods(self) -> Ints:
        return np.arange(self.origin - self.values.shape[1] + 1, self.origin + 1)

    @cached_property
    def lengths(self) -> Ints:
        """The number of known periods in each series."""
        return np.isfinite(self.values).sum(axis=1)

    def until(self, origin: int) -> Self:
        unknown = min(self.origin - origin, self.values.shape[1])
        known = slice(self.values.shape[1] - unknown)
        return replace(
            self,
            values=self.values_before_revisions(after=origin)[:, known],
            covariates=self.covariates[:, known],
            regressors={name: x[:, : x.shape[1] - unknown] for name, x in self.regressors.items()},
            origin=origin,
            revisions=tuple(each for each in self.revisions if each.origin <= origin),
        )

    def values_before_revisions(self, after: float = -np.inf) -> Floats:
        """By default all are undone, which gives each value as its own period saw it."""
        undone = [each for each in reversed(self.revisions) if each.origin > after]
        values = self.values.copy() if undone else self.values
        for each in undone:
            values[each.rows, each.periods - self.periods[0]] = each.before
        return values

    def recent(self, months: int) -> Floats:
        """The values of the last so many months."""
        return self.values[:, -self.calendar.periods(months) :]

    def since(self, period: int) -> Self:
        kept = self.periods >= period
        return replace(
            self,
            values=self.values[:, kept],
            covariates=self.covariates[:, kept],
            regressors={name: x[:, np.sum(~kept) :] for name, x in self.regressors.items()},
            revisions=tuple(
                each.select(each.periods >= period, each.rows) for each in self.revisions
            ),
        )

    def select(self, rows: Bools | Ints | slice) -> Self:
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        new_rows = np.full(len(self.values), -1)
        new_rows[rows] = np.arange(len(groups))
        moved = (
            each.select(new_rows[each.rows] >= 0, new_rows[each.rows]) for each in self.revisions
        )
        revisions = tuple(each for each in moved if len(each.rows))
        regressors = {name: each[rows] for name, each in self.regressors.items()}
        chosen = replace(self, values=self.values[rows], groups=groups)
        return replace(chosen, revisions=revisions, regressors=regressors)

    def with_values(self, values: Floats) -> Self:
        return replace(self, values=values, revisions=())

    def with_covariates(self, covariates: dict[str, Floats]) -> Self:
        rows = np.array(list(covariates.values())).reshape(len(covariates), self.values.shape[1])
        return replace(self, covariates=rows, covariate_names=tuple(covariates))

    def filled(self) -> Self:
        return self.with_values(fill_gaps(self.values, self.calendar))

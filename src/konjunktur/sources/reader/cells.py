"""A table's values, each under the labels of its row and its column."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Ints
from konjunktur.errors import UserError, listing, suggestion
from konjunktur.sources.reader.dates import Grain, grain_of
from konjunktur.sources.reader.grid import Grid, plain

ROWS, COLUMNS = 0, 1
# Between the labels that make an id, or a column's name.
JOINT = " / "
WHOLE = r"total|all|level|insgesamt|gesamt|zusammen"
PASSED_OVER = {
    Grain.NONE: "undated",
    Grain.YEAR: "annual",
    Grain.HALF_YEAR: "half-yearly",
    Grain.QUARTER: "quarterly",
}


class NoSuchLabel(UserError):
    """An option names what this table does not have."""


@dataclass(frozen=True, eq=False)
class Label:
    """A text for each row of the table, or for each column."""

    titles: tuple[str, ...]  # what it may be called, the best first
    axis: int
    codes: Ints  # into `words`, whose first is empty
    words: np.ndarray
    column: int | None = None  # the grid's, if the label is one
    is_heading: bool = False  # It stands over blocks of the table.

    @property
    def title(self) -> str:
        return self.titles[0]

    @cached_property
    def texts(self) -> pd.Categorical:
        local, cells = pd.factorize(self.codes)
        return pd.Categorical(self.words[cells])[local]

    @property
    def distinct(self) -> int:
        return len(self.texts.categories)

    def is_called(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, plain(self.title)))

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Shaped to broadcast over the cells."""
        return np.expand_dims(values, 1 - self.axis)


@dataclass(frozen=True)
class Cells:
    grid: Grid
    places: tuple[Ints, Ints]  # the grid's rows and columns
    dates: Ints  # row x column, into `date_texts`; -1 where a cell is passed over
    date_texts: pd.Index
    labels: list[Label]
    is_down: bool  # as the periods run
    is_calendar: bool  # The years run the other way.
    passed_over: tuple[str, ...] = ()
    measure: str = ""  # what the column of values is called, in a long table
    other_measures: tuple[str, ...] = ()

    @cached_property
    def values(self) -> Ints:
        """Codes in the grid."""
        return self.grid.codes[np.ix_(*self.places)]

    def along(self, axis: int) -> list[Label]:
        return [label for label in self.labels if label.axis == axis]

    def take(self, axis: int, kept: Bools) -> Self:
        if kept.all():
            return self
        labels = [replace(x, codes=x.codes[kept]) if x.axis == axis else x for x in self.labels]
        rows, columns = (
            at[kept] if number == axis else at for number, at in enumerate(self.places)
        )
        return replace(
            self, places=(rows, columns), dates=self.dates.compress(kept, axis), labels=labels
        )

    def passing_over(self, *remarks: str) -> Self:
        return replace(self, passed_over=(*self.passed_over, *remarks))

    def label(self, name: str) -> Label:
        for rank in range(max((len(label.titles) for label in self.labels), default=0)):
            for label in sorted(self.labels, key=lambda label: label.title != name):
                if plain(name) in map(plain, label.titles[rank : rank + 1]):
                    return label
        hint = suggestion(name, (label.title for label in self.labels))
        raise NoSuchLabel(f"{self.grid.source}: there is no column '{name}'. {hint}")

    def where(self, conditions: dict[str, str]) -> Self:
        """Keep the cells whose label is the wanted text, or else the only one to start with it."""
        cells = self
        for name, wanted in conditions.items():
            label, start = cells.label(name), wanted.strip().casefold()
            present = list(label.texts.categories)
            matches = [text for text in present if text.casefold() == start]
            starts = [text for text in present if text.casefold().startswith(start)]
            if not matches and len(starts) != 1:
                choices = listing((f"'{text}'" for text in present), 20)
                problem = f"'{wanted}' picks no single value of '{name}': {choices}."
                raise (
                    self.grid.error(problem)
                    if starts
                    else NoSuchLabel(f"{self.grid.source}: {problem}")
                )
            cells = cells.take(label.axis, label.texts.isin(matches or starts))
        return cells

    def finest(self) -> Self:
        """Without the years or quarters that stand among months."""
        grains = np.array([*map(grain_of, self.date_texts), -1], np.int8)[self.dates]
        present = (
            np.flatnonzero(np.bincount(grains[self.grid.numbers.numeric[self.values]] + 1)) - 1
        )
        finest = present.max(initial=Grain.NONE) or grains.max(initial=Grain.NONE)
        kept = grains == finest
        if (
            finest == Grain.MONTH
            and Grain.QUARTER in present
            and len(odd := np.unique(self.dates[kept])) == 1
        ):
            raise self.grid.error(
                f"'{self.date_texts[odd[0]]}' is the only month among quarters. Is it a slip?"
            )
        coarser = [
            f"the {PASSED_OVER[Grain(each)]} values"
            for each in present.tolist()
            if 0 <= each < finest
        ]
        cells = replace(self, dates=np.where(kept, self.dates, -1)).passing_over(*coarser)
        return cells.take(ROWS, kept.any(axis=1)).take(COLUMNS, kept.any(axis=0))

    def column_names(self) -> list[str]:
        """Each column's headings from the top, as far as they are needed to tell it from others."""
        lines = [label for label in self.along(COLUMNS) if label.distinct > 1] or self.along(
            COLUMNS
        )[-1:]
        paths = list(zip(*(label.texts for label in lines), strict=True)) or [()] * len(
            self.places[COLUMNS]
        )
        under = Counter(path[:depth] for path in set(paths) for depth in range(1, len(path) + 1))
        names = []
        for path, column in zip(paths, self.places[COLUMNS], strict=True):
            depths = (
                depth
                for depth in range(1, len(path))
                if under[path[:depth]] == 1 and any(path[:depth])
            )
            names.append(
                JOINT.join(filter(None, path[: next(depths, None)])) or f"column {column + 1}"
            )
        return names

    def named_columns(self, name: str, only_one: bool) -> Bools:
        """By a whole name or a position, or else by the headings, from the top down.

        Where one column is needed, a heading over several means their total.
        """
        by_position = [f"column {at + 1}" for at in self.places[COLUMNS]]
        for names in (self.column_names(), by_position):
            if (found := np.array([plain(each) == plain(name) for each in names])).any():
                return found
        found, lines = np.ones(len(by_position), dtype=bool), self.along(COLUMNS)
        for part in map(re.escape, map(plain, name.split(JOINT))):
            exact = [found & fits(label, part) for label in lines]
            inside = [found & fits(label, rf"(.*\W)?{part}(\W.*)?") for label in lines]
            # A heading over all the columns tells nothing, unless no other fits.
            fitting = [at for at, each in enumerate(inside) if each.any()]
            if not fitting:
                hint = suggestion(name, dict.fromkeys(self.column_names()))
                raise NoSuchLabel(
                    f"{self.grid.source}: there is no column '{name}' of numbers. {hint}"
                )
            top = min(
                fitting,
                key=lambda at: (
                    inside[at].sum() == found.sum() and not 0 < exact[at].sum() < found.sum()
                ),
            )
            found = np.any(exact[top:], axis=0) if exact[top].any() else inside[top]
        totals = (found & fits(below, WHOLE) for below in lines[top + 1 : top + 2])
        is_one_heading = only_one and (found == inside[top]).all()
        return next(filter(np.any, totals), found) if is_one_heading else found


def fits(label: Label, pattern: str) -> Bools:
    categories = [bool(re.fullmatch(pattern, plain(text))) for text in label.texts.categories]
    return np.array(categories)[label.texts.codes]

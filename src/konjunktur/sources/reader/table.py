"""The part of a grid that is the table: its header, its rows, and the roles of its columns."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Ints
from konjunktur.errors import listing, suggestion
from konjunktur.sources.keys import match_keys
from konjunktur.sources.reader.grid import Grid
from konjunktur.sources.reader.numbers import Numbers

# Earlier patterns win.
ID_NAMES = [
    r"id|unique id|item id",
    r"(.* )?(code|key|schlüssel|kennziffer|ags\d*|ars|fips)",
    r"(.* )?id|series|geo|ref area|region|kreis|gebiet|country|county",
]
NAME_NAMES = [r"(.* )?(name|label|bezeichnung)"]


class Cells(NamedTuple):
    """What a layout finds: one entry for each value cell."""

    ids: pd.Categorical
    dates: pd.Categorical
    values: Ints  # codes in the grid
    rows: Ints
    names: dict[str, str]
    labels: dict[str, int]  # the other columns, which may tell rows apart
    layout: str


def plain(name: str) -> str:
    return re.sub(r"[\s_.-]+", " ", name).strip().casefold()


@dataclass(frozen=True)
class Table:
    numbers: Numbers
    header: list[str]
    rows: Ints

    @property
    def grid(self) -> Grid:
        return self.numbers.grid

    def codes(self, column: int) -> Ints:
        return self.grid.codes[self.rows, column]

    def column(self, column: int) -> pd.Categorical:
        local, codes = pd.factorize(self.codes(column))
        return pd.Categorical(self.grid.words[codes])[local]

    def distinct(self, column: int) -> int:
        return len(pd.unique(self.codes(column)))

    def title(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def titles(self, columns: list[int]) -> str:
        return listing(f"'{self.title(column)}'" for column in columns)

    def used(self, columns: range | list[int]) -> list[int]:
        """Without empty unnamed columns, and without the row numbers that pandas and R write."""

        def is_filler(column: int) -> bool:
            if not re.fullmatch(r"|unnamed: \d+", self.header[column].lower()):
                return False
            steps = np.diff(self.numbers.readings["."][self.codes(column)])
            counts = column == 0 and len(columns) > 1 and (steps == 1).all()
            return bool(counts or not self.grid.filled[self.rows, column].any())

        return [column for column in columns if not is_filler(column)]

    def without_overflow(self) -> Self:
        """A number beyond the last heading means that a delimiter has split a cell."""
        headed = [column for column, title in enumerate(self.header) if title]
        if headed and self.grid.delimiter:
            spilt = self.numbers.numeric[self.grid.codes[self.rows, headed[-1] + 1 :]].any(axis=1)
            if spilt.any():
                raise self.grid.error(
                    f"it has more cells than the header. Is there a '{self.grid.delimiter}' "
                    "inside a number or a name that is not in quotes?",
                    int(self.rows[spilt.argmax()]),
                )
        return self

    def find(self, name: str) -> int:
        titles = [self.title(column) for column in range(len(self.header))]
        for column, title in enumerate(titles):
            if plain(title) == plain(name):
                return column
        hint = suggestion(name, filter(None, self.header))
        raise self.grid.error(f"there is no column '{name}'. {hint}")

    def named(self, patterns: list[str], columns: list[int]) -> list[int]:
        """The columns whose names fit the first pattern that any of them fits."""
        for pattern in patterns:
            if found := [c for c in columns if re.fullmatch(pattern, plain(self.header[c]))]:
                return found
        return []

    def where(self, conditions: dict[str, str]) -> Self:
        """Keep rows whose cell equals the wanted text, or else is the only one to start with it."""
        table = self
        for name, wanted in conditions.items():
            cells = table.column(table.find(name))
            present, start = list(cells.categories), wanted.strip().casefold()
            matches = [text for text in present if text.casefold() == start]
            starts = [text for text in present if text.casefold().startswith(start)]
            if not matches and len(starts) != 1:
                choices = listing(f"'{text}'" for text in present)
                raise self.grid.error(f"'{wanted}' picks no single value of '{name}': {choices}.")
            table = replace(table, rows=table.rows[cells.isin(matches or starts)])
        return table

    def id_column(self, columns: list[int], known_ids: list[str]) -> int | None:
        """The column that matches most known ids, or else the one that is named like an id."""
        if known_ids:
            hits = {c: len(match_keys(self.column(c).categories, known_ids)) for c in columns}
            if any(hits.values()):
                return max(hits, key=hits.__getitem__)
        varying = [column for column in columns if self.distinct(column) > 1]
        named = self.named(ID_NAMES, varying) or self.named(
            ID_NAMES, columns if not varying else []
        )
        return max(named, key=self.distinct, default=None)

    def ids(self, column: int) -> pd.Categorical:
        ids = self.column(column)
        if "" in ids.categories:
            row = int(self.rows[(ids == "").argmax()])
            raise self.grid.error(f"the series' id in '{self.title(column)}' is empty.", row)
        return ids

    def names(self, id_column: int, columns: list[int]) -> dict[str, str]:
        """Readable names, from a column that is called so or that is text beside numeric ids."""
        others = [column for column in columns if column != id_column]
        candidates = self.named(NAME_NAMES, others)
        if not candidates and self.numbers.is_number_column(self.codes(id_column)):
            candidates = [
                column
                for column in others
                if self.distinct(column) == self.distinct(id_column)
                and not self.numbers.is_number_column(self.codes(column))
            ]
        if not candidates:
            return {}
        first = np.unique(self.codes(id_column), return_index=True)[1]
        ids, names = (self.grid.text(self.rows[first], c) for c in (id_column, candidates[0]))
        return {key: name for key, name in zip(ids, names, strict=True) if name}

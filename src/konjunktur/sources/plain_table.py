"""A plain table with one row of headings, such as that of the series."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from konjunktur.arrays import Ints
from konjunktur.errors import suggestion
from konjunktur.sources.reader.grid import Grid, plain


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: list[str]
    rows: Ints

    def codes(self, column: int) -> Ints:
        return self.grid.codes[self.rows, column]

    def column(self, column: int) -> pd.Categorical:
        local, codes = pd.factorize(self.codes(column))
        return pd.Categorical(self.grid.words[codes])[local]

    def title(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def used(self, columns: range | list[int]) -> list[int]:
        """Without empty unnamed columns, and without the row numbers that pandas and R write."""

        def is_filler(column: int) -> bool:
            if not re.fullmatch(r"|unnamed: \d+", self.header[column].lower()):
                return False
            steps = np.diff(self.grid.numbers.readings["."][self.codes(column)])
            counts = column == 0 and len(columns) > 1 and (steps == 1).all()
            return bool(counts or not self.grid.filled[self.rows, column].any())

        return [column for column in columns if not is_filler(column)]

    def find(self, name: str) -> int:
        titles = [self.title(column) for column in range(len(self.header))]
        for column, title in enumerate(titles):
            if plain(title) == plain(name):
                return column
        hint = suggestion(name, filter(None, self.header))
        raise self.grid.error(f"there is no column '{name}'. {hint}")

    def ids(self, column: int) -> pd.Categorical:
        ids = self.column(column)
        if "" in ids.categories:
            row = int(self.rows[(ids == "").argmax()])
            raise self.grid.error(f"the series' id in '{self.title(column)}' is empty.", row)
        return ids

"""Find the dates that run down a grid, and with them the table's first and last row."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Ints
from konjunktur.sources.reader.dates import (
    from_excel_serial,
    is_mistyped,
    is_year,
    month_of_year,
    quarter_of_year,
    read_date,
)
from konjunktur.sources.reader.frequency import too_coarse
from konjunktur.sources.reader.numbers import Numbers
from konjunktur.sources.reader.table import Table, plain
from konjunktur.study.inputs import Source

DATE_NAME = (
    r"(.* )?(date|datum)|ds|month|monat|quarter|quartal|time|time period|period|zeit|timestamp"
)
MONTH_NAME = r"month|monat|period|mm?"
QUARTER_NAME = r"quarter|quartal|qtr|q"
SAMPLE_ROWS = 400
# The share of a column that must look like dates, years or months.
MOSTLY = 0.4
LEADING_COLUMNS = 40


def from_parts(year: str, month: str, *day: str) -> str:
    return "-".join([year, str(month_of_year(month) or month), *day])


def from_year_and_quarter(year: str, quarter: str) -> str:
    return f"{year}-Q{quarter_of_year(quarter) or quarter}"


@dataclass(frozen=True)
class DateColumn:
    numbers: Numbers
    columns: tuple[int, ...]  # one, or the year's, the month's and maybe the day's
    dates: pd.Categorical  # for each row of the grid

    @classmethod
    def find(cls, numbers: Numbers, source: Source) -> Self:
        grid = numbers.grid
        everything = range(grid.codes.shape[1])
        columns = sorted({*everything[:LEADING_COLUMNS], *everything[-3:]})
        rows = np.flatnonzero(grid.filled.sum(axis=1) > 1)
        sample = rows[:: max(1, len(rows) // SAMPLE_ROWS) | 1]

        def share(column: int, test: Callable[[str], object]) -> float:
            return sum(bool(test(text)) for text in grid.text(sample, column)) / max(len(sample), 1)

        def headed(column: int, pattern: str) -> bool:
            return any(re.fullmatch(pattern, plain(text)) for text in grid.text(rows[:60], column))

        def variety(column: int) -> int:
            return len(set(grid.text(sample, column)))

        heading = re.escape(plain(source.date_column)) if source.date_column else DATE_NAME
        named = [column for column in everything if headed(column, heading)]
        if source.date_column and not named:
            raise grid.error(f"there is no column '{source.date_column}'.")
        dated = [c for c in named if share(c, lambda t: read_date(from_excel_serial(t))) > MOSTLY]
        if not dated and not source.date_column:
            dated = [c for c in columns if share(c, read_date) > MOSTLY and variety(c) > 3]
        if dated:
            column = max(dated, key=variety)
            serials = share(column, read_date) <= MOSTLY
            return cls.of(numbers, (column,), from_excel_serial if serials else str)

        years = [column for column in columns if share(column, is_year) > MOSTLY]
        years.sort(key=lambda column: not headed(column, "year|jahr"))
        months = [
            column
            for column in columns
            if share(column, month_of_year) > MOSTLY
            and (headed(column, MONTH_NAME) or share(column, str.isalpha) > MOSTLY)
        ]
        days = [column for column in columns if headed(column, "day|tag")]
        if years and months:
            return cls.of(numbers, (years[0], months[0], *days[:1]), from_parts)
        quarters = [
            column
            for column in columns
            if share(column, quarter_of_year) > MOSTLY
            and (headed(column, QUARTER_NAME) or share(column, str.isdecimal) < MOSTLY)
        ]
        if years and quarters:
            return cls.of(numbers, (years[0], quarters[0]), from_year_and_quarter)
        if years:
            raise grid.error(too_coarse("annual"))
        raise grid.error(
            "no row or column of months or quarters was found. They may look like 2021-05, "
            "01.05.2021, 2021M05, May 2021 or 2021-Q2."
        )

    @classmethod
    def of(cls, numbers: Numbers, columns: tuple[int, ...], to_text: Callable[..., str]) -> Self:
        codes = numbers.grid.codes[:, columns]
        local = pd.DataFrame(codes).groupby(list(range(len(columns)))).ngroup().to_numpy()
        first_rows = np.unique(local, return_index=True)[1]
        texts = [to_text(*cells) for cells in numbers.grid.words[codes[first_rows]]]
        return cls(numbers, columns, pd.Categorical(texts)[local])

    def table(self) -> Table:
        grid = self.numbers.grid
        valid = np.array([bool(read_date(text)) for text in self.dates.categories])
        rows = np.flatnonzero(valid[self.dates.codes] & self.among_numbers())
        if not len(rows):
            raise grid.error("no row holds both a month and a value.")
        header_row = self.header_row(rows)
        self.refuse_mistyped_dates(~valid[self.dates.codes], rows, header_row)
        header = [""] * grid.codes.shape[1]
        if header_row is not None:
            header = list(grid.text(header_row, slice(None)))
        return Table(self.numbers, header, rows).without_overflow()

    def among_numbers(self) -> Bools:
        """From the first row with a number to the last, and any as full as those: which leaves
        out "As of; 01.06.2021" above or below, but not a mistyped first value."""
        has_number, filled = self.has_number, self.numbers.grid.filled.sum(axis=1)
        inside = np.maximum.accumulate(has_number) & np.maximum.accumulate(has_number[::-1])[::-1]
        return inside | (filled >= np.median(filled[inside])) if inside.any() else inside

    @cached_property
    def has_number(self) -> Bools:
        grid = self.numbers.grid
        nearly = grid.texts.str.fullmatch(r"[+-]?\d+[.,]?\d*\D{1,3}").to_numpy()
        return (self.numbers.numeric | nearly)[np.delete(grid.codes, self.columns, axis=1)].any(
            axis=1
        )

    def header_row(self, rows: Ints) -> int | None:
        """Of the rows above the data, the last with the most different cells."""
        grid = self.numbers.grid
        used = np.flatnonzero(grid.filled[rows[:1000]].any(axis=0))
        above = [
            row
            for row in range(max(rows[0] - 2000, 0), rows[0])
            if not (self.has_number[row] and is_mistyped(self.dates[row]))
        ]
        variety = {row: len(set(grid.text(row, used)) - {""}) for row in reversed(above)}
        best = max(variety, key=variety.__getitem__, default=None)
        return best if best is not None and 2 * variety[best] >= len(used) else None

    def refuse_mistyped_dates(self, undated: Bools, rows: Ints, header_row: int | None) -> None:
        """A row with values but no date is an error, unless it is a note above or below."""
        grid = self.numbers.grid
        suspects = np.flatnonzero(undated & self.has_number)
        for row in suspects[suspects > (-1 if header_row is None else header_row)]:
            text = " ".join(grid.text(row, list(self.columns)))
            inside = rows[0] < row < rows[-1]
            if header_row is not None and (grid.codes[row] == grid.codes[header_row]).all():
                continue
            if inside or is_mistyped(text):
                raise grid.error(f"'{text}' is no month. Correct it, or delete the row.", int(row))

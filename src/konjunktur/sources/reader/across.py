"""The layout with one row a series and one column a month."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.sources.reader.dates import is_mistyped, is_year, month_of_year, read_date
from konjunktur.sources.reader.grid import Grid
from konjunktur.sources.reader.numbers import Numbers
from konjunktur.sources.reader.table import Cells, Table
from konjunktur.study.inputs import Source

HEADER_ROWS = 60


class DateRow(NamedTuple):
    row: int
    dates: dict[int, str]


def date_row(grid: Grid) -> DateRow | None:
    """The first row that is mostly dates, or month names under a row of years."""
    above: list[str] = []
    for row in np.flatnonzero(grid.filled.any(axis=1))[:HEADER_ROWS]:
        texts = list(grid.text(row, slice(None)))
        dates = {column: text for column, text in enumerate(texts) if read_date(text)}
        if not dates and any(map(is_year, above)):
            years = pd.Series([text or None for text in above]).ffill().fillna("")
            dates = {
                column: f"{year}-{month_of_year(text)}"
                for column, (year, text) in enumerate(zip(years, texts, strict=True))
                if is_year(year) and month_of_year(text) and not text.isdecimal()
            }
        if not dates:  # Years are kept as dates so that the frequency can be named.
            years_only = [column for column, text in enumerate(texts) if is_year(text)]
            if set(np.diff([int(texts[column]) for column in years_only])) in ({1}, {-1}):
                dates = {column: f"{texts[column]}-12" for column in years_only}
                dates = dates if len(dates) > 3 and not has_month_names(grid, row + 1) else {}
        if 2 * len(dates) > grid.filled[row].sum() and is_a_run(dates):
            return DateRow(int(row), dates)
        above = texts
    return None


def is_a_run(dates: dict[int, str]) -> bool:
    """Numbers that only look like months, such as 200105, lie years apart."""
    readings = filter(None, map(read_date, set(dates.values())))
    years = sorted(day.year for reading in readings if (day := reading[0] or reading[1]))
    return len(years) >= 3 and bool(np.median(np.diff(years)) <= 1)


def has_month_names(grid: Grid, row: int) -> bool:
    texts = grid.text(slice(row, row + 1), slice(None)).ravel()
    return any(month_of_year(text) and text.isalpha() for text in texts)


def series_rows(numbers: Numbers, found: DateRow) -> Table:
    """The rows below the dates that hold values, less repeated headers and footnotes."""
    grid, columns = numbers.grid, list(found.dates)
    header = list(grid.text(found.row, slice(None)))
    for column in range(max(columns[0] - 1, 1), len(header)):
        near_miss = column <= columns[-1] + 1 and is_mistyped(header[column])
        if column not in found.dates and near_miss:
            raise grid.error(f"the heading '{header[column]}' is no month.", found.row)
    rows = np.arange(found.row + 1, len(grid.codes))
    codes, filled = grid.codes[rows][:, columns], grid.filled[rows][:, columns]
    counting = (np.diff(numbers.readings["."][codes]) == 1).all(axis=1)
    column_numbers = counting & (rows == found.row + 1) & ~grid.filled[rows, 0]
    repeated = (codes == grid.codes[found.row, columns]).all(axis=1)
    # A footnote's commas can spill its words into the first few months.
    substantial = filled[:, min(3, len(columns) - 1) :].any(axis=1)
    before_end = np.maximum.accumulate(substantial[::-1])[::-1]
    units = ~grid.filled[rows, 0] & ~numbers.numeric[codes].any(axis=1) & (rows == found.row + 1)
    kept = filled.any(axis=1) & before_end & ~(repeated | column_numbers | units)
    return Table(numbers, header, rows[kept]).without_overflow()


def months_across(numbers: Numbers, found: DateRow, source: Source, known_ids: list[str]) -> Cells:
    table = series_rows(numbers, found).where(source.where)
    grid, columns = table.grid, list(found.dates)
    if not len(table.rows):
        raise grid.error("there are no values below the months.", found.row)
    labels = table.used(
        [column for column in range(len(table.header)) if column not in found.dates]
    )
    labels = [column for column in labels if grid.filled[table.rows, column].any()]
    if source.id_column:
        key: int | None = table.find(source.id_column)
    else:
        key = table.id_column(labels, known_ids)
        leading = [column for column in labels if column < columns[0]] or labels
        key = max(leading, key=table.distinct, default=None) if key is None else key
    if key is None and len(table.rows) > 1:
        raise grid.error("no column beside the months holds the series' ids.", found.row)
    ids = pd.Categorical(["series"]) if key is None else table.ids(key)
    at_row, at_column = np.indices((len(table.rows), len(columns))).reshape(2, -1)
    return Cells(
        ids[at_row],
        pd.Categorical(list(found.dates.values()))[at_column],
        grid.codes[table.rows][:, columns].ravel(),
        table.rows[at_row],
        {} if key is None else table.names(key, labels),
        {table.title(column): column for column in labels if column != key},
        "months across" + ("" if key is None else f", ids in '{table.title(key)}'"),
    )

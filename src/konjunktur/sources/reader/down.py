"""The layouts with dates down a column: long, or one column a series."""

import re

import numpy as np
import pandas as pd

from konjunktur.arrays import Ints
from konjunktur.sources.reader.date_column import DateColumn
from konjunktur.sources.reader.numbers import Numbers
from konjunktur.sources.reader.table import Cells, Table
from konjunktur.study.inputs import Source

VALUE_NAMES = [r"value|y|obs value|wert|target"]
NO_SERIES = [
    r"(obs )?(flag|status)s?|conf status|notes?|comments?|footnotes?|year|jahr|month|monat"
    r"|quarter|quartal"
]


def months_down(numbers: Numbers, source: Source, known_ids: list[str]) -> Cells:
    dated = DateColumn.find(numbers, source)
    table = dated.table().where(source.where)
    dates = dated.dates[table.rows]
    others = table.used([c for c in range(len(table.header)) if c not in dated.columns])
    others = [c for c in others if c not in table.named(NO_SERIES, others)]
    numeric = [column for column in others if numbers.is_number_column(table.codes(column))]
    values = [table.find(source.value_column)] if source.value_column else []
    values = values or table.named(VALUE_NAMES, others)[:1]
    candidates = [column for column in others if column not in values]
    key = id_column(table, dates, candidates, numeric, source, known_ids)

    if key is None:
        columns = values if source.value_column or len(numeric) <= 1 else []
        return one_column_a_series(table, dates, columns or numeric, others)
    values = values or [
        column for column in numeric if column != key and numbers.numeric[table.codes(column)].any()
    ]
    if len(values) > 1:  # A code or a weight stays the same within a series.
        values = [c for c in values if pairs(table, key, c) > table.distinct(key)] or values
    if len(values) != 1:
        choice = f"Choose among {table.titles(values)}" if values else "Name it"
        raise table.grid.error(
            f"it is not clear which column holds the values. {choice} with --value-column "
            "('value_column' in a study)."
        )
    labels = [column for column in others if column not in (key, *values)]
    return Cells(
        table.ids(key),
        dates,
        table.codes(values[0]),
        table.rows,
        table.names(key, labels),
        {table.title(column): column for column in labels},
        f"long, ids in '{table.title(key)}', values in '{table.title(values[0])}'",
    )


def pairs(table: Table, column: int, other: int | Ints) -> int:
    """How many distinct pairs two columns form."""
    codes = table.codes(other) if isinstance(other, int) else other
    return len(pd.unique(table.codes(column).astype(np.int64) << 32 | codes))


def id_column(
    table: Table,
    dates: pd.Categorical,
    candidates: list[int],
    numeric: list[int],
    source: Source,
    known_ids: list[str],
) -> int | None:
    """The column of ids, where the layout is long."""
    if source.id_column:
        return table.find(source.id_column)
    months = len(pd.unique(dates.codes))
    key_like = table.grid.texts.str.fullmatch(r"\d+").to_numpy() | ~table.numbers.numeric
    labels = [
        column
        for column in candidates
        if column not in numeric
        or (key_like[table.codes(column)].all() and table.distinct(column) <= len(table.rows) / 2)
    ]
    telling = [column for column in labels if pairs(table, column, dates.codes) > months]
    if not telling:  # Where no date repeats, a column of varying numbers is a series.
        labels = [c for c in labels if c not in numeric or table.distinct(c) == 1]
    if (named := table.id_column(labels, known_ids if telling else [])) is not None:
        return named
    if len(table.rows) < 1.2 * months:
        return None
    return max(telling, key=lambda c: pairs(table, c, dates.codes), default=None)


def one_column_a_series(
    table: Table, dates: pd.Categorical, columns: list[int], others: list[int]
) -> Cells:
    if not columns:
        raise table.grid.error("no column beside the dates holds numbers.")
    titles = [re.sub(r"\s+", " ", table.title(column)) for column in columns]
    at_row, at_column = np.indices((len(table.rows), len(columns))).reshape(2, -1)
    labels = [column for column in others if column not in columns]
    unread = [c for c in labels if not table.numbers.is_number_column(table.codes(c))]
    return Cells(
        pd.Categorical(titles)[at_column],
        dates[at_row],
        table.grid.codes[table.rows][:, columns].ravel(),
        table.rows[at_row],
        {},
        {table.title(column): column for column in labels},
        "months down" + (f", without the text in {table.titles(unread)}" if unread else ""),
    )

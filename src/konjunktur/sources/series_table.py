"""Read the table that describes the series: id, name, weight, parents and features."""

import re
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from konjunktur.errors import UserError, listing, suggestion
from konjunktur.hierarchy import TOTAL
from konjunktur.sources.keys import match_keys, spellings
from konjunktur.sources.plain_table import Table
from konjunktur.sources.reader.formats import grids
from konjunktur.sources.reader.grid import plain
from konjunktur.sources.reader.numbers import BadNumber

ID_NAMES = {"id", "unique id"}
FIXED_NAMES = {"name": "name", "weight": "weight", "weights": "weight", "gewicht": "weight"}
# For a rate of unemployment, the weight is the labour force. A year or a unit may follow.
LABOUR_FORCE = (
    r"((total|civilian|zivile) )?(labou?r ?force|work ?force|lf|(economically )?active population"
    r"|population active|erwerbspersonen|bezugsgr(ö|oe|o)sse|weight(ing|s)?|gewicht(ung)?|wt|wgt)"
    r"( \(?(\d{4}.*|total|level|size|persons|personen|(in )?(thousands?|tausend|1,? ?000))\)?)?"
)
PARENT_NAME = r"(parent|level|group|land|state|region|sector|cluster|country|ags)( ?\d| id| code)?"


class SeriesTable(NamedTuple):
    table: pd.DataFrame
    parents: list[str]  # from the bottom up

    def with_weights(self, name: str) -> tuple[Self, str | None]:
        """With its labour force as `weight` unless it has that column, and which column it was."""
        if "weight" in self.table:
            return self, "weight"
        columns = [c for c in self.table if re.fullmatch(LABOUR_FORCE, plain(c))]
        if len(columns) > 1:
            raise UserError(
                f"{name}: {listing(columns)} could each be the weight. Call one of them 'weight'."
            )
        if not columns:
            return self, None
        return self._replace(table=self.table.rename(columns={columns[0]: "weight"})), columns[0]


def read_series_table(
    name: str, content: bytes, parents: list[str] | None, decimal: str | None = None
) -> SeriesTable:
    """Without `parents`, they are the columns of labels that nest in one another."""
    table, key = headed_table(name, content)
    wanted = None if parents is None else [table.find(parent) for parent in parents]
    columns = {"id": pd.Series(np.asarray(table.ids(key)), dtype="str")}
    for column in table.used(range(len(table.header))):
        title = FIXED_NAMES.get(plain(table.title(column)), table.title(column))
        if column in (wanted or []) and (column == key or title in FIXED_NAMES):
            raise table.grid.error(f"'{title}' describes a series and cannot be a parent.")
        is_label = title == "name" or column in (wanted or []) or looks_like_parent(table, column)
        if column == key:
            continue
        if title in columns:
            raise table.grid.error(f"two columns are called '{title}'.")
        if re.fullmatch(LABOUR_FORCE, plain(title)) or (
            not is_label and table.grid.numbers.are_values(table.codes(column))
        ):
            columns[title] = number_column(table, column, columns["id"], decimal)
        else:
            labels = pd.Series(np.asarray(table.column(column)), dtype="str")
            columns[title] = labels if title == "name" else labels.map(spellings(labels))
    frame = pd.DataFrame(columns).drop_duplicates().reset_index(drop=True)
    if (twice := frame["id"][frame["id"].duplicated()]).size:
        raise UserError(f"{name}: these ids have two different rows: {listing(twice)}.")
    chosen = nested_labels(frame) if wanted is None else [table.title(c) for c in wanted]
    if TOTAL in chosen:
        raise UserError(f"{name}: '{TOTAL}' names the top level. Rename that column.")
    return SeriesTable(frame, sorted(chosen, key=lambda parent: -frame[parent].nunique()))


def from_labels(name: str, labels: pd.DataFrame, ids: pd.Index, parents: list[str]) -> SeriesTable:
    """The parents among the labels of the data's own file."""
    titles, frame = {plain(title): title for title in labels}, pd.DataFrame({"id": ids})
    rows = ids.map(match_keys(ids, labels.index))
    for parent in parents:
        if (title := titles.get(plain(parent))) is None:
            raise UserError(
                f"{name}: '{parent}' is no column that stays the same within each series. "
                f"{suggestion(parent, labels)} "
                "Or give a table of series: --series ('series' in a study)."
            )
        if title in (*FIXED_NAMES.values(), "id", TOTAL):
            raise UserError(f"{name}: a column called '{title}' cannot be a parent.")
        texts = labels[title].reindex(rows).fillna("").reset_index(drop=True)
        frame[title] = texts.map(spellings(texts))
    return SeriesTable(
        frame, sorted(frame.columns[1:], key=lambda parent: -frame[parent].nunique())
    )


def headed_table(name: str, content: bytes) -> tuple[Table, int]:
    """The table, and its column of ids."""
    for grid in grids(name, content).values():
        for row in range(min(len(grid.codes), 60)):
            header = list(grid.text(row, slice(None)))
            if ID_NAMES & set(map(plain, header)):
                # Words alone on a line of a wider table are a footnote.
                cells = grid.filled[row + 1 :].sum(axis=1)
                one_word = grid.texts.str.fullmatch(r"\S+").to_numpy()[grid.codes[row + 1 :, 0]]
                rows = (
                    row + 1 + np.flatnonzero(one_word | (cells >= min(2, grid.filled[row].sum())))
                )
                numbers = grid.numbers
                key = next(c for c, title in enumerate(header) if plain(title) in ID_NAMES)
                # A line with neither an id nor a number gives the units.
                rows = rows[grid.filled[rows, key] | numbers.numeric[grid.codes[rows]].any(axis=1)]
                return Table(grid, header, rows), key
    raise UserError(f"{name}: the table of series needs a column 'id'.")


def looks_like_parent(table: Table, column: int) -> bool:
    """Numbers are labels where the column's name or a leading zero says so."""
    zeros = table.column(column).categories.str.fullmatch(r"0\d+").any()
    return bool(zeros or re.fullmatch(PARENT_NAME, plain(table.header[column])))


def number_column(table: Table, column: int, ids: pd.Series, decimal: str | None) -> np.ndarray:
    try:
        return table.grid.numbers.parse(table.codes(column), decimal)
    except BadNumber as bad:
        problem = f"'{table.title(column)}' of series '{ids[bad.position]}': {bad}"
        raise table.grid.error(problem, int(table.rows[bad.position])) from None


def nested_labels(frame: pd.DataFrame) -> list[str]:
    def nest(first: str, second: str) -> bool:
        counts = frame[first].nunique(), frame[second].nunique()
        pairs = len(frame[[first, second]].drop_duplicates())
        return min(counts) < max(counts) == pairs

    labels = frame.drop(columns=["id", "name"], errors="ignore").select_dtypes(exclude="number")
    named = [column for column in labels if re.fullmatch(PARENT_NAME, plain(column))]
    # A few blanks in a grouping are refused later. Many make it a column of remarks.
    nearly_full = [c for c in labels if (frame[c] == "").sum() <= max(1, len(frame) / 10)]
    grouping = [
        c for c in nearly_full if 1 < frame[c][frame[c] != ""].nunique() < (frame[c] != "").sum()
    ]
    chosen: list[str] = []
    for column in dict.fromkeys(named + grouping):
        if not column.endswith("_name") and all(nest(column, other) for other in chosen):
            chosen.append(column)
    return chosen

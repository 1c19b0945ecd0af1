"""A table's labels, with those that are written once carried on to what they govern."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Ints
from konjunktur.sources.reader.cells import COLUMNS, ROWS, Label
from konjunktur.sources.reader.dates import grain_of
from konjunktur.sources.reader.grid import Grid

# Eurostat's first column: "s_adj,sex,geo\time".
PACKED = r"([^,\\]+(?:,[^,\\]+)+)\\.*"


class Frame(NamedTuple):
    """Where a table lies in its grid."""

    grid: Grid
    rows: Ints
    columns: Ints
    headings: Ints  # the rows that label the columns
    beside: Ints  # the columns that label the rows
    header: int | None  # the row that names those
    first_dated: int  # the columns that the dates stand in
    last_dated: int

    def refuse_overflow(self) -> None:
        """A number beyond the last heading means that a delimiter has split a cell."""
        grid = self.grid
        if self.header is not None and grid.delimiter:
            last = np.flatnonzero(grid.codes[[self.header, *self.headings]].any(axis=0)).max()
            last = max(last, self.last_dated)
            if (spilt := grid.numbers.numeric[grid.codes[self.rows, last + 1 :]].any(axis=1)).any():
                raise grid.error(
                    f"it has more cells than the header. Is there a '{grid.delimiter}' "
                    "inside a number or a name that is not in quotes?",
                    int(self.rows[spilt.argmax()]),
                )

    def titles(self, column: int) -> tuple[str, ...]:
        rows = [] if self.header is None else [self.header, *self.headings[::-1]]
        texts = [text for text in self.grid.text(rows, column) if text]
        return (*dict.fromkeys(texts), f"column {column + 1}")


def made(titles: tuple[str, ...], axis: int, texts: Sequence[str]) -> Label:
    codes, words = pd.factorize(np.array(["", *texts], dtype=object))
    return Label(titles, axis, codes[1:], words)


def carried(codes: Ints, stops: Bools = False) -> Ints:
    """Each blank takes the cell before it, but not across a stop."""
    starts = np.where((codes > 0) | stops, np.arange(len(codes)), 0)
    return codes[np.maximum.accumulate(starts)]


def is_written_once(codes: Ints) -> bool:
    """A label that is repeated from row to row has lost the cells that are blank."""
    return bool(codes[0] and not codes.all() and not (codes[1:] == codes[:-1])[codes[1:] > 0].any())


def of_rows(frame: Frame) -> Iterator[Label]:
    grid = frame.grid
    yield from sections(frame)
    for column in frame.beside.tolist():
        codes, titles = grid.codes[frame.rows, column], frame.titles(column)
        if packed := re.fullmatch(PACKED, titles[0]):
            names = packed[1].split(",")
            parts = pd.Series(grid.words[codes]).str.split(",", n=len(names) - 1, expand=True)
            for name, part in zip(names, parts.fillna("").to_numpy().T, strict=False):
                yield made((name,), ROWS, part)
        elif (
            column < frame.first_dated
            and is_written_once(codes)
            and not grid.numbers.are_measures(codes)
        ):
            yield Label(titles, ROWS, carried(codes), grid.words, is_heading=True)
        else:
            yield Label(titles, ROWS, codes, grid.words, column)


def sections(frame: Frame) -> Iterator[Label]:
    """Rows of words alone, each of which heads the rows below it."""
    grid, is_other = frame.grid, np.zeros(len(frame.grid.codes), dtype=bool)
    is_other[max(frame.rows[0] - 3, 0) : frame.rows[-1]] = True
    is_other[frame.rows] = is_other[frame.header or 0] = False
    if not len(rows := np.flatnonzero(is_other)):
        return
    cells = grid.codes[rows]
    is_alone = (np.count_nonzero(cells, axis=1) > 0) & (np.count_nonzero(cells, axis=1) <= 2)
    is_alone &= ~grid.numbers.numeric[cells[:, frame.columns]].any(axis=1)
    heads = np.zeros(len(grid.codes), dtype=int)
    for row, row_cells in zip(rows[is_alone], cells[is_alone], strict=True):
        first = row_cells[row_cells > 0][0]
        heads[row] = first * (not grain_of(grid.words[first]))
    if len(np.unique(codes := carried(heads)[frame.rows])) > 1:
        column = int(np.argmax(grid.codes[np.flatnonzero(heads)[-1]] > 0))
        named = frame.titles(column)[0].split("/")[0].strip()
        is_free = column not in [*frame.beside, *frame.columns] and named != f"column {column + 1}"
        yield Label(
            (named, "section") if is_free else ("section",),
            ROWS,
            codes,
            grid.words,
            is_heading=True,
        )


def of_columns(frame: Frame, is_down: bool) -> Iterator[Label]:
    """A heading reaches to the right over those below it, or over the dates, until the next one
    in its own row or in a row above."""
    grid, first = frame.grid, frame.columns[0] if len(frame.columns) else 0
    if is_down:  # The headings of the labels reach no value.
        first = first + np.argmax(grid.numbers.are_values(grid.codes[frame.rows[:1000], first:]))
    lines = grid.codes[frame.headings]
    stops, above = np.arange(lines.shape[1]) <= first, ""
    for number, (row, line) in enumerate(zip(frame.headings.tolist(), lines, strict=True)):
        is_over_more = lines[number + 1 :].any(axis=0) | (not is_down)
        codes = np.where(is_over_more, carried(line, stops), line)[frame.columns]
        varies = len(set(codes) - {0}) > 1
        stops = stops | (line > 0)
        before = (
            line[frame.first_dated : frame.first_dated + 1]
            if is_down
            else line[: frame.first_dated * (row != frame.header)]
        )
        titles = filter(
            None, [*grid.words[before[before > 0][-1:]], above * varies, f"row {row + 1}"]
        )
        yield Label(tuple(titles), COLUMNS, codes, grid.words, is_heading=True)
        # A heading that is the same throughout says what those below it are.
        above = "" if varies else grid.words[codes.max(initial=0)]

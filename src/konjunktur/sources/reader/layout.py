"""From a grid and its timeline to the table: where its values are, and what labels them."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Ints
from konjunktur.errors import listing
from konjunktur.sources.reader import labels
from konjunktur.sources.reader.cells import COLUMNS, Cells
from konjunktur.sources.reader.dates import (
    SUMMARY,
    grain_of,
    is_mistyped,
    read_date,
    split_dated,
    year_of,
)
from konjunktur.sources.reader.grid import Grid
from konjunktur.sources.reader.labels import Frame
from konjunktur.sources.reader.timeline import LEADING, Timeline

# A footnote's commas can spill its words into so many columns.
SPILL = 3
REMARK = r"(?i):|©|source|quelle|note"
WITHOUT_YEAR = r"\d\d|Q\d"
# Dates that leave this share of the places between them blank are each written once for several.
SPARSE = 0.45


@dataclass(frozen=True)
class Layout:
    grid: Grid
    timeline: Timeline

    @property
    def codes(self) -> Ints:
        """With the periods running down."""
        return self.grid.codes if self.timeline.is_down else self.grid.codes.T

    @cached_property
    def has_number(self) -> Bools:
        """By place. A mistyped number counts."""
        first = 0 if self.timeline.is_down else self.timeline.line
        lines = np.setdiff1d(np.arange(first, self.codes.shape[1]), self.timeline.lines)
        return self.grid.numbers.nearly_numeric[self.codes[:, lines]].any(axis=1)

    @cached_property
    def dates(self) -> pd.Categorical:
        dates = self.timeline.dates(self.grid, self.codes)
        gaps = np.diff(dated := np.flatnonzero(are_periods(dates)))
        if not len(gaps) or np.mean(dates[dated[0] : dated[-1]] == "") < SPARSE:
            return dates
        carried = pd.Series(dates).where(dates != "").ffill(limit=int(gaps.max())).fillna("")
        return carried.where(self.has_number, dates).array

    @cached_property
    def dated(self) -> Ints:
        """The places with a period. Down a column that leaves out "As of; 01.06.2021" above or
        below the numbers, unless it is as full as the rest."""
        is_dated = are_periods(self.dates)
        inside = between(self.has_number & is_dated)
        if not inside.any():
            raise self.grid.error("no row holds both a month and a value.")
        if self.timeline.is_down:
            filled = np.count_nonzero(self.codes, axis=1)
            is_dated &= inside | (filled >= np.median(filled[inside]))
        elif not self.has_number[first := is_dated.argmax()] and year_of(self.dates[first]):
            is_dated[first] = False  # The year heads the ids.
        return np.flatnonzero(is_dated)

    def undated(self, header: int | None) -> list[str]:
        """The labels of the places with numbers but no period. A slip is refused."""
        time, texts = self.timeline, []
        (first, last), suspects = self.dated[[0, -1]], self.has_number.copy()
        suspects[self.dated] = False
        for place in np.flatnonzero(suspects).tolist():
            cell, inside = self.grid.words[self.codes[place, time.line]], first < place < last
            text = self.dates[place] if time.years is not None else cell
            is_slip = is_mistyped(text) or is_mistyped(cell)
            if time.is_down:
                if header is not None and (
                    place <= header or (self.codes[place] == self.codes[header]).all()
                ):
                    continue
                if is_slip or (inside and not SUMMARY.search(text)):
                    raise self.grid.error(
                        f"'{text}' is no month. If that is a slip, mend it.", place
                    )
            elif max(first - 1, 1) <= place <= last + 1 and is_slip:
                raise self.grid.error(f"the heading '{text}' is no month.", time.line)
            if time.is_down and place > first:
                texts.append(f"'{text}'" if text else f"row {self.grid.first_row + place + 1}")
            elif text and inside:
                texts.append(f"'{text}'")
        return list(dict.fromkeys(texts))

    def refuse_unsure_years(self) -> None:
        """A year that is written once must stand with its first month, and hold up to December."""
        time, dates = self.timeline, pd.Series(self.dates[self.dated]).drop_duplicates()
        cells = self.grid.words[self.codes[self.dated[dates.index], time.line]]
        if time.crossing_years is None and len(lacking := cells[dates.str.fullmatch(WITHOUT_YEAR)]):
            raise self.grid.error(f"no year stands with '{lacking[0]}' or before it.")
        pairs = pairwise(zip(dates, cells, strict=True))
        for (before, _), (date, cell) in pairs:
            if (
                before.endswith("12")
                and date == before[:-2] + "01"
                and not read_date(cell)
                and self.is_carried
            ):
                raise self.grid.error(
                    f"'{cell}' follows December under the same year, as in a fiscal year. Give "
                    "each month its calendar year."
                )

    @property
    def is_carried(self) -> bool:
        """Whether some months have no year of their own."""
        return self.timeline.years is None or not self.codes[self.dated, self.timeline.years].all()

    def main_header(self) -> int | None:
        """Of the rows above the dates, the last with the most different cells."""
        grid, dates, first = self.grid, self.dates, self.dated[0]
        used = np.flatnonzero(grid.codes[self.dated[:1000]].any(axis=0))
        above = [
            row
            for row in range(max(first - LEADING, 0), first)
            if not (self.has_number[row] and is_mistyped(dates[row]))
        ]
        variety = {
            row: np.count_nonzero(np.unique(grid.codes[row, used])) for row in reversed(above)
        }
        is_headed = 2 * grid.codes[above][:, used].any(axis=0).sum() >= len(used)
        return max(variety, key=variety.__getitem__) if is_headed else None

    def table_down(self) -> Frame:
        grid, rows, header = self.grid, self.dated, self.main_header()
        others = np.setdiff1d(np.arange(grid.codes.shape[1]), self.timeline.lines)
        above = np.arange(max(rows[0] - LEADING, 0), rows[0] if header is not None else 0)
        headed = grid.codes[above[above == header]][:, others].any(axis=0)
        others = others[headed | grid.codes[rows][:, others].any(axis=0)]
        headings = above[
            grid.codes[above][:, others].any(axis=1) & (above != self.timeline.crossing_years)
        ]
        return Frame(
            grid,
            rows,
            others,
            headings,
            others,
            header,
            self.timeline.line,
            max(self.timeline.lines),
        )

    def table_across(self) -> Frame:
        grid, time, columns = self.grid, self.timeline, self.dated
        rows = np.arange(time.line + 1, len(grid.codes))
        body, numbers = grid.codes[np.ix_(rows, columns)], grid.numbers
        begins_as_number = grid.texts.str.match(r"[+-]?\d").to_numpy()
        kept = body.any(axis=1) & (
            numbers.are_values(body.T)
            | (2 * begins_as_number[body].sum(axis=1) > np.count_nonzero(body, axis=1))
        )
        # Below the last full row, a footnote's commas may spill a number into the first months.
        is_below = ~np.maximum.accumulate((kept & body[:, SPILL:].any(axis=1))[::-1])[::-1]
        has_words = ~(numbers.nearly_numeric | numbers.missing)[body].all(axis=1)
        is_apart = np.maximum.accumulate(is_below & ~body.any(axis=1))
        is_remark = np.array(
            [bool(re.search(REMARK, text)) for text in grid.text(rows[is_below], 0)], dtype=bool
        )
        kept[is_below] &= ~(has_words[is_below] | is_apart[is_below] | is_remark) | (
            len(columns) <= 2 * SPILL
        )
        if len(rows) and not grid.codes[rows[0], 0]:  # A row that numbers the columns.
            kept[0] &= not (np.diff(numbers.readings["."][body[0]]) == 1).all()
        if not kept.any():
            raise grid.error("there are no values below the months.", time.line)
        rows = rows[kept]
        above = np.setdiff1d(np.arange(max(time.line - LEADING, 0), rows[0]), time.lines)
        headings = above[grid.codes[above][:, columns].any(axis=1)]
        beside = np.setdiff1d(np.flatnonzero(grid.codes[rows].any(axis=0)), columns)
        beside = beside[beside != time.crossing_years]
        # A row below the dates may name the columns beside them, as in a pivot table.
        naming = [row for row in headings[headings > time.line] if grid.codes[row, beside].any()]
        header = max([time.line, *naming]) if len(naming) == 1 else time.line
        return Frame(
            grid,
            rows,
            columns,
            headings,
            beside,
            header,
            columns[0],
            np.flatnonzero(grid.codes[time.line])[-1],
        )

    def cells(self) -> Cells:
        time = self.timeline
        frame = self.table_down() if time.is_down else self.table_across()
        frame.refuse_overflow()
        self.refuse_unsure_years()
        undated = self.undated(frame.header if time.is_down else None)
        lines = frame.columns if time.is_down else frame.rows
        dates, texts = self.dates_of(lines)
        found = [*labels.of_rows(frame), *labels.of_columns(frame, time.is_down)]
        if time.is_named:
            names = [split_dated(text)[0] for text in self.grid.text(time.line, frame.columns)]
            found.append(labels.made(("measure",), COLUMNS, names))
        places, by_cell = (frame.rows, frame.columns), dates if time.is_down else dates.T
        cells = Cells(
            self.grid, places, by_cell, texts, found, time.is_down, time.crossing_years is not None
        )
        return cells.passing_over(*[f"the values of {listing(undated, 3)}"] * bool(undated))

    def dates_of(self, lines: Ints) -> tuple[Ints, pd.Index]:
        """Place x line. In a calendar each line has its own year."""
        dates = self.dates[self.dated]
        if (place := self.timeline.crossing_years) is None:
            return np.broadcast_to(dates.codes[:, None], (len(dates), len(lines))), dates.categories
        of_line, years = pd.factorize(labels.carried(self.codes[place])[lines])
        for text in filter(is_mistyped, self.grid.words[years]):
            raise self.grid.error(f"'{text}' is no year. If that is a slip, mend it.")
        columns = [
            pd.Categorical([f"{year_of(text)}-{part}" for part in dates])
            for text in self.grid.words[years]
        ]
        joined = pd.api.types.union_categoricals(columns)
        return joined.codes.reshape(len(columns), -1).T[:, of_line], joined.categories


def are_periods(dates: pd.Categorical) -> Bools:
    """In a calendar they still lack their year."""
    found = [bool(grain_of(text) or re.fullmatch(WITHOUT_YEAR, text)) for text in dates.categories]
    return np.array(found)[dates.codes]


def between(marks: Bools) -> Bools:
    """From the first mark to the last."""
    return np.maximum.accumulate(marks) & np.maximum.accumulate(marks[::-1])[::-1]

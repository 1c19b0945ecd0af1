"""Find the periods among a grid's labels: down a column or along a row, whole or in parts.

Both directions are searched alike. A line is a column of `codes`, which is the grid or its
transpose, and a place is a position along it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from statistics import median

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Ints
from konjunktur.errors import UserError
from konjunktur.sources.reader.dates import (
    from_excel_serial,
    grain_of,
    part_of_year,
    read_date,
    split_dated,
    year_of,
)
from konjunktur.sources.reader.frequency import too_coarse
from konjunktur.sources.reader.grid import Grid, plain

DATE_NAME = (
    r"(.* )?(date|datum)|ds|month|monat|quarter|quartal|time|time period|period|zeit|timestamp"
)
NUMBERED = {"m": r"month|monat|period|mm?", "q": r"quarter|quartal|qtr|q"}
# How far into a grid headings and labels are looked for, and how many places tell what a line is.
LEADING, SAMPLE = 60, 400
# The share of a line's cells that must be periods, years or months.
MOSTLY, FEWEST_PERIODS = 0.4, 3
TWELVE = [str(month) for month in range(1, 13)]


@dataclass(frozen=True)
class Timeline:
    is_down: bool
    line: int  # that of the dates, or of the months or quarters
    read: Callable[[str], str] = str  # from a cell to its date
    number_is: str = ""  # whether a bare number in the line is a month (m) or a quarter (q)
    years: int | None = None  # a line beside it
    days: int | None = None
    crossing_years: int | None = None  # as in a calendar: the place whose cells are the years
    is_named: bool = False  # Each date has a name with it, as in kr_al_202001.

    @property
    def lines(self) -> list[int]:
        return [each for each in (self.line, self.years, self.days) if each is not None]

    def date(self, cell: str, year: str, day: str = "") -> str:
        """A text for `read_date`. What is no part of a year stays as it is, after its year."""
        if part := part_of_year(cell, self.number_is):
            return "-".join(filter(None, [year, part, day]))
        is_whole = self.years is None and self.crossing_years is None
        return self.read(cell) if is_whole or read_date(cell) else f"{year} {cell}".strip()

    def dates(self, grid: Grid, codes: Ints) -> pd.Categorical:
        """One a place. A year that is written once holds until the next."""
        own = codes[:, self.line if self.years is None else self.years]
        local, cells = pd.factorize(own)
        stated = [stated_year(text) for text in grid.words[cells]]
        years = pd.Series(np.array(stated, dtype=float)[local]).ffill().fillna(0).astype(int)
        # Beside a mistyped year there is no date. Without one, a blank month is no period.
        mistyped = np.array(
            [text != "" and not year for text, year in zip(grid.words[cells], stated, strict=True)]
        )[local] & (self.years is not None)
        parts = pd.DataFrame(
            {
                "cell": codes[:, self.line],
                "year": years,
                "wrong": np.where(mistyped, own, 0),
                "blank": own == 0,
            }
        )
        parts["day"] = 0 if self.days is None else codes[:, self.days]
        places = parts.groupby(list(parts), sort=False).ngroup().to_numpy()
        texts = [
            ""
            if blank and not cell
            else self.date(grid.words[cell], grid.words[wrong] or str(year or ""), grid.words[day])
            for cell, year, wrong, blank, day in parts.drop_duplicates().itertuples(index=False)
        ]
        return pd.Categorical(texts)[places]


def stated_year(text: str) -> int | None:
    reading = read_date(text)
    return next(filter(None, reading)).year if reading else year_of(text)


@dataclass(frozen=True)
class Search:
    grid: Grid
    is_down: bool
    heading: str | None  # that of the dates, if the user has named it
    fewest: int = FEWEST_PERIODS  # in a line that is not called a date

    @property
    def codes(self) -> Ints:
        return self.grid.codes if self.is_down else self.grid.codes.T

    @cached_property
    def places(self) -> Ints:
        """A title or a footnote has a place to itself."""
        return np.flatnonzero(np.count_nonzero(self.codes, axis=1) > self.is_down)

    @cached_property
    def samples(self) -> dict[int, list[str]]:
        """The filled cells of the lines that may hold periods."""
        used = np.flatnonzero(self.codes.any(axis=0)).tolist()
        named = self.headed(self.date_name) if self.is_down else []
        lines = sorted({*used[:LEADING], *used[-3:] * self.is_down, *named})
        sample = self.codes[self.places[:: max(1, len(self.places) // SAMPLE) | 1]]
        cells = {line: sample[sample[:, line] > 0, line] for line in lines}
        return {
            line: list(self.grid.words[codes])
            for line, codes in cells.items()
            if np.count_nonzero(self.may_be_periods[codes]) > MOSTLY * len(codes)
        }

    @cached_property
    def may_be_periods(self) -> Bools:
        return (
            ~self.grid.numbers.measured | self.grid.texts.str.contains(r"(?:19|20)\d\d").to_numpy()
        )

    @property
    def date_name(self) -> str:
        return re.escape(plain(self.heading)) if self.heading and self.is_down else DATE_NAME

    def headed(self, pattern: str) -> list[int]:
        top = self.codes[self.places[:LEADING], : None if self.is_down else LEADING]
        cells = np.unique(top)
        cells = cells[~self.grid.numbers.numeric[cells]]
        fitting = [cell for cell in cells if re.fullmatch(pattern, plain(self.grid.words[cell]))]
        return np.flatnonzero(np.isin(top, fitting).any(axis=0)).tolist()

    def mostly(self, line: int, test: Callable[[str], object]) -> bool:
        texts = self.samples.get(line, [])
        return sum(map(bool, map(test, texts))) > MOSTLY * len(texts)

    def periods(self, timeline: Timeline) -> list[str]:
        cells = map(timeline.read, self.samples[timeline.line])
        return [text for text in cells if read_date(text) or part_of_year(text, timeline.number_is)]

    def evidence(self, timeline: Timeline) -> float:
        """A table's own periods are many and seldom repeat, unlike its series' first dates."""
        periods = self.periods(timeline)
        return len(set(periods)) ** 2 / len(periods)

    def whole_dates(self) -> Timeline | None:
        named = self.headed(self.date_name) if self.is_down else []
        found = [
            Timeline(self.is_down, line, str if self.mostly(line, is_period) else from_excel_serial)
            for line in named
            if self.mostly(line, lambda text: is_period(from_excel_serial(text)))
        ]
        found = [each for each in found if any(map(read_date, self.periods(each)))]
        if not found and not (self.heading and self.is_down):
            found = [
                each for line in self.samples if self.is_run(each := Timeline(self.is_down, line))
            ]
        if self.is_down:
            return max(found, key=lambda each: len(set(self.periods(each))), default=None)
        return next(iter(found), None)

    def is_run(self, timeline: Timeline) -> bool:
        """Numbers that only look like months, such as 200105, lie years apart."""
        if not self.mostly(timeline.line, lambda text: is_period(timeline.read(text))):
            return False
        periods = set(self.periods(timeline))
        years = sorted(filter(None, map(stated_year, periods)))
        is_close = len(years) == 1 or (
            len(years) > 1 and median(b - a for a, b in pairwise(years)) <= 1
        )
        return (
            len(periods) >= self.fewest
            and is_close
            and (self.is_down or self.heads_values(timeline))
        )

    def heads_values(self, timeline: Timeline) -> bool:
        """A row of a long table may hold several dates too, but has more of them below it."""
        line, words = timeline.line, self.grid.words
        places = [
            at
            for at in self.places[:SAMPLE]
            if is_period(timeline.read(words[self.codes[at, line]]))
        ]
        below = self.codes[places, line + 1 : line + 1 + LEADING]
        return bool(self.grid.numbers.numeric[below].any())

    def parts(self) -> Timeline | None:
        """Months or quarters, with their years in another line, in their own, or across them."""
        numbered = {line: kind for kind, name in NUMBERED.items() for line in self.headed(name)}
        years = [line for line in self.samples if self.mostly(line, year_of)]
        named_years, days = self.headed("year|jahr"), self.headed("day|tag")
        found = []
        for line, texts in self.samples.items():
            counts_months = [text for text in texts if text.isdecimal()] == TWELVE
            timeline = Timeline(
                self.is_down, line, number_is="m" if counts_months else numbered.get(line, "")
            )
            periods = self.periods(timeline)
            if len(periods) <= MOSTLY * len(texts) or (
                len(set(periods)) < 2 and line not in numbered
            ):
                continue
            beside = [each for each in years if each < line or (self.is_down and each != line)]
            if beside:
                year = min(
                    beside,
                    key=lambda each: (each not in named_years, each > line, abs(each - line)),
                )
                found.append(
                    replace(timeline, years=year, days=days[0] if days and self.is_down else None)
                )
            elif (crossing := self.crossing_years(timeline)) is not None:
                found.append(replace(timeline, crossing_years=crossing))
            elif any(map(year_of, self.grid.words[self.codes[:LEADING, line]])):
                found.append(timeline)
        return max(found, key=lambda each: len(set(self.periods(each))), default=None)

    def crossing_years(self, timeline: Timeline) -> int | None:
        cells = self.grid.words[self.codes[:LEADING, timeline.line]]
        first = next(
            (at for at, text in enumerate(cells) if part_of_year(text, timeline.number_is)), 0
        )
        for place in reversed(range(first)):
            texts = [
                text
                for text in self.grid.words[self.codes[place, timeline.line + 1 :][:SAMPLE]]
                if text
            ]
            if any(map(year_of, texts[:2])):
                return place
        return None

    def named_dates(self) -> Timeline | None:
        lines = (
            Timeline(False, line, lambda text: split_dated(text)[1], is_named=True)
            for line in self.samples
        )
        return next(filter(self.is_run, lines), None)


@lru_cache(maxsize=100_000)
def is_period(text: str) -> bool:
    return bool(grain_of(text) or part_of_year(text))


class NoPeriods(UserError):
    """A sheet is no table of months or quarters, such as one of notes."""


def find_timeline(grid: Grid, heading: str | None = None, takes_years: bool = False) -> Timeline:
    down, across = searches = Search(grid, True, heading), Search(grid, False, heading)
    found = [
        (each.evidence(timeline), timeline)
        for each in searches
        if (timeline := each.whole_dates() or each.parts())
    ]
    if found:
        return max(found, key=lambda scored: scored[0])[1]
    if heading and not down.headed(down.date_name):
        raise NoPeriods(f"{grid.source}: there is no column '{heading}'.")
    if timeline := across.named_dates() or replace(down, fewest=1).whole_dates():
        return timeline
    for each in searches:
        for line, texts in each.samples.items():
            if each.mostly(line, year_of) and takes_years:
                return Timeline(each.is_down, line)
            if each.mostly(line, year_of) and len(texts) > 2:
                raise NoPeriods(grid.error(too_coarse("annual")).message)
    raise NoPeriods(
        f"{grid.source}: no row or column of months or quarters was found. They may look like "
        "2021-05, 01.05.2021, 2021M05, May 2021 or 2021-Q2."
    )

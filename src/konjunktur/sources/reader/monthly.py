"""Read a file's series by month."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import pandas as pd

from konjunktur.arrays import Ints
from konjunktur.calendar import MONTHLY, QUARTERLY, Calendar
from konjunktur.errors import UserError, listing, suggestion
from konjunktur.sources.keys import spellings
from konjunktur.sources.reader.across import date_row, months_across
from konjunktur.sources.reader.dates import settle
from konjunktur.sources.reader.down import months_down
from konjunktur.sources.reader.frequency import USABLE, complete_months, frequency_of, too_coarse
from konjunktur.sources.reader.grid import Grid, grids
from konjunktur.sources.reader.numbers import BadNumber, Numbers
from konjunktur.sources.reader.table import Cells
from konjunktur.sources.reader.years import years_by_months
from konjunktur.study.inputs import Source

MOST_SERIES = 100_000
MOST_MONTHS = 2_400
LARGEST_VALUE = 1e30


@dataclass(frozen=True)
class Monthly:
    """Values of id x month number, from the first month with a value to the last."""

    values: pd.DataFrame
    frequency: str
    layout: str
    names: dict[str, str] = field(default_factory=dict)

    @property
    def calendar(self) -> Calendar:
        return QUARTERLY if self.frequency == "quarterly" else MONTHLY

    def by_period(self, name: str) -> pd.DataFrame:
        """Id x period. A quarter may be dated by any of its months, but by only one."""
        if self.calendar is MONTHLY:
            return self.values
        quarters = self.values.T.groupby(QUARTERLY.of_month(self.values.columns))
        if (crowded := quarters.count().stack().loc[lambda count: count > 1]).size:
            quarter, series = crowded.index[0]
            raise UserError(
                f"{name}: the data is quarterly, but series '{series}' has several values in "
                f"{QUARTERLY.text(quarter)}. Keep one frequency with --where or --value-column."
            )
        return quarters.first().T


def read_monthly(
    name: str,
    content: bytes,
    source: Source,
    known_ids: list[str] | None = None,
    frequencies: Collection[str] = USABLE,
) -> Monthly:
    """`known_ids` help to pick the column of ids where the file has several."""
    sheets = chosen_sheets(name, content, source.sheet)
    readable, errors = {}, []
    for sheet, grid in sheets.items():
        try:
            readable[sheet] = read_grid(grid, source, known_ids or [], frequencies)
        except UserError as error:
            errors.append((grid.codes.size, error))
    # A quarterly sheet beside a monthly one is its summary.
    readable = {s: found for s, found in readable.items() if found.calendar is MONTHLY} or readable
    if len(readable) > 1:
        raise UserError(
            f"{name}: the sheets {listing(readable)} all hold series. Choose one with "
            "--sheet ('sheet' in a study)."
        )
    if not readable:  # The largest sheet is the likeliest to be meant.
        raise max(errors, key=lambda sized: sized[0])[1]
    return next(iter(readable.values()))


def chosen_sheets(name: str, content: bytes, wanted: str | None) -> dict[str, Grid]:
    sheets = grids(name, content)
    if wanted is None:
        return sheets
    chosen = {s: g for s, g in sheets.items() if s.strip().casefold() == wanted.casefold()}
    if not chosen:
        hint = suggestion(wanted, filter(None, sheets))
        raise UserError(f"{name}: there is no sheet '{wanted}'. {hint}")
    return chosen


def read_grid(
    grid: Grid, source: Source, known_ids: list[str], frequencies: Collection[str] = USABLE
) -> Monthly:
    numbers = Numbers(grid)
    if found := date_row(grid):
        cells = months_across(numbers, found, source, known_ids)
    else:
        cells = years_by_months(numbers) or months_down(numbers, source, known_ids)
    return to_monthly(numbers, cells, source, frequencies)


def to_monthly(
    numbers: Numbers, cells: Cells, source: Source, frequencies: Collection[str]
) -> Monthly:
    grid, ids = numbers.grid, cells.ids.categories
    if len(ids) > MOST_SERIES:
        raise grid.error(f"{len(ids):,} series are more than the limit of {MOST_SERIES:,}.")
    used, date_codes = np.unique(cells.dates.codes, return_inverse=True)
    try:
        dates = settle(list(cells.dates.categories[used]), source.day_first)
    except ValueError as error:
        raise grid.error(str(error)) from None
    days = np.array(dates, dtype="datetime64[D]")
    months = days.astype("datetime64[M]").astype(int)
    if (span := int(np.ptp(months)) + 1) > MOST_MONTHS:
        first, last = MONTHLY.text(months.min()), MONTHLY.text(months.max())
        raise grid.error(
            f"{first} to {last} are {span:,} months, more than the limit of {MOST_MONTHS:,}."
        )
    table = pd.DataFrame(
        {"series": cells.ids.codes, "day": days[date_codes], "month": months[date_codes]}
    )
    try:
        table["value"] = numbers.parse(cells.values, source.decimal, cells.ids.codes)
        if (huge := table["value"].abs() > LARGEST_VALUE).any():
            raise BadNumber(int(huge.argmax()), "the value is too large to be meant.")
    except BadNumber as bad:
        place = f"series '{cells.ids[bad.position]}', {cells.dates[bad.position]}"
        raise grid.error(f"{place}: {bad}", int(cells.rows[bad.position])) from None

    if (frequency := frequency_of(table)) not in frequencies:
        raise grid.error(too_coarse(frequency))
    within_months = frequency in ("daily", "weekly")
    table = without_repeats(table, "day" if within_months else "month", grid, cells)
    table = (complete_months(table, frequency) if within_months else table).dropna()
    if table.empty:
        raise grid.error(f"the dates are {frequency}, and no whole month has values.")
    calendar = np.arange(table["month"].min(), table["month"].max() + 1)
    values = np.full((len(ids), len(calendar)), np.nan)
    values[table["series"], table["month"] - calendar[0]] = table["value"]
    wide = joined_spellings(pd.DataFrame(values, ids, calendar))
    return Monthly(wide, frequency, cells.layout, cells.names)


def joined_spellings(values: pd.DataFrame) -> pd.DataFrame:
    """`1001` continues `01001`, as when a month is pasted from Excel, if they share no month."""
    alike = values.index.map(spellings(values.index))
    if alike.is_unique:
        return values
    overlapping = (values.groupby(alike).count() > 1).any(axis=1)
    return values.groupby(
        alike.where(~alike.isin(overlapping.index[overlapping]), values.index)
    ).first()


def without_repeats(table: pd.DataFrame, period: str, grid: Grid, cells: Cells) -> pd.DataFrame:
    if not table.duplicated(["series", period]).any():
        return table
    table = table.sort_values("value").drop_duplicates(["series", period, "value"])
    known = table.dropna().sort_index()
    if (clash := known.duplicated(["series", period], keep=False)).any():
        first = known[clash].iloc[0]
        same = (known["series"] == first["series"]) & (known[period] == first[period])
        refuse_clash(grid, cells, known.index[same].to_numpy())
    return table.drop_duplicates(["series", period])


def refuse_clash(grid: Grid, cells: Cells, positions: Ints) -> NoReturn:
    rows = cells.rows[positions]
    differing = {
        title: texts
        for title, column in cells.labels.items()
        if len(texts := list(dict.fromkeys(grid.text(rows, column)))) > 1
    }
    advice = "Delete or correct one of them."
    if differing:
        choices = "".join(f"\n  {title}: {' | '.join(t[:6])}" for title, t in differing.items())
        example = " ".join(f'--where "{title}={texts[0]}"' for title, texts in differing.items())
        advice = (
            f"These columns differ:{choices}\nPick one value of each with --where ('where' in a "
            f"study); its first words are enough. For example: {example}"
        )
    raise grid.error(
        f"series '{cells.ids[positions[0]]}' has different values for "
        f"{cells.dates[positions[0]]}, in rows {listing(rows + 1)}. {advice}"
    )

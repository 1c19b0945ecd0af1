"""One table's series by month."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools
from konjunktur.calendar import MONTHLY, QUARTERLY, YEAR, Calendar
from konjunktur.errors import UserError, listing
from konjunktur.sources.keys import spellings
from konjunktur.sources.reader.cells import ROWS
from konjunktur.sources.reader.dates import Grain, grain_of, settle
from konjunktur.sources.reader.formats import MOST_CELLS
from konjunktur.sources.reader.frequency import complete_months, frequency_of, too_coarse
from konjunktur.sources.reader.layout import Layout
from konjunktur.sources.reader.naming import Series, descriptions, names_of, series_of
from konjunktur.sources.reader.numbers import BadNumber
from konjunktur.study.inputs import Source

MOST_SERIES, MOST_MONTHS, LARGEST_VALUE = 100_000, 2_400, 1e30
# So few dates, beyond so long a gap, are slips.
LONE_DATES, LONGEST_GAP_MONTHS = 2, 15 * YEAR
# In usual steps; the values needed to know these; and the most dashes that end a series as zeros.
NEAR_ZERO, FEWEST_STEPS, LAST_ZEROS = 2, 6, 3


@dataclass(frozen=True)
class Monthly:
    """Values of id x month number, from the first month with a value to the last."""

    values: pd.DataFrame
    frequency: str
    layout: str
    names: dict[str, str] = field(default_factory=dict)
    labels: pd.DataFrame = field(default_factory=pd.DataFrame)  # by id: what else the file says
    passed_over: tuple[str, ...] = ()
    other_measures: tuple[str, ...] = ()  # the columns of numbers that were not asked for
    example: str = ""  # one date, as it was written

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


def read_table(
    layout: Layout, source: Source, known_ids: list[str], frequencies: Collection[str]
) -> Monthly:
    grid, series = layout.grid, series_of(layout.cells().where(source.where), source, known_ids)
    cells, ids = series.cells, series.ids.categories
    if len(ids) > MOST_SERIES:
        raise grid.error(f"{len(ids):,} series are more than the limit of {MOST_SERIES:,}.")
    table, zeros = dated_values(series, source)
    check_span(table.dropna(), series)
    example = located(series, table.index[0])[1]
    frequency = "annual" if grain_of(example) is Grain.YEAR else frequency_of(table)
    if frequency not in frequencies:
        raise grid.error(too_coarse(frequency))
    within_months = frequency in ("daily", "weekly")
    table = without_repeats(table, "day" if within_months else "month", series)
    if (table := (complete_months(table, frequency) if within_months else table).dropna()).empty:
        raise grid.error(f"the dates are {frequency}, and no whole month has values.")
    calendar = np.arange(table["month"].min(), table["month"].max() + 1)
    values = np.full((len(ids), len(calendar)), np.nan)
    values[table["series"], table["month"] - calendar[0]] = table["value"]
    wide, described = joined_spellings(pd.DataFrame(values, ids, calendar)), descriptions(series)
    return Monthly(
        wide,
        frequency,
        layout_text(series, frequency) + f", {zeros:,} dashes as zeros" * bool(zeros),
        names_of(series, described),
        described,
        cells.passed_over,
        cells.other_measures,
        example,
    )


def layout_text(series: Series, frequency: str) -> str:
    cells, keys = series.cells, [f"'{key.title}'" for key in series.keys if key.axis == ROWS]
    along, crossed = ("down", "across") if cells.is_down else ("across", "down")
    dates = {"monthly": "months", "quarterly": "quarters"}.get(frequency, "dates")
    parts = [
        "long"
        if cells.measure
        else f"years {crossed} and " * cells.is_calendar + f"{dates} {along}",
        f"ids in {listing(keys)}" * bool(keys),
        f"values in '{cells.measure}'" * bool(cells.measure),
    ]
    return ", ".join(filter(None, parts))


def dated_values(series: Series, source: Source) -> tuple[pd.DataFrame, int]:
    """`series, day, month, value` under each cell's number, and how many dashes are zeros."""
    cells, grid = series.cells, series.cells.grid
    at = np.flatnonzero(cells.dates >= 0)
    local, used = pd.factorize(cells.dates.ravel()[at])
    grains = set(map(grain_of, texts := list(cells.date_texts[used])))
    if grains & {Grain.HALF_YEAR, Grain.NONE} or not grains:
        raise grid.error(
            too_coarse("half-yearly") if Grain.HALF_YEAR in grains else "no value has a date."
        )
    texts = [f"{text[:4]}-12" for text in texts] if Grain.YEAR in grains else texts
    try:
        days = np.array(settle(texts, source.day_first), dtype="datetime64[D]").astype(int)
    except ValueError as error:
        raise grid.error(str(error)) from None
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(int)
    # Years that each end with their period 4 count quarters.
    steps = np.diff(np.unique(months))
    if (
        (months % YEAR < 4).all()
        and set(steps) == {1, YEAR - 3}
        and len(steps) == len(months) - 1 > 4
    ):
        months += 2 * (months % YEAR + 1)
        days = months.astype("datetime64[M]").astype("datetime64[D]").astype(int)
    table = pd.DataFrame(
        {"series": series.ids.codes[at], "day": days[local], "month": months[local]}, at
    )
    codes = cells.values.ravel()[at]
    try:
        table["value"] = grid.numbers.parse(codes, source.decimal, table["series"].to_numpy())
        if (huge := table["value"].abs() > LARGEST_VALUE).any():
            raise BadNumber(int(huge.argmax()), "the value is too large to be meant.")
    except BadNumber as bad:
        name, date, row = located(series, at[bad.position])
        raise grid.error(f"series '{name}', {date}: {bad}", row) from None
    zeros = zero_dashes(table, grid.numbers.dashes[codes])
    table.loc[zeros, "value"] = 0.0
    return table, len(zeros)


def located(series: Series, cell: int) -> tuple[str, str, int]:
    """A cell's series, date and row."""
    cells = series.cells
    row, column = np.unravel_index(cell, cells.dates.shape)
    return (
        series.ids[cell],
        cells.date_texts[cells.dates[row, column]],
        int(cells.places[ROWS][row]),
    )


def zero_dashes(table: pd.DataFrame, is_dash: Bools) -> pd.Index:
    """Publishers write a dash for nothing at all, and others for a value that they lack. It is
    zero in a series that reaches zero, while that is a usual step or two away."""
    if not is_dash.any():
        return table.index[:0]
    own = table.assign(dash=is_dash)[table["series"].isin(table["series"][is_dash])]
    own = own.sort_values(["series", "day"])
    values = own.groupby("series")["value"]
    before, after = values.ffill(), values.bfill()
    step = (
        (own["value"] - before.groupby(own["series"]).shift())
        .abs()
        .groupby(own["series"])
        .transform("mean")
    )
    is_near = ((before + after.fillna(before)) / 2).abs() <= NEAR_ZERO * step
    to_come = (after.isna() & own["dash"]).groupby(own["series"]).transform("sum")
    is_zero = (
        own["dash"]
        & is_near
        & (values.transform("count") >= FEWEST_STEPS)
        & (after.notna() | (to_come <= LAST_ZEROS))
    )
    return own.index[is_zero & (values.transform("min") <= 0) & (values.transform("max") >= 0)]


def check_span(known: pd.DataFrame, series: Series) -> None:
    grid, months = series.cells.grid, np.sort(pd.unique(known["month"]))
    if not len(months):
        raise grid.error("there are no values.")
    for gap in np.flatnonzero(np.diff(months) > LONGEST_GAP_MONTHS):
        lone, rest = sorted([months[: gap + 1], months[gap + 1 :]], key=len)
        if len(lone) <= LONE_DATES < len(rest):
            name, date, row = located(series, known.index[known["month"] == lone[0]][0])
            others = " to ".join(MONTHLY.texts(rest[[0, -1]]))
            raise grid.error(
                f"series '{name}' has a value for {date}, far from all others ({others}). Is the "
                "date a slip?",
                row,
            )
    span, count = int(np.ptp(months)) + 1, len(series.ids.categories)
    first, last = MONTHLY.texts(months[[0, -1]])
    if span > MOST_MONTHS:
        raise grid.error(
            f"{first} to {last} are {span:,} months, more than the limit of {MOST_MONTHS:,}."
        )
    if span * count > MOST_CELLS:
        raise grid.error(
            f"{count:,} series from {first} to {last} are {span * count:,} cells, more than the "
            f"limit of {MOST_CELLS:,}."
        )


def joined_spellings(values: pd.DataFrame) -> pd.DataFrame:
    """`1001` continues `01001`, as when a month is pasted from Excel, if they share no month."""
    alike = values.index.map(spellings(values.index))
    if alike.is_unique:
        return values
    overlapping = (values.groupby(alike).count() > 1).any(axis=1)
    return values.groupby(
        alike.where(~alike.isin(overlapping.index[overlapping]), values.index)
    ).first()


def without_repeats(table: pd.DataFrame, period: str, series: Series) -> pd.DataFrame:
    if not table.duplicated(["series", period]).any():
        return table
    table = table.sort_values("value").drop_duplicates(["series", period, "value"])
    known = table.dropna().sort_index()
    if (clash := known.duplicated(["series", period], keep=False)).any():
        first = known[clash].iloc[0]
        same = known.index[(known["series"] == first["series"]) & (known[period] == first[period])]
        names, dates, rows = zip(*(located(series, cell) for cell in same[:10]), strict=True)
        raise series.cells.grid.error(
            f"series '{names[0]}' has different values for {dates[0]}, in rows "
            f"{listing(series.cells.grid.first_row + row + 1 for row in rows)}, and no label tells "
            "them apart. Keep one of them."
        )
    return table.drop_duplicates(["series", period])

"""From a study's data file to its series: which are kept, and what is known about each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from konjunktur.calendar import Calendar
from konjunktur.covariates import covariate_table
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.panel import Panel, Structure
from konjunktur.sources import bundesagentur, kreise
from konjunktur.sources.keys import match_keys
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import Monthly, read_monthly
from konjunktur.sources.series_table import SeriesTable, read_series_table
from konjunktur.sources.timing import MOST_MONTHS_BEHIND, current_series
from konjunktur.study.inputs import Data


@dataclass(frozen=True)
class Target:
    values: pd.DataFrame  # id x period, sorted by id
    series: pd.DataFrame
    structure: Structure
    notes: list[Note]
    description: str

    @property
    def panel(self) -> Panel:
        """Without covariates."""
        values, last = np.ascontiguousarray(self.values), int(self.values.columns[-1])
        return Panel(values, last, self.series, covariate_table([]), self.structure)


def read_target(raw: Raw, data: Data) -> Target:
    """Drafting a study and ingesting it both ask, and the file is parsed for the first."""
    if (settings := data.model_dump_json()) not in raw.parsed:
        raw.parsed[settings] = parse_target(raw, data)
    return raw.parsed[settings]


def parse_target(raw: Raw, data: Data) -> Target:
    monthly, described = read_files(raw, data)
    name, calendar = raw.content(data)[0], monthly.calendar
    values = monthly.by_period(name).loc[:, calendar.parse(data.start) if data.start else None :]
    if values.empty:
        raise UserError(f"{name}: there are no values from {data.start} on.")
    notes: list[Note] = []
    series = pd.DataFrame({"id": values.index})
    if data.regions:
        described = with_kreis_register(raw, values, described)
    if described:
        values, series, notes = matched(values, described.table, name, monthly.names)
    elif data.parents or data.aggregate == "sum":
        raise UserError("Parents and sums need a table of series: --series ('series' in a study).")
    else:
        series["name"] = series["id"].map(monthly.names)
    values, timing_notes = current_series(values.sort_index(), calendar, name)
    series = series.set_index("id").loc[values.index].rename_axis("id").reset_index()
    series["name"] = series["name"].astype("str").replace("", None).fillna(series["id"])

    parents = described.parents if described else []
    structure = Structure(
        calendar=calendar,
        levels=(data.level, *parents),
        total=data.total if described else None,
        sums=data.aggregate == "sum",
        year_on_year=data.derive is not None,
        may_be_negative=data.may_be_negative,
        upper_limit=data.upper_limit,
    )
    description = describe(monthly, values, structure, list(series))
    series = checked(series, structure, data.series or name)
    check_values(values, calendar, data, name)
    return Target(values, series, structure, notes + timing_notes, description)


def read_files(raw: Raw, data: Data) -> tuple[Monthly, SeriesTable | None]:
    described = None
    if data.series:
        described = read_series_table(
            data.series, raw.files[data.series], data.parents, data.decimal
        )
    if bundesagentur.is_workbook(*raw.content(data)):
        monthly, own = bundesagentur.read_workbook(*raw.content(data))
        return monthly, described or own
    known = list(described.table["id"]) if described else []
    if data.regions:
        known = list(kreise.by_kreis(raw.files[kreise.INDEX]).index)
    return read_monthly(*raw.content(data), known), described


def with_kreis_register(raw: Raw, values: pd.DataFrame, own: SeriesTable | None) -> SeriesTable:
    reporting = values.index[values.iloc[:, -MOST_MONTHS_BEHIND - 1 :].notna().any(axis=1)]
    register = kreise.kreis_table(raw.files, [key.zfill(5) for key in reporting])
    table = register.table
    if own and "weight" in own.table:  # The workbook's labour force is the newer one.
        newer = table["id"].map(own.table.set_index("id")["weight"])
        table = table.assign(weight=newer.fillna(table["weight"]))
    return register._replace(table=table)


def matched(
    values: pd.DataFrame, table: pd.DataFrame, name: str, names: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """Keep the series that both tables know, under the id that has kept its leading zeros."""
    pairs = match_keys(values.index, table["id"])
    if not pairs:
        raise UserError(
            f"{name}: none of its ids ({listing(values.index, 3)}) is in the table of series "
            f"({listing(table['id'], 3)})."
        )
    notes = [
        Note("left_out", key, "It is not in the table of series.")
        for key in values.index.difference(list(pairs))
    ] + [
        Note("unmatched", key, "It is in the table of series but not in the data.")
        for key in pd.Index(table["id"]).difference(list(pairs.values()))
    ]
    ids = [max(listed, found, key=len) for found, listed in pairs.items()]
    series = table.set_index("id").loc[list(pairs.values())].reset_index(drop=True)
    series.insert(0, "id", ids)
    if "name" not in series:
        series.insert(1, "name", [names.get(key) for key in pairs])
    return values.loc[list(pairs)].set_axis(ids), series, notes


def checked(series: pd.DataFrame, structure: Structure, name: str) -> pd.DataFrame:
    if "weight" not in series or structure.sums:
        series = series.assign(weight=1.0)
    problems = {"no positive weight": ~(series["weight"] > 0)}
    problems |= {f"no '{parent}'": series[parent] == "" for parent in structure.levels[1:]}
    for problem, rows in problems.items():
        if rows.any():
            raise UserError(f"{name}: these series have {problem}: {listing(series['id'][rows])}.")
    if structure.levels[0] in structure.levels[1:]:
        raise UserError(f"{name}: '{structure.levels[0]}' names the bottom level. Rename it.")
    return series


def check_values(values: pd.DataFrame, calendar: Calendar, data: Data, name: str) -> None:
    if data.derive and (values.shape[1] <= calendar.year or (values <= 0).any(axis=None)):
        raise UserError(f"{name}: a year-on-year rate needs over a year of positive values.")


def describe(
    monthly: Monthly, values: pd.DataFrame, structure: Structure, columns: list[str]
) -> str:
    first, last = structure.calendar.texts(values.columns[[0, -1]])
    text = f"{len(values):,} series, {first} to {last} ({monthly.layout})."
    if monthly.frequency != structure.calendar:
        text += f" The {monthly.frequency} values are averaged over complete months."
    if structure.total:
        rule = "sums" if structure.sums else "weighted means"
        if not structure.sums and "weight" not in columns:
            rule = "plain means, since there is no column 'weight'"
        text += f" Levels: {', '.join(structure.levels)}, total, as {rule}."
    return text

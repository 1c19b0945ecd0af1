"""From a study's data file to its series: which are kept, and what is known about each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from konjunktur.errors import UserError, listing
from konjunktur.months import YEAR, month_text, parse_month
from konjunktur.notes import Note
from konjunktur.panel import Panel, Structure
from konjunktur.sources import bundesagentur, kreise
from konjunktur.sources.keys import match_keys
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import Monthly, read_monthly
from konjunktur.sources.reader.frequency import not_monthly
from konjunktur.sources.series_table import SeriesTable, read_series_table
from konjunktur.study.inputs import Data

# A series whose last value is older than this has ended.
MOST_MONTHS_BEHIND = 3


@dataclass(frozen=True)
class Target:
    values: pd.DataFrame  # id x month number, sorted by id
    series: pd.DataFrame
    structure: Structure
    notes: list[Note]
    description: str

    @property
    def last_month(self) -> int:
        return int(self.values.columns[-1])

    def panel(self, covariates: pd.DataFrame) -> Panel:
        values = self.values.to_numpy()
        return Panel(values, self.last_month, self.series, covariates, self.structure)


def read_target(raw: Raw, data: Data) -> Target:
    monthly, described = read_files(raw, data)
    name = raw.content(data)[0]
    if monthly.frequency == "quarterly":
        raise UserError(f"{name}: {not_monthly(monthly.frequency)}")
    values = monthly.values.loc[:, parse_month(data.start) if data.start else None :]
    if values.empty:
        raise UserError(f"{name}: there are no values from {data.start} on.")
    notes: list[Note] = []
    series = pd.DataFrame({"id": values.index})
    if data.regions:
        described = with_kreis_register(raw, values, described)
    if described:
        values, series, notes = matched(values, described.table, name, monthly.names)
    else:
        series["name"] = series["id"].map(monthly.names)
    values, timing_notes = current_series(values.sort_index(), name)
    series = series.set_index("id").loc[values.index].rename_axis("id").reset_index()
    series["name"] = series["name"].astype("str").replace("", None).fillna(series["id"])

    parents = described.parents if described else []
    structure = Structure(
        levels=(data.level, *parents),
        total=data.total if described else None,
        sums=data.aggregate == "sum",
        year_on_year=data.derive is not None,
        may_be_negative=data.may_be_negative,
        upper_limit=data.upper_limit,
    )
    description = describe(monthly, values, structure, weighted="weight" in series)
    series = checked(series, structure, data.series or name)
    check_values(values, data, name)
    return Target(values, series, structure, notes + timing_notes, description)


def read_files(raw: Raw, data: Data) -> tuple[Monthly, SeriesTable | None]:
    described = None
    if data.series:
        described = read_series_table(data.series, raw.files[data.series], data.parents)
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


def current_series(values: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[Note]]:
    """Leave out the series that have ended, and note those that are behind or have gaps."""
    known = values.notna().to_numpy()
    if not known.any():
        raise UserError(f"{name}: none of the series has a value.")
    months, observed = values.columns.to_numpy(), known.any(axis=1)
    last = months[-1] - np.argmax(known[:, ::-1], axis=1)
    newest = last[observed].max()
    kept = observed & (last >= newest - MOST_MONTHS_BEHIND)
    if kept.sum() == 1 and observed.sum() > 3:
        raise UserError(
            f"{name}: only series '{values.index[kept][0]}' reaches {month_text(newest)}; all "
            "others end more than three months earlier. Check its last dates."
        )
    ids = values.index.to_numpy()
    notes = [Note("left_out", key, "It has no values.") for key in ids[~observed]]
    for kind, rows, detail in (
        ("left_out", observed & ~kept, "It ended in {}."),
        ("behind", kept & (last < newest), "It is forecast from its own last month, {}."),
    ):
        for row in np.flatnonzero(rows):
            month = month_text(last[row])
            notes.append(Note(kind, ids[row], detail.format(month), month))  # type: ignore[arg-type]
    gaps = ~known & np.maximum.accumulate(known, axis=1) & (months < last[:, None]) & kept[:, None]
    detail = "It is filled for fitting and never scored."
    notes += [
        Note("filled_gap", ids[r], detail, month_text(months[m])) for r, m in np.argwhere(gaps)
    ]
    first = months[known[kept].any(axis=0)][0]
    return values.loc[kept, first:newest], notes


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


def check_values(values: pd.DataFrame, data: Data, name: str) -> None:
    if data.derive and (values.shape[1] <= YEAR or (values <= 0).any(axis=None)):
        raise UserError(f"{name}: a year-on-year rate needs over a year of positive values.")


def describe(monthly: Monthly, values: pd.DataFrame, structure: Structure, weighted: bool) -> str:
    first, last = month_text(values.columns[0]), month_text(values.columns[-1])
    text = f"{len(values):,} series, {first} to {last} ({monthly.layout})."
    if monthly.frequency != "monthly":
        text += f" The {monthly.frequency} values are averaged over complete months."
    if structure.total:
        rule = "sums" if structure.sums else "weighted means" if weighted else "plain means"
        text += f" Levels: {', '.join(structure.levels)}, total, as {rule}."
    return text

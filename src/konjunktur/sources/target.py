"""From a study's data file to its panel: which series are kept, and what is known about each."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, known_median
from konjunktur.covariates import covariate_table
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.panel import Panel, Structure
from konjunktur.sources import timing
from konjunktur.sources.keys import match_keys
from konjunktur.sources.layers import aligned
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import Monthly
from konjunktur.sources.readings import read_data
from konjunktur.sources.series_table import SeriesTable
from konjunktur.sources.suspicion import accepted_ids, suspect_notes, suspects_of
from konjunktur.sources.totals import without_parts, without_totals
from konjunktur.study.inputs import Data


class Target(NamedTuple):
    panel: Panel  # without covariates
    notes: list[Note]
    description: str
    names: dict[str, str]  # of the series that the notes are about

    @property
    def values(self) -> pd.DataFrame:
        """Id x period, as read."""
        return pd.DataFrame(self.panel.values, self.panel.series["id"], self.panel.periods)


def read_target(raw: Raw, data: Data) -> Target:
    """Drafting a study and ingesting it both ask, and the file is parsed for the first."""
    if (settings := data.model_dump_json()) not in raw.parsed:
        raw.parsed[settings] = parse_target(raw, data)
    return raw.parsed[settings]


def parse_target(raw: Raw, data: Data) -> Target:
    monthly, values, weights, described, weight, is_labour_force, notes, names = read_data(
        raw, data
    )
    name, calendar = raw.content(data)[0], monthly.calendar
    values = values.loc[:, calendar.parse(data.start) if data.start else None :]
    if values.empty:
        raise UserError(f"{name}: there are no values from {data.start} on.")
    sums = data.aggregate == "sum"
    has_total = bool(described or data.aggregate or (weights is not None and len(values) > 1))
    described = described or SeriesTable(pd.DataFrame({"id": values.index}), [])
    values, series, unmatched = matched(values, described.table, name, monthly.names)
    if weights is not None:
        weights = aligned(weights.ffill(axis=1).bfill(axis=1), values)
        series = series.assign(weight=weights.iloc[:, -1].to_numpy())
    if data.regions:
        series, guessed = with_guessed_weights(series)
        notes = notes + guessed
    accepted = accepted_ids(data.accept, values.index, name)
    values, unreported = timing.without_unreported(values, calendar, values.index.isin(accepted))
    notes = notes + unmatched + unreported
    if data.derive:
        kept, too_new = timing.with_a_year(values, calendar)
        values, series, notes = values[kept], series[kept], notes + too_new

    if has_total and not (data.series or data.regions):
        kept, parts = without_parts(values.index, accepted)
        values, series, notes = values[kept], series[kept], notes + parts
    if has_total:
        kept, totals = without_totals(values, series, described.parents, sums, accepted, name)
        values, series, notes = values[kept], series[kept], notes + totals
    is_plain_mean = not (sums or weight)
    structure = Structure(
        calendar=calendar,
        levels=(data.level, *described.parents),
        total=data.total or ("Mean" if is_plain_mean else "Total") if has_total else None,
        sums=sums,
        year_on_year=data.derive is not None,
        may_be_negative=data.may_be_negative,
        upper_limit=data.upper_limit,
    )
    series = checked(series, structure, data.series or name)
    if has_total and not (data.aggregate or weight) and (values.fillna(0) % 1 == 0).all(axis=None):
        raise UserError(
            f"{name}: the values are whole numbers and the series have no weights, so a parent "
            "may be their sum or their mean. Say --sum or --mean ('aggregate' in a study)."
        )
    panel, later_notes = current_panel(values, series, structure, accepted, name)
    if data.derive and not (len(panel.periods) > calendar.year and is_positive(panel)):
        raise UserError(f"{name}: a year-on-year rate needs over a year of positive values.")
    if weights is not None:
        by_period = weights.loc[panel.series["id"], panel.periods].to_numpy()
        fixed = panel.series[["weight"]].to_numpy()
        panel = replace(panel, labour_force=np.where(np.isnan(by_period), fixed, by_period))
    if is_labour_force and (data.counts or is_per_cent(panel)):
        panel = replace(panel, structure=structure.model_copy(update={"has_counts": True}))
    notes = notes + later_notes
    noted = {
        key: names[known] for key, known in match_keys({note.id for note in notes}, names).items()
    }
    return Target(panel, notes, describe(monthly, panel, weight), noted)


def current_panel(
    values: pd.DataFrame, series: pd.DataFrame, structure: Structure, accepted: list[str], name: str
) -> tuple[Panel, list[Note]]:
    """The series that have not ended, screened. One that has given only placeholders for over a
    year has ended too."""

    def panel_of(rows: Bools) -> Panel:
        reported = np.flatnonzero(values[rows].notna().any())
        span = values[rows].iloc[:, reported[0] : reported[-1] + 1]
        table, last = series[rows].reset_index(drop=True), int(span.columns[-1])
        panel = Panel(np.ascontiguousarray(span), last, table, covariate_table([]), structure)
        return replace(panel, suspects=suspects_of(panel, span.index.isin(accepted)))

    calendar = structure.calendar
    kept = timing.still_reporting(values, calendar, name)
    panel = panel_of(kept)
    believed = values.copy()
    believed.loc[kept, panel.periods] = panel.believed
    if (current := timing.still_reporting(believed, calendar, name)).sum() < kept.sum():
        panel = panel_of(kept := current & kept)
    levels = [*structure.levels[1:], None] if structure.total else []
    return panel, [
        *suspect_notes(panel),
        *timing.ended_notes(believed, series, kept, levels, structure.sums, calendar),
        *timing.timing_notes(values.loc[kept, panel.periods], calendar, bool(levels)),
    ]


def with_guessed_weights(series: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Of a new Kreis, a file of rates alone does not tell the size."""
    usual = series.groupby("land")["weight"].transform("median")
    detail = "Its labour force is unknown, and taken as the median of its Land's. Give 'counts'."
    notes = [Note("odd_weight", key, detail) for key in series["id"][series["weight"].isna()]]
    return series.assign(weight=series["weight"].fillna(usual)), notes


def is_per_cent(panel: Panel) -> bool:
    """A labour force may also weigh shares of 1, wages or changes, which count nobody."""
    typical = known_median(panel.values.ravel())
    return bool(1 < typical <= 100) and not panel.structure.may_be_negative


def is_positive(panel: Panel) -> bool:
    return not (panel.believed <= 0).any()


def matched(
    values: pd.DataFrame, table: pd.DataFrame, name: str, names: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """Keep the series that both tables know, under the id that has kept its leading zeros.

    Both come back sorted by it.
    """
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
    series["name"] = series["name"].astype("str").replace("", None).fillna(series["id"])
    order = np.argsort(ids, kind="stable")
    values = values.loc[list(pairs)].set_axis(ids).iloc[order]
    return values, series.iloc[order].reset_index(drop=True), notes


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


def describe(monthly: Monthly, panel: Panel, weight: str | None) -> str:
    structure, (first, last) = panel.structure, panel.calendar.texts(panel.periods[[0, -1]])
    text = f"{len(panel.values):,} series, {first} to {last} ({monthly.layout})."
    if monthly.passed_over:
        text += f" Passed over: {'; '.join(monthly.passed_over)}."
    if monthly.frequency != panel.calendar:
        text += f" The {monthly.frequency} values are averaged over complete months."
    if structure.total:
        means = f"means weighted by '{weight}'" if weight else "plain means, for lack of weights"
        rule = "sums" if structure.sums else means
        text += f" Levels: {', '.join(structure.levels)}, total, as {rule}."
    return text

"""Covariates: transformed at their own frequency, matched by id, and dated by their release."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY, YEAR
from konjunktur.covariates import OVERDUE_MONTHS, covariate_table
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.panel import Panel
from konjunktur.sources.keys import match_keys
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import Monthly, read_monthly
from konjunktur.study.inputs import Covariate, Source

PICK_ONE = "Pick one with 'value_column' or 'where'."


def read_one_series(raw: Raw, source: Source, frequencies: Collection[str]) -> Monthly:
    name, content, settings = raw.content(source)
    monthly = read_monthly(name, content, settings, frequencies=frequencies)
    if len(monthly.values) > 1:
        raise UserError(
            f"{name}: one series is needed, but it holds {listing(monthly.values.index)}. "
            + PICK_ONE
        )
    return monthly


def read_covariates(
    raw: Raw, covariates: dict[str, Covariate], panel: Panel
) -> tuple[pd.DataFrame, list[Note]]:
    tables, notes = [], []
    for name, settings in covariates.items():
        if failure := raw.failure(settings):
            notes.append(Note("stale_covariate", name, f"It is left out. {failure}"))
            continue
        file, content, reading = raw.content(settings)
        monthly = read_monthly(file, content, reading, list(panel.hierarchy.nodes["id"]))
        values, calendar = monthly.by_period(file).T, monthly.calendar
        values, unmatched = by_node(
            values.set_axis(calendar.last_month(values.index)), panel, name, file
        )
        notes += unmatched + gap_notes(values, name)
        values = transformed(values, calendar.months, name, settings)
        notes += timing_notes(
            values.dropna(how="all").index, calendar.months, name, settings, panel
        )
        table = values.rename_axis("month").T.stack().dropna().rename("value").reset_index()
        months = table["month"]
        released = "" if settings.known_ahead else as_texts(months + settings.release_lag)
        tables.append(table.assign(name=name, month=as_texts(months), released=released))
    return covariate_table(tables), notes


def as_texts(months: pd.Series) -> pd.Series:
    return months.map({month: MONTHLY.text(month) for month in months.unique()})


def by_node(
    values: pd.DataFrame, panel: Panel, name: str, file: str
) -> tuple[pd.DataFrame, list[Note]]:
    """Columns of level and id. A lone series is shared by all. Several are matched by id, or
    else by name, with the lowest level first."""
    if values.shape[1] == 1:
        return values.set_axis(
            pd.MultiIndex.from_tuples([("", "")], names=["level", "id"]), axis=1
        ), []
    tree, rows = panel.hierarchy, dict[str, int]()
    for column in ("id", "name"):
        for level in tree.levels.values():
            nodes = (
                tree.nodes[level]
                .drop_duplicates(column, keep=False)
                .drop(list(rows.values()), errors="ignore")
            )
            pairs = match_keys(values.columns.difference(list(rows)), nodes[column])
            row_of = dict(zip(nodes[column], nodes.index, strict=True))
            rows |= {key: row_of[match] for key, match in pairs.items()}
    if not rows:
        raise UserError(
            f"{file}: it holds {listing(values.columns)}, and none is a series or a parent of the "
            f"data. {PICK_ONE}"
        )
    has_it = np.isin(np.arange(len(tree.nodes)), list(rows.values()))
    served = has_it[: tree.series_count] | (has_it[tree.series_count :] @ tree.membership > 0)
    notes = []
    if not served.all():
        detail = f"The covariate has no values for {listing(panel.series['id'][~served])}."
        notes.append(Note("unmatched", name, detail))
    return values[list(rows)].set_axis(tree.labels[list(rows.values())], axis=1), notes


def transformed(values: pd.DataFrame, step: int, name: str, settings: Covariate) -> pd.DataFrame:
    """A change across a gap is spread over the periods that it took, once its end is known."""
    if settings.transform in ("log_difference", "year_on_year") and (values <= 0).any(axis=None):
        month = MONTHLY.text((values <= 0).any(axis=1).idxmax())
        raise UserError(
            f"Covariate '{name}' is not positive in {month}, so it has no {settings.transform}. "
            "Use 'difference' or 'level'."
        )
    periods = (0 * values).add(values.index / step, axis=0).ffill().diff().where(values.notna())
    match settings.transform:
        case "difference":
            return values.ffill().diff() / periods
        case "log_difference":
            return 100 * np.log(values).ffill().diff() / periods
        case "year_on_year":
            return 100 * (values / values.ffill().shift(YEAR // step) - 1)
    return values


def gap_notes(values: pd.DataFrame, name: str) -> list[Note]:
    detail = f"The covariate's value before it stands in, for up to {OVERDUE_MONTHS} months."
    gaps = values.index[values.isna().all(axis=1)]
    return [Note("filled_gap", name, detail, MONTHLY.text(month)) for month in gaps]


def timing_notes(
    months: pd.Index, step: int, name: str, settings: Covariate, panel: Panel
) -> list[Note]:
    last_month = panel.calendar.last_month(panel.last_period)
    lag = settings.release_lag * (not settings.known_ahead)
    if not (months + lag <= last_month).any():
        raise UserError(f"Covariate '{name}' has no value by {MONTHLY.text(last_month)}.")
    end = MONTHLY.text(months[-1])
    if settings.known_ahead:
        detail = f"It is known only up to {end}, and counts as usual after that."
        return [Note("stale_covariate", name, detail, end)] if months[-1] <= last_month else []
    if len(later := months[months > last_month]):
        month = MONTHLY.text(later[0])
        detail = f"Its values from {month} on lie after the data's end, and are not used."
        return [Note("unused_covariate", name, detail, month)]
    if months[-1] + lag + step + OVERDUE_MONTHS <= last_month:
        return [Note("stale_covariate", name, f"It stopped in {end}, and has dropped out.", end)]
    return []

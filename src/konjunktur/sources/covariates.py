"""Covariates: transformed at their own frequency, and dated by their release."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY, YEAR
from konjunktur.covariates import COLUMNS, covariate_table
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import Monthly, read_monthly
from konjunktur.sources.reader.frequency import USABLE
from konjunktur.study.inputs import Covariate, Source

# A covariate this much later than its release lag promises is worth a note.
OVERDUE_MONTHS = 3


def read_one_series(raw: Raw, source: Source, frequencies: Collection[str]) -> Monthly:
    name, content, settings = raw.content(source)
    monthly = read_monthly(name, content, settings, frequencies=frequencies)
    if len(monthly.values) > 1:
        raise UserError(
            f"{name}: one series is needed, but it holds {listing(monthly.values.index)}. Pick one "
            "with 'value_column' or 'where'."
        )
    return monthly


def by_last_month(raw: Raw, source: Source) -> tuple[pd.Series, int]:
    """The values by the last month of their period, and the months in a period."""
    monthly = read_one_series(raw, source, USABLE)
    values, calendar = monthly.by_period(raw.content(source)[0]).iloc[0], monthly.calendar
    return values.set_axis(calendar.last_month(values.index)), calendar.months


def transformed(values: pd.Series, step: int, name: str, settings: Covariate) -> pd.Series:
    """A change across a gap is spread over the periods that it took, once its end is known."""
    known = values.dropna()
    if settings.transform in ("log_difference", "year_on_year") and (known <= 0).any():
        raise UserError(
            f"Covariate '{name}' is not positive in {MONTHLY.text((known <= 0).idxmax())}, so it "
            f"has no {settings.transform}. Use 'difference' or 'level'."
        )
    periods = known.index.to_series().diff() / step
    match settings.transform:
        case "difference":
            return known.diff() / periods
        case "log_difference":
            return 100 * np.log(known).diff() / periods
        case "year_on_year":
            return 100 * (values / values.ffill().shift(YEAR // step) - 1)
    return known


def read_covariates(
    raw: Raw, covariates: dict[str, Covariate], last_month: int
) -> tuple[pd.DataFrame, list[Note]]:
    tables, notes = [], []
    for name, settings in covariates.items():
        values, step = by_last_month(raw, settings)
        detail = "The covariate's value before it is carried forward."
        notes += [
            Note("filled_gap", name, detail, MONTHLY.text(m)) for m in values.index[values.isna()]
        ]
        values = transformed(values, step, name, settings).dropna()
        released = values.index + settings.release_lag
        if not (released <= last_month).any():
            raise UserError(f"Covariate '{name}' has no value by {MONTHLY.text(last_month)}.")
        if len(later := values.index[values.index > last_month]):
            month = MONTHLY.text(later[0])
            detail = f"Its values from {month} on lie after the data's end, and are not used."
            notes.append(Note("unused_covariate", name, detail, month))
        if released[-1] + step + OVERDUE_MONTHS <= last_month:
            month = MONTHLY.text(values.index[-1])
            detail = f"Its last value, of {month}, is carried forward."
            notes.append(Note("stale_covariate", name, detail, month))
        columns = name, MONTHLY.texts(values.index), MONTHLY.texts(released), values.to_numpy()
        tables.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
    return covariate_table(tables), notes

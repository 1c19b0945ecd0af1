"""Other people's forecasts, as tables of origin, month and forecast."""

import io

import pandas as pd

from konjunktur.errors import UserError
from konjunktur.months import month_number
from konjunktur.sources.covariates import read_one_series
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import read_monthly
from konjunktur.sources.reader.dates import settle
from konjunktur.sources.reader.frequency import FREQUENCIES
from konjunktur.study.inputs import OutsideForecast

SPF_COLUMNS = {"spf": "SPFfor_Step", "darm": "DARMfor_Step"}
QUARTERS = 5


def read_outside(raw: Raw, settings: OutsideForecast) -> pd.DataFrame:
    """Origins and months are month numbers."""
    if settings.horizon:
        values = read_one_series(raw, settings, FREQUENCIES)[0].dropna()
        origins = values.index - (settings.horizon if settings.dated == "target" else 0)
        return pd.DataFrame(
            {"origin": origins, "month": origins + settings.horizon, "forecast": values.to_numpy()}
        )
    name, content, source = raw.content(settings)
    by_origin = source.model_copy(update={"id_column": settings.origin_column})
    wide = read_monthly(name, content, by_origin, frequencies=FREQUENCIES).values
    try:
        days = settle(list(wide.index), settings.day_first)
    except ValueError as error:
        raise UserError(f"{name}, column '{settings.origin_column}': {error}") from None
    wide.index = pd.Index([month_number(day.year, day.month) for day in days], name="origin")
    return wide.rename_axis(columns="month").stack().dropna().rename("forecast").reset_index()


def read_spf(name: str, content: bytes) -> pd.DataFrame:
    """The Philadelphia Fed's error-statistics file, whose rows are target quarters.

    Gives `model, quarter, quarters_ahead, forecast, first_release`; a quarter is its first month.
    """
    try:
        wide = pd.read_csv(io.BytesIO(content), index_col=0)
        labels = wide.index.str.split(":")
        quarters = [month_number(int(year), 3 * int(quarter) - 2) for year, quarter in labels]
        tables = [
            pd.DataFrame(
                {
                    "model": model,
                    "quarter": quarters,
                    "quarters_ahead": ahead,
                    "forecast": wide[f"{prefix}{ahead + 1}"].to_numpy(float),
                    "first_release": wide["Realiz1"].to_numpy(float),
                }
            )
            for model, prefix in SPF_COLUMNS.items()
            for ahead in range(QUARTERS)
        ]
    except (KeyError, ValueError, AttributeError):
        raise UserError(f"{name} is not the Philadelphia Fed's file of SPF errors.") from None
    return pd.concat(tables, ignore_index=True).dropna(subset="forecast")

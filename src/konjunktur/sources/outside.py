"""Other people's forecasts, as tables of origin, period and forecast."""

import io

import pandas as pd

from konjunktur.calendar import Calendar, month_number
from konjunktur.errors import UserError
from konjunktur.sources.covariates import read_one_series
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader import read_monthly
from konjunktur.sources.reader.dates import settle
from konjunktur.sources.reader.frequency import FREQUENCIES
from konjunktur.study.inputs import OutsideForecast

SPF_COLUMNS = {"spf": "SPFfor_Step", "darm": "DARMfor_Step"}
QUARTERS = 5


def read_outside(raw: Raw, settings: OutsideForecast, calendar: Calendar) -> pd.DataFrame:
    """Origins and periods are numbers. Of several forecasts for one of them, the last counts."""
    if settings.horizon:
        values = read_one_series(raw, settings, FREQUENCIES).values.iloc[0].dropna()
        origins = calendar.of_month(values.index) - settings.horizon * (settings.dated == "target")
        cells = {"origin": origins, "period": origins + settings.horizon}
    else:
        values = by_origin_and_month(raw, settings)
        months = (values.index.get_level_values(level) for level in (0, 1))
        cells = dict(zip(("origin", "period"), map(calendar.of_month, months), strict=True))
    table = pd.DataFrame(cells).assign(forecast=values.to_numpy())
    return table.drop_duplicates(list(cells), keep="last")


def by_origin_and_month(raw: Raw, settings: OutsideForecast) -> pd.Series:
    name, content, source = raw.content(settings)
    by_origin = source.model_copy(update={"id_column": settings.origin_column})
    wide = read_monthly(name, content, by_origin, frequencies=FREQUENCIES).values
    try:
        days = settle(list(wide.index), settings.day_first)
    except ValueError as error:
        raise UserError(f"{name}, column '{settings.origin_column}': {error}") from None
    origins = [month_number(day.year, day.month) for day in days]
    return wide.set_axis(origins).sort_index().stack().dropna()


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

"""A net's one-step forecasts inside its sample."""

import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.calendar import YEAR, Calendar

FITTED_MONTHS = YEAR


def fitted_table(fitted: Floats, periods: Ints, calendar: Calendar) -> pd.DataFrame:
    cells = pd.MultiIndex.from_product(
        [range(len(fitted)), calendar.texts(periods)], names=["row", calendar.unit]
    )
    return pd.DataFrame({"value": fitted.ravel()}, cells).reset_index()

"""A net's one-step forecasts inside its sample."""

import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.months import YEAR, month_texts

FITTED_MONTHS = YEAR


def fitted_table(fitted: Floats, months: Ints) -> pd.DataFrame:
    cells = pd.MultiIndex.from_product(
        [range(len(fitted)), month_texts(months)], names=["row", "month"]
    )
    return pd.DataFrame({"value": fitted.ravel()}, cells).reset_index()

"""The layout of one series as a calendar: a row a year, and a column a month."""

import numpy as np
import pandas as pd

from konjunktur.calendar import YEAR
from konjunktur.sources.reader.across import HEADER_ROWS
from konjunktur.sources.reader.dates import MONTHS, is_year
from konjunktur.sources.reader.numbers import Numbers
from konjunktur.sources.reader.table import Cells, plain


def years_by_months(numbers: Numbers) -> Cells | None:
    grid = numbers.grid
    for row in range(min(len(grid.codes), HEADER_ROWS)):
        header = [plain(text) for text in grid.text(row, slice(None))]
        months = {column: MONTHS[text] for column, text in enumerate(header) if text in MONTHS}
        if len(months) != YEAR or not min(months):
            continue
        years = grid.text(slice(None), min(months) - 1)
        rows = np.array([r for r in range(row + 1, len(years)) if is_year(years[r])], dtype=int)
        if len(rows):
            return Cells(
                pd.Categorical(["series"] * YEAR * len(rows)),
                pd.Categorical([f"{year}-{m}" for year in years[rows] for m in months.values()]),
                grid.codes[rows][:, list(months)].ravel(),
                rows.repeat(YEAR),
                {},
                {},
                "years down and months across",
            )
    return None

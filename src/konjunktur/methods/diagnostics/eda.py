"""Describe every node of a panel. This sees all months, so no forecast may use it."""

from collections import defaultdict

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.history import fill_gaps
from konjunktur.months import YEAR, month_texts
from konjunktur.panel import Panel
from konjunktur.timeseries.correlation import acf, pacf
from konjunktur.timeseries.decomposition import decompose
from konjunktur.timeseries.stationarity import adf, differences_needed, kpss

LAGS = 2 * YEAR
# STL needs two years, and the tests some months beyond a seasonal difference.
FEWEST_MONTHS = 2 * YEAR + 4
BATCH = 2000
COLUMNS = {
    "stationarity": [
        *("adf", "adf_p", "kpss", "kpss_p", "differences", "seasonal_differences"),
        *("trend_strength", "seasonal_strength"),
    ],
    "decomposition": ["month", "trend", "seasonal", "remainder"],
    "correlations": ["lag", "acf", "pacf", "acf_of_changes", "pacf_of_changes"],
}


def explore(panel: Panel) -> dict[str, pd.DataFrame]:
    """The tables of `COLUMNS`, each led by level and id. Short series have no rows."""
    values, nodes = fill_gaps(panel.actuals), panel.hierarchy.nodes[["level", "id"]]
    spans = pd.DataFrame(
        {"start": np.isnan(values).sum(axis=1), "end": panel.last_observed - panel.months[0] + 1}
    )
    calendar = pd.Categorical(month_texts(panel.months))
    nodes, parts = nodes.astype("category"), defaultdict(list)
    for (start, end), rows in spans.groupby(["start", "end"]).indices.items():
        if end - start < FEWEST_MONTHS:
            continue
        for batch in np.array_split(rows, -(-len(rows) // BATCH)):
            for name, table in describe(values[batch, start:end], calendar[start:end]).items():
                keys = nodes.iloc[batch.repeat(len(table) // len(batch))].reset_index(drop=True)
                parts[name].append(keys.join(table))
    return {
        name: pd.concat(
            parts[name] or [pd.DataFrame(columns=["level", "id", *columns])], ignore_index=True
        )
        for name, columns in COLUMNS.items()
    }


def describe(values: Floats, months: pd.Categorical) -> dict[str, pd.DataFrame]:
    count, length = values.shape
    parts, lags = decompose(values), min(LAGS, length // 2 - 1)
    of_levels, of_changes = acf(values, lags), acf(np.diff(values), lags)
    strengths = parts.strength(parts.trend), parts.strength(parts.seasonal)
    correlations = of_levels, pacf(of_levels), of_changes, pacf(of_changes)
    columns = {
        "stationarity": [*adf(values), *kpss(values), *differences_needed(values), *strengths],
        "decomposition": [months[np.tile(np.arange(length), count)], *map(np.ravel, parts)],
        "correlations": [np.tile(np.arange(1, lags + 1), count), *map(np.ravel, correlations)],
    }
    return {
        name: pd.DataFrame(dict(zip(COLUMNS[name], columns[name], strict=True))) for name in COLUMNS
    }

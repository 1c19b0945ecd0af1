"""Describe every node of a panel."""

from collections import defaultdict

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Tables
from konjunktur.calendar import Calendar
from konjunktur.gaps import fill_gaps
from konjunktur.methods.seasonal import Adjustment
from konjunktur.panel import Panel
from konjunktur.timeseries.correlation import acf, pacf
from konjunktur.timeseries.decomposition import with_season
from konjunktur.timeseries.stationarity import adf, differences_needed, kpss

# A season needs two years, and the tests this many values more.
SPARE_PERIODS = 4
BATCH = 2000


def table_columns(calendar: Calendar) -> dict[str, list[str]]:
    return {
        "stationarity": [
            *("adf", "adf_p", "kpss", "kpss_p", "differences", "seasonal_differences"),
            *("trend_strength", "seasonal_strength"),
        ],
        "decomposition": [calendar.unit, "trend", "seasonal", "remainder"],
        "correlations": ["lag", "acf", "pacf", "acf_of_changes", "pacf_of_changes"],
    }


def describe_series(panel: Panel) -> Tables:
    """Tests, components and autocorrelations by level and id. Short series have no rows."""
    calendar, nodes = panel.calendar, panel.hierarchy.nodes[["level", "id"]].astype("category")
    values, ends = fill_gaps(panel.actuals, calendar), panel.columns(panel.last_observed) + 1
    season = Adjustment.of(panel.history(), panel.hierarchy).season
    spans = pd.DataFrame({"start": np.isnan(values).sum(axis=1), "end": ends})
    periods, parts = pd.Categorical(calendar.texts(panel.periods)), defaultdict(list)
    for (start, end), rows in spans.groupby(["start", "end"]).indices.items():
        if end - start < 2 * calendar.year + SPARE_PERIODS:
            continue
        for batch in np.array_split(rows, -(-len(rows) // BATCH)):
            tables = describe(
                values[batch, start:end], season[batch, start:end], periods[start:end], calendar
            )
            for name, table in tables.items():
                keys = nodes.iloc[batch.repeat(len(table) // len(batch))].reset_index(drop=True)
                parts[name].append(keys.join(table))
    return {
        name: pd.concat(
            parts[name] or [pd.DataFrame(columns=["level", "id", *columns])], ignore_index=True
        )
        for name, columns in table_columns(calendar).items()
    }


def describe(values: Floats, season: Floats, periods: pd.Categorical, calendar: Calendar) -> Tables:
    count, length = values.shape
    parts, lags = with_season(values, season, calendar), min(2 * calendar.year, length // 2 - 1)
    of_levels, of_changes = acf(values, lags), acf(np.diff(values), lags)
    tests = *adf(values, calendar), *kpss(values), *differences_needed(values, calendar)
    correlations = of_levels, pacf(of_levels), of_changes, pacf(of_changes)
    columns = {
        "stationarity": [*tests, parts.strength(parts.trend), parts.strength(parts.seasonal)],
        "decomposition": [periods[np.tile(np.arange(length), count)], *map(np.ravel, parts)],
        "correlations": [np.tile(np.arange(1, lags + 1), count), *map(np.ravel, correlations)],
    }
    return {
        name: pd.DataFrame(dict(zip(titles, columns[name], strict=True)))
        for name, titles in table_columns(calendar).items()
    }

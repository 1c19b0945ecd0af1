"""The least and the most that a forecast or a bound may be."""

import numpy as np

from konjunktur.forecasts import Forecasts, positions
from konjunktur.hierarchy import Hierarchy
from konjunktur.panel import Panel


def within_limits(forecasts: Forecasts, panel: Panel, hierarchy: Hierarchy) -> Forecasts:
    """Clip values and bounds. Zero is a limit for as long as no value has been below it.

    `upper_limit` is one series' limit, so a sum may reach it once for each series that it holds.
    """
    structure = panel.structure
    been_negative = np.maximum.accumulate(
        (panel.trusted(int(forecasts.origins[0])) < 0).any(axis=0)
    )
    unbounded = been_negative[panel.columns(forecasts.origins)] | structure.may_be_negative
    lower = np.where(unbounded, -np.inf, 0.0)[:, None]
    upper = np.array(np.inf if structure.upper_limit is None else structure.upper_limit)
    if structure.sums:
        counts = hierarchy.series_counts[positions(hierarchy.labels, forecasts.nodes)]
        upper = upper * counts[:, None, None]
    return forecasts.map(lambda array: np.clip(array, lower, upper))

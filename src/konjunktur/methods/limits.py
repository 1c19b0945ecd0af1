"""The least and the most that a forecast or a bound may be."""

from dataclasses import replace

import numpy as np

from konjunktur.arrays import Floats, Ints
from konjunktur.forecasts import Forecasts, positions
from konjunktur.hierarchy import Hierarchy
from konjunktur.panel import Panel


def series_limits(panel: Panel, origins: Ints) -> tuple[Floats, float]:
    """The lower limit by origin, and the upper. Zero is one while no value has been below it."""
    structure = panel.structure
    been_negative = np.maximum.accumulate((panel.trusted(int(origins[0])) < 0).any(axis=0))
    unbounded = been_negative[panel.columns(origins)] | structure.may_be_negative
    upper = np.inf if structure.upper_limit is None else structure.upper_limit
    return np.where(unbounded, -np.inf, 0.0), upper


def within_limits(forecasts: Forecasts, panel: Panel, hierarchy: Hierarchy) -> Forecasts:
    """A sum may reach the upper limit once for each series that it holds."""
    lower, upper = series_limits(panel, forecasts.origins)
    counts = hierarchy.series_counts[positions(hierarchy.labels, forecasts.nodes), None, None]
    most = upper * counts if panel.structure.sums else upper
    return replace(forecasts, values=np.clip(forecasts.values, lower[:, None], most))

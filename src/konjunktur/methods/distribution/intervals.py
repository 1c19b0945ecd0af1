"""The published model on every level: its bounds at all origins, and the live forecast."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints, changes
from konjunktur.forecasts import Forecasts
from konjunktur.methods.distribution.conformal import COVERAGES, Level
from konjunktur.months import month_texts
from konjunktur.panel import Panel

BOUNDS = ["lo_80", "hi_80", "lo_95", "hi_95"]


def half_widths(panel: Panel, published: Forecasts) -> dict[int, Floats]:
    """A parent's interval comes from its own errors: its children's are strongly correlated.

    A child with a gap or a late start does not cost its parents their record.
    """
    hierarchy, origins = panel.hierarchy, published.origins
    misses = panel.outcomes(origins, published.horizon) - published.values
    errors = hierarchy.add_up_known(misses[: hierarchy.series_count])
    moves = hierarchy.add_up_known(changes(panel.target))
    sizes = np.abs(hierarchy.add_up_known(panel.target))
    levels = [
        Level(moves[rows], sizes[rows], errors[rows], origins - panel.months[0]).half_widths()
        for rows in hierarchy.levels.values()
    ]
    return {share: np.concatenate([level[share] for level in levels]) for share in COVERAGES}


def bounds(
    panel: Panel, forecasts: Floats, widths: dict[int, Floats], origins: Ints
) -> dict[str, Floats]:
    return {
        f"{side}_{coverage}": panel.within_limits(forecasts + sign * width, origins)
        for coverage, width in widths.items()
        for side, sign in (("lo", -1), ("hi", 1))
    }


def live_forecasts(panel: Panel, published: Forecasts, widths: dict[int, Floats]) -> pd.DataFrame:
    """Each node's forecast from its own last month, which is an origin of the backtest.

    A parent ends with its slowest child. It adds up what the others have since reported or are
    now forecast to, so the table is coherent month by month.
    """
    hierarchy, last, steps = panel.hierarchy, panel.last_observed, np.arange(published.horizon)
    nodes = np.arange(len(last))
    at = np.minimum(np.searchsorted(published.origins, last), len(published.origins) - 1)
    own = published.values[nodes, at]
    columns = (last - panel.months[0] + 1)[:, None] + steps
    paths = panel.continued(own[: hierarchy.series_count])
    forecast = np.take_along_axis(hierarchy.add_up(paths), columns, axis=1)

    table = hierarchy.nodes.iloc[nodes.repeat(len(steps))].assign(
        month=month_texts((columns + panel.months[0]).ravel()),
        horizon=np.tile(steps + 1, len(nodes)),
        forecast=forecast.ravel(),
    )
    latest = {coverage: width[nodes, at, np.newaxis] for coverage, width in widths.items()}
    limits = bounds(panel, forecast[:, np.newaxis], latest, published.origins[-1:])
    return table.assign(**{name: x.ravel() for name, x in limits.items()}).reset_index(drop=True)

"""The published model on every level: its bounds at all origins, and the live forecast."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.ensemble.intervals import Level
from konjunktur.forecasts import Forecasts
from konjunktur.months import month_texts
from konjunktur.panel import Panel

BOUNDS = ["lo_80", "hi_80", "lo_95", "hi_95"]


def bounds(panel: Panel, published: Forecasts) -> dict[str, Floats]:
    """A parent's interval comes from its own errors: its children's are strongly correlated."""
    origins, values = published.origins, published.values
    errors = panel.outcomes(origins, published.horizon) - values
    levels = [
        Level(panel.actuals[rows], errors[rows], origins - panel.months[0]).half_widths()
        for rows in panel.hierarchy.levels.values()
    ]
    return {
        f"{side}_{coverage}": panel.within_limits(
            values + sign * np.concatenate([level[coverage] for level in levels]), origins
        )
        for coverage in levels[0]
        for side, sign in (("lo", -1), ("hi", 1))
    }


def live_forecasts(panel: Panel, published: Forecasts, limits: dict[str, Floats]) -> pd.DataFrame:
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
    for name, bound in limits.items():
        moved = (bound[nodes, at] + forecast - own)[:, np.newaxis]
        table[name] = panel.within_limits(moved, np.array([panel.last_month])).ravel()
    return table.reset_index(drop=True)

"""The ensemble on every level: its bounds at all origins, and the live forecast."""

from dataclasses import replace

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, changes
from konjunktur.forecasts import COVERAGES, ENSEMBLE, ByModel, Forecasts, Given, by_model
from konjunktur.methods.distribution.conformal import ConformalIntervals
from konjunktur.methods.limits import within_limits
from konjunktur.panel import Panel


def add_intervals(panel: Panel, ensembles: Given) -> tuple[ByModel, pd.DataFrame]:
    """In this order: the series are added up, all nodes get bounds, and those are limited."""
    ensemble = panel.hierarchy.complete(by_model(ensembles)[ENSEMBLE])
    widths = half_widths(panel, ensemble)
    return {ENSEMBLE: bounded(panel, ensemble, widths)}, live_forecasts(panel, ensemble, widths)


def half_widths(panel: Panel, ensemble: Forecasts) -> dict[int, Floats]:
    """A parent's interval comes from its own errors: its children's are strongly correlated.

    A child with a gap or a late start does not cost its parents their record.
    """
    hierarchy, origins = panel.hierarchy, ensemble.origins
    misses = panel.outcomes(origins, ensemble.horizon) - ensemble.values
    errors = hierarchy.add_up_known(misses[: hierarchy.series_count], origins)
    moves = hierarchy.add_up_known(changes(panel.target), panel.periods)
    sizes = np.abs(hierarchy.add_up_known(panel.target, panel.periods))
    levels = [
        ConformalIntervals(
            moves[rows], sizes[rows], errors[rows], panel.columns(origins), panel.calendar
        ).half_widths()
        for rows in hierarchy.levels.values()
    ]
    return {share: np.concatenate([level[share] for level in levels]) for share in COVERAGES}


def bounded(panel: Panel, forecasts: Forecasts, widths: dict[int, Floats]) -> Forecasts:
    bounds = {
        f"{side}_{coverage}": forecasts.values + sign * width
        for coverage, width in widths.items()
        for side, sign in (("lo", -1), ("hi", 1))
    }
    return within_limits(replace(forecasts, bounds=bounds), panel, panel.hierarchy)


def live_forecasts(panel: Panel, ensemble: Forecasts, widths: dict[int, Floats]) -> pd.DataFrame:
    """Each node's forecast from its own last period, which is an origin of the backtest.

    A parent ends with its slowest child. It adds up what the others have since reported or are
    now forecast to, so the table is coherent period by period.
    """
    hierarchy, last, steps = panel.hierarchy, panel.last_observed, np.arange(ensemble.horizon)
    nodes, periods = np.arange(len(last)), last[:, None] + 1 + steps
    at = np.minimum(np.searchsorted(ensemble.origins, last), len(ensemble.origins) - 1)
    paths = hierarchy.add_up(*panel.continued(ensemble.values[nodes, at][: hierarchy.series_count]))
    values = np.take_along_axis(paths, panel.columns(periods), axis=1)[:, np.newaxis]
    live = bounded(
        panel,
        replace(ensemble, origins=ensemble.origins[-1:], values=values),
        {coverage: width[nodes, at, np.newaxis] for coverage, width in widths.items()},
    )
    columns = {
        panel.calendar.unit: panel.calendar.texts(periods.ravel()),
        "horizon": np.tile(steps + 1, len(nodes)),
        "forecast": live.values.ravel(),
        **{name: bound.ravel() for name, bound in live.bounds.items()},
    }
    return hierarchy.nodes.iloc[nodes.repeat(len(steps))].assign(**columns).reset_index(drop=True)

"""The ensemble on every level: its bounds at all origins, and the live forecast."""

from dataclasses import replace

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, changes
from konjunktur.forecasts import COVERAGES, ENSEMBLE, ByModel, Forecasts, Given, by_model
from konjunktur.methods.distribution import doubts
from konjunktur.methods.distribution.conformal import ConformalIntervals
from konjunktur.methods.limits import within_limits
from konjunktur.methods.scales import error_scales
from konjunktur.panel import Panel

Widths = dict[int, Floats]


def add_intervals(panel: Panel, ensembles: Given) -> tuple[ByModel, pd.DataFrame]:
    """In this order: the series are added up, past errors give each node's widths, missing values
    widen them, the widest interval spans what is in doubt, and the limits apply."""
    hierarchy = panel.hierarchy
    ensemble = hierarchy.complete(by_model(ensembles)[ENSEMBLE])
    usual = half_widths(panel, ensemble)
    widths = {c: doubts.widened_by_delays(panel, w, ensemble.origins) for c, w in usual.items()}
    ahead = bounded(panel, ensemble, widths, doubts.other_outcomes(panel, ensemble.origins))
    return {ENSEMBLE: ahead}, live_forecasts(panel, ahead, usual)


def half_widths(panel: Panel, ensemble: Forecasts) -> Widths:
    """A value that was believed at first and set aside later leaves the record from then on."""
    suspects, origins = panel.suspects, ensemble.origins
    later = suspects.since[(suspects.since > suspects.periods) & (suspects.since <= origins[-1])]
    widths: Widths = {}
    for since in np.union1d(later[later > origins[0]], origins[:1]).tolist():
        for coverage, width in widths_from(panel, ensemble, since).items():
            widths.setdefault(coverage, width)[:, origins >= since] = width[:, origins >= since]
    return widths


def widths_from(panel: Panel, ensemble: Forecasts, since: int) -> Widths:
    """A parent's interval comes from its own errors: its children's are strongly correlated.

    A child with a gap or a late start does not cost its parents their record.
    """
    hierarchy, origins, target = panel.hierarchy, ensemble.origins, panel.trusted(since)
    misses = (panel.outcomes(origins, ensemble.horizon, target) - ensemble.values)[: len(target)]
    # A forecast from a value that was missing or wrong says nothing about the usual error.
    misses[np.isnan(target[:, panel.columns(origins)])] = np.nan
    errors = hierarchy.add_up_known(misses, origins)
    moves = hierarchy.add_up_known(changes(target), panel.periods)
    sizes = np.abs(hierarchy.add_up_known(target, panel.periods))
    levels = [
        ConformalIntervals(
            error_scales(moves[rows], sizes[rows], panel.calendar),
            errors[rows],
            panel.columns(origins),
            panel.calendar,
        ).half_widths()
        for rows in hierarchy.levels.values()
    ]
    return {share: np.concatenate([level[share] for level in levels]) for share in COVERAGES}


def bounded(panel: Panel, forecasts: Forecasts, widths: Widths, shifts: Floats) -> Forecasts:
    """`shifts` lead, by node and origin, to another outcome that the widest interval must span."""
    bounds = {}
    for coverage, width in widths.items():
        shift = shifts[..., None] if coverage == max(COVERAGES) else 0.0
        bounds[f"lo_{coverage}"] = forecasts.values - width + np.minimum(shift, 0)
        bounds[f"hi_{coverage}"] = forecasts.values + width + np.maximum(shift, 0)
    # A parent with one child is that child.
    bounds = {name: bound[panel.hierarchy.twins] for name, bound in bounds.items()}
    return within_limits(replace(forecasts, bounds=bounds), panel, panel.hierarchy)


def live_forecasts(panel: Panel, ahead: Forecasts, usual: Widths) -> pd.DataFrame:
    """The last origin's forecasts. Before them, at horizons up to 0, stand estimates of the last
    periods for each node that lacks them."""
    last, parts = ahead.origins[-1:], [ahead.at(ahead.origins[-1:])]
    delays = panel.last_period - panel.last_observed
    if longest := int(delays.max()):
        missing = replace(parts[0], values=panel.filled[:, np.newaxis, -longest:], bounds={})
        widths = {c: doubts.of_missing(panel, w[:, -1, 0], longest) for c, w in usual.items()}
        parts.insert(0, bounded(panel, missing, widths, doubts.other_outcomes(panel, last)))
    horizons = np.arange(1 - longest, ahead.horizon + 1)
    nodes, steps = np.nonzero(horizons > -delays[:, None])
    arrays = [{"forecast": part.values, **part.bounds} for part in parts]
    columns = {
        panel.calendar.unit: np.array(panel.calendar.texts(panel.last_period + horizons))[steps],
        "horizon": horizons[steps],
        **{name: np.dstack([each[name] for each in arrays])[nodes, 0, steps] for name in arrays[0]},
    }
    return panel.hierarchy.nodes.iloc[nodes].assign(**columns).reset_index(drop=True)

"""Move the series' forecasts toward their parents' own, as far as that has paid.

A parent is smoother than its parts, and their forecasts are about medians, which do not add up.
"""

from dataclasses import replace

import numpy as np

from konjunktur.arrays import Floats, Ints, forward_filled, known_mean, or_zero, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.filters import trailing_mean
from konjunktur.forecasts import ByModel, Forecasts, merged
from konjunktur.methods.limits import within_limits
from konjunktur.methods.scales import node_scales
from konjunktur.panel import Panel

# The share of the gap that is closed before any error is known, and how firmly that is held.
PRIOR_SHARE, PRIOR_PRECISION = 0.15, 3
HALF_LIFE_MONTHS = 5 * YEAR
# The most of a parent that may be missing, and in usual errors, where a shock begins.
MOST_LACKING, SHOCK = 0.1, 2


def meet_parents(panel: Panel, averages: ByModel, *direct: ByModel) -> ByModel:
    """The ensembles' forecasts of the series. `direct` are forecasts of the parents."""
    ensembles, models = averages, merged(*direct).values()
    if not (models and panel.hierarchy.groupings):
        return ensembles
    tree = panel.hierarchy
    parents = tree.labels[tree.series_count :]
    mean = np.mean([each.select(parents).values for each in models], axis=0)
    return {
        name: within_limits(moved(panel, each.select(tree.series), mean), panel, tree)
        for name, each in ensembles.items()
    }


def nearly_known(panel: Panel, origin: int) -> Floats:
    """Node x period, as first seen. A small child's recent mean stands in for its missing value."""
    tree, target, periods = panel.hierarchy, panel.trusted(origin), panel.periods
    usual = trailing_mean(forward_filled(target), panel.calendar.year)
    lacking, whole = (tree.add_up(np.abs(usual) * at, periods) for at in (np.isnan(target), 1))
    values = tree.add_up(np.where(np.isnan(target), usual, target), periods)
    return np.where(lacking <= MOST_LACKING * whole, values, np.nan)


def moved(panel: Panel, forecasts: Forecasts, direct: Floats) -> Forecasts:
    """Level by level, upward. A parent's series share its move by their usual errors."""
    tree, origins, values = panel.hierarchy, forecasts.origins, forecasts.values
    count, columns, target = len(values), panel.columns(origins), panel.trusted(int(origins[0]))
    outcomes = panel.outcomes(origins, forecasts.horizon, target)
    scales = node_scales(panel, target)[:, columns, None]
    together = tree.add_up(scales[:count], origins)
    # A parent that lacks much of its last value knows less than its children do.
    informed = np.isfinite(nearly_known(panel, int(origins[0]))[:, columns])
    informed &= tree.series_counts[:, None] > 1
    for level, groups in tree.groupings.items():
        rows = tree.levels[level]
        sums = tree.add_up(values, origins)[rows]
        gaps = or_zero(direct[rows.start - count : rows.stop - count] - sums)
        gaps *= informed[rows, :, None]
        shares = paying_shares(gaps, outcomes[rows] - sums, scales[rows], origins, panel.calendar)
        values = values + scales[:count] * ratio(shares[:, None] * gaps, together[rows])[groups]
    return replace(forecasts, values=values)


def paying_shares(
    gaps: Floats, errors: Floats, scales: Floats, origins: Ints, calendar: Calendar
) -> Floats:
    """By origin, a robust regression of the sums' known errors on their gaps, within 0 and 1."""
    steps = np.arange(1, gaps.shape[2] + 1)
    usual = scales * np.sqrt(steps)
    # All forecasts miss a shock, which must not outweigh years of ordinary periods.
    missed = np.maximum(np.minimum(np.abs(errors), np.abs(errors - gaps)), np.abs(gaps))
    weights = ratio(1.0, np.maximum(usual, missed / SHOCK) ** 2, np.nan)
    # Longer horizons overlap, and a level's parents are so alike that they count as one.
    worth = 1 / steps / len(steps)
    products, squares = (known_mean(weights * gaps * x, 0) * worth for x in (errors, gaps))
    age = origins[:, None, None] - (origins[:, None] + steps)
    discounts = np.where(age >= 0, calendar.discount(np.abs(age), HALF_LIFE_MONTHS), 0.0)
    evidence, precision = (np.tensordot(discounts, x) for x in (products, squares))
    return ((PRIOR_PRECISION * PRIOR_SHARE + evidence) / (PRIOR_PRECISION + precision)).clip(0, 1)

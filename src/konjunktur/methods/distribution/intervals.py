"""The ensemble on every level and from every origin, with what its distribution says."""

from dataclasses import replace

import numpy as np
import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.calendar import YEAR
from konjunktur.forecasts import BOUNDS, DETAILS, ENSEMBLE, ByModel
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.distribution.averages import Averages
from konjunktur.methods.distribution.joint import distributions, with_missing_periods
from konjunktur.methods.distribution.reading import read
from konjunktur.methods.seasonal import Adjustment
from konjunktur.panel import Panel


def add_intervals(
    panel: Panel, schedule: Schedule, ensembles: ByModel
) -> tuple[ByModel, ByModel, pd.DataFrame, Tables]:
    """The bounds at all origins; at the scored ones also the chances and scores, and the annual
    averages; and the live distribution."""
    tree, history, origins = panel.hierarchy, panel.history(), schedule.origins
    series = ensembles[ENSEMBLE].select(tree.series).at(origins)
    ensemble, years = tree.complete(series), list[pd.DataFrame]()
    scored = ensemble.at(schedule.scored)
    bounds = {name: np.empty_like(ensemble.values) for name in BOUNDS}
    details = {name: np.empty_like(scored.values) for name in DETAILS}
    for number, distribution in enumerate(distributions(panel, series)):
        origin, horizons = distribution.origin, distribution.horizons
        is_scored = origin in schedule.scored
        averages = Averages.of(panel.calendar, origin, horizons, [YEAR] if is_scored else [])
        steps, sums = read(distribution, tree, averages.weights)
        for name, values in (found := steps.bounds).items():
            bounds[name][:, number] = values
        if is_scored:
            seen = Adjustment.of(history.until(origin), tree, schedule.horizon)
            outcomes = panel.outcomes(origins[[number]], schedule.horizon)[:, 0]
            found["rise_above"] = seen.rise_above(horizons)
            found |= {
                "p_rise": steps.chance_above(found["rise_above"]),
                "crps": steps.crps(outcomes),
            }
            table = averages.table(
                tree.nodes[["level", "id"]].assign(origin=panel.calendar.text(origin)),
                np.full(len(outcomes), origin),
                sums.around(averages.means(seen.values, steps.forecasts)),
                actual=averages.means(seen.values, outcomes),
            )
            for name, values in found.items():
                details[name][:, len(years)] = values
            years.append(table)
    live = with_missing_periods(distribution, panel).tables(panel.series["id"])
    intervals, chances = replace(ensemble, details=bounds), replace(scored, details=details)
    return {ENSEMBLE: intervals}, {ENSEMBLE: chances}, pd.concat(years, ignore_index=True), live

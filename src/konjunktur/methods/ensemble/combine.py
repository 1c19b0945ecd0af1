"""The ensemble stage: weigh the members at every origin, by accuracy and by each other scheme."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.forecasts import ENSEMBLE, ByModel, Forecasts, merged
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.ensemble.accuracy import accuracy_weights
from konjunktur.methods.ensemble.members import Members
from konjunktur.methods.ensemble.schemes import SCHEMES, equal
from konjunktur.methods.limits import within_limits
from konjunktur.methods.scales import node_scales
from konjunktur.panel import Panel
from konjunktur.study.methods import Ensemble, ensemble_name

TOO_FEW = "Too few past errors: equal weights."
NONE_REACHED = "No model reached the entropy threshold: equal weights."


def combine_members(
    panel: Panel, schedule: Schedule, names: list[str], settings: Ensemble, *given: ByModel
) -> tuple[ByModel, pd.DataFrame]:
    """Each ensemble's forecasts of the series, and a table of all entropies and weights."""
    models, hierarchy, origins = merged(*given), panel.hierarchy, schedule.origins
    target = panel.trusted(int(origins[0]))
    series = [models[name].select(hierarchy.series).at(origins) for name in names]
    forecasts = [hierarchy.complete(each).values for each in series]
    outcomes = panel.outcomes(origins, schedule.horizon, target)
    scales = node_scales(panel, target)[:, panel.columns(origins)]
    levels = [
        Members(
            [each[rows] for each in forecasts],
            outcomes[rows],
            scales[rows],
            origins,
            panel.calendar,
            settings,
        )
        for rows in hierarchy.levels.values()
    ]
    combined, weights = combine(levels[0], names, levels[1:])
    ensembles = {
        name: within_limits(
            Forecasts(hierarchy.series, origins, panel.calendar, v), panel, hierarchy
        )
        for name, v in combined.items()
    }
    return ensembles, weights


def combine(
    members: Members, names: list[str], parents: Sequence[Members] = ()
) -> tuple[dict[str, Floats], pd.DataFrame]:
    """One set of weights serves all series, so an ensemble of coherent forecasts is coherent."""
    count = len(members.origins)
    weights = {ENSEMBLE: accuracy_weights(members, parents)}
    remarks = {ENSEMBLE: np.full(count, "")}
    for scheme in members.settings.compare:
        found = [SCHEMES[scheme](members, number) for number in range(count)]
        name = ensemble_name(scheme)
        weights[name] = np.array([equal(members, 0) if row is None else row for row in found])
        judged = (scheme == "threshold") & np.isfinite(members.entropies).any(axis=1)
        given_up = [row is None for row in found]
        remarks[name] = np.where(given_up, np.where(judged, NONE_REACHED, TOO_FEW), "")
    cells = pd.MultiIndex.from_product(
        [list(weights), members.calendar.texts(members.origins), names],
        names=["ensemble", "origin", "model"],
    )
    columns = {
        "entropy": np.tile(members.entropies.ravel(), len(weights)),
        "weight": np.ravel(list(weights.values())),
        "remark": np.repeat(list(remarks.values()), len(names)),
    }
    forecasts = {
        name: reduce(np.add, map(np.multiply, each.T[..., None], members.forecasts))
        for name, each in weights.items()
    }
    return forecasts, pd.DataFrame(columns, cells).reset_index()

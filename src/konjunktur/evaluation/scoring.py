"""The evaluation stage."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from konjunktur.arrays import Tables, known_mean, ratio
from konjunktur.evaluation.breakdowns import errors_by_group, mean_errors, residual_entropy
from konjunktur.evaluation.cells import Scored, tidy
from konjunktur.evaluation.leaderboard import leaderboard
from konjunktur.evaluation.metrics import error, mase_scale, measures
from konjunktur.evaluation.significance import significance
from konjunktur.forecasts import ENSEMBLE, ByModel
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel
from konjunktur.study.methods import Entry


def score(
    panel: Panel, schedule: Schedule, calibration: Tables, entries: list[Entry], *given: ByModel
) -> tuple[pd.DataFrame, pd.DataFrame, Tables]:
    """The leaderboard, the tests of its differences, and where and when the errors fell."""
    scored, tree = Scored.of(panel, schedule, *given), panel.hierarchy
    scales, bottom = mase_scale(panel, int(schedule.scored[0])), panel.structure.levels[0]
    # In one unit, the largest series would decide every test. A short panel has no scales.
    units = scales if (scales > 0).any() else np.ones_like(scales)
    by_horizon, by_origin, by_node, entropies = [], [], [], {}
    for model in scored.models:
        for level, cells in scored.by_level(model):
            errors, rows = error(cells), tree.levels[level]
            by_horizon.append(measures(cells | {"scale": scales[rows]}, (1, 2)))
            scaled = known_mean(ratio(np.abs(errors), units[rows], np.nan), 2, np.nan)
            by_origin.append(mean_errors(errors, 2) | {"scaled": scaled})
            if model == ENSEMBLE:
                by_node.append(pd.DataFrame(mean_errors(errors, (0, 1))))
            if level == bottom:
                entropies[model] = residual_entropy(errors[0].T)

    labels: dict[str, Iterable[object]] = {
        "model": scored.models,
        "level": tree.levels,
        "horizon": range(1, schedule.horizon + 1),
    }
    measured = tidy(by_horizon, **labels)
    origins = tidy(by_origin, **labels, origin=panel.calendar.texts(schedule.scored))
    tests = significance(origins.assign(mae=origins.pop("scaled")).dropna(), schedule.spacing)
    nodes = tree.nodes[["level", "id"]].join(pd.concat(by_node, ignore_index=True)).dropna()
    breakdowns = {
        "by_origin": origins,
        "by_series": nodes.reset_index(drop=True),
        "by_group": errors_by_group(panel, nodes[nodes["level"] == bottom]),
        "entropy": pd.DataFrame(entropies.items(), columns=["model", "entropy"]).dropna(),
    }
    crps = calibration["by_horizon"][["level", "horizon", "crps"]].assign(model=ENSEMBLE)
    return leaderboard(panel, measured, entries, tests).merge(crps, how="left"), tests, breakdowns

"""The evaluation stage."""

import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.evaluation.breakdowns import errors_by, errors_by_group, residual_entropy
from konjunktur.evaluation.leaderboard import leaderboard
from konjunktur.evaluation.metrics import with_scales
from konjunktur.evaluation.significance import significance
from konjunktur.forecasts import ENSEMBLE
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel
from konjunktur.study.methods import Entry


def score(
    panel: Panel,
    schedule: Schedule,
    backtest: pd.DataFrame,
    calibration: Tables,
    entries: list[Entry],
) -> tuple[pd.DataFrame, pd.DataFrame, Tables]:
    """The leaderboard, the tests of its differences, and where and when the errors fell."""
    bottom, backtest = panel.structure.levels[0], with_scales(backtest, panel)
    keys = ["model", "level", "horizon", "origin"]
    by_origin = errors_by(backtest, keys)
    # In one unit, the largest series would decide every test. A short panel has no scales.
    scales = backtest["scale"].where(backtest["scale"] > 0) if backtest["scale"].any() else 1.0
    scaled = backtest.assign(
        forecast=backtest["forecast"] / scales, actual=backtest["actual"] / scales
    )
    by_node = errors_by(backtest[backtest["model"] == ENSEMBLE], ["level", "id"])
    tests = significance(errors_by(scaled, keys), schedule.spacing)
    errors = {
        "by_origin": by_origin,
        "by_series": by_node,
        "by_group": errors_by_group(panel, by_node[by_node["level"] == bottom]),
        "entropy": residual_entropy(backtest, bottom),
    }
    crps = calibration["by_horizon"][["level", "horizon", "crps"]].assign(model=ENSEMBLE)
    return leaderboard(panel, backtest, entries, tests).merge(crps, how="left"), tests, errors

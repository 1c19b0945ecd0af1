"""The evaluation stage."""

import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.evaluation.breakdowns import errors_by, errors_by_group, residual_entropy
from konjunktur.evaluation.leaderboard import leaderboard
from konjunktur.evaluation.significance import significance
from konjunktur.forecasts import ENSEMBLE
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel
from konjunktur.study.methods import Entry


def score(
    panel: Panel, schedule: Schedule, backtest: pd.DataFrame, entries: list[Entry]
) -> tuple[pd.DataFrame, pd.DataFrame, Tables]:
    """The leaderboard, the tests of its differences, and where and when the errors fell."""
    bottom = panel.structure.levels[0]
    by_origin = errors_by(backtest, ["model", "level", "horizon", "origin"])
    by_node = errors_by(backtest[backtest["model"] == ENSEMBLE], ["level", "id"])
    tests = significance(by_origin, schedule.spacing)
    errors = {
        "by_origin": by_origin,
        "by_series": by_node,
        "by_group": errors_by_group(panel, by_node[by_node["level"] == bottom]),
        "entropy": residual_entropy(backtest, bottom),
    }
    return leaderboard(panel, backtest, entries, tests), tests, errors

import pandas as pd

from konjunktur.evaluation import outside, spf
from konjunktur.evaluation.breakdowns import errors_by, errors_by_group, residual_entropy
from konjunktur.evaluation.cells import backtest_table
from konjunktur.evaluation.leaderboard import leaderboard
from konjunktur.evaluation.significance import significance
from konjunktur.forecasts import Forecasts, by_model
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.distribution.intervals import BOUNDS
from konjunktur.methods.ensemble.combine import ENSEMBLE
from konjunktur.models.base import Model, Tables
from konjunktur.panel import Panel
from konjunktur.study import Study
from konjunktur.study.inputs import Survey
from konjunktur.study.methods import Backtest


def collect_backtest(
    panel: Panel, settings: Backtest, intervals: pd.DataFrame, *tables: pd.DataFrame
) -> pd.DataFrame:
    models = by_model(*tables)
    bounds = {name: Forecasts.from_table(intervals, name).values for name in BOUNDS}
    scored = Schedule.of(panel, settings, models[ENSEMBLE].horizon).scored
    return backtest_table(panel, models, bounds, scored)


def roster(study: Study, hierarchical: bool) -> pd.DataFrame:
    """Each model's kind, how its parents came about, and the clustering that it uses."""
    added_up = "BU" if hierarchical else ""
    rows = [
        (name, "base", "" if name in study.reconcile else added_up, model.clustering or "")
        for name, model in study.models.items()
    ]
    rows += [(v.name, "reconciled", v.method, v.clustering or "") for v in study.variants]
    ensembles = [ENSEMBLE, *(f"{ENSEMBLE}_{scheme}" for scheme in study.ensemble.compare)]
    rows += [(name, "ensemble", added_up, "") for name in dict.fromkeys(ensembles)]
    return pd.DataFrame(rows, columns=["model", "kind", "reconciler", "clustering"])


def score(
    study: Study, panel: Panel, backtest: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, Tables]:
    bottom = panel.structure.levels[0]
    by_origin = errors_by(backtest, ["model", "level", "horizon", "origin"])
    by_node = errors_by(backtest[backtest["model"] == ENSEMBLE], ["level", "id"])
    tests = significance(by_origin, study.backtest.every)
    board = leaderboard(panel, backtest, roster(study, bool(panel.structure.total)), tests)
    errors = {
        "by_origin": by_origin,
        "by_series": by_node,
        "by_group": errors_by_group(panel, by_node[by_node["level"] == bottom]),
        "entropy": residual_entropy(backtest, bottom),
    }
    return board, tests, errors


def compare_with_spf(
    panel: Panel,
    survey: pd.DataFrame,
    settings: Survey,
    models: dict[str, Model],
    *tables: pd.DataFrame,
) -> pd.DataFrame:
    forecasts = by_model(*tables)
    fixed = [name for name, model in models.items() if model.train_until]
    protocols = {name: "fixed" if name in fixed else "expanding" for name in forecasts}
    return spf.compare(panel, forecasts, protocols, survey, settings.windows)


def compare_with_outside(backtest: pd.DataFrame, forecasts: pd.DataFrame) -> pd.DataFrame:
    return outside.compare(backtest, forecasts)

"""Every model's measures by level and horizon."""

import numpy as np
import pandas as pd

from konjunktur.evaluation.metrics import measure_names
from konjunktur.panel import Panel
from konjunktur.study.methods import Entry

KEYS = ["model", "level", "horizon"]


def leaderboard(
    panel: Panel, table: pd.DataFrame, entries: list[Entry], tests: pd.DataFrame
) -> pd.DataFrame:
    """`table` has the measures. The best model of each level comes first."""
    roster = pd.DataFrame(entries)
    if not panel.structure.total:
        roster["reconciler"] = ""
    order = {
        "height": pd.Index(panel.hierarchy.levels).get_indexer(table["level"]),
        "overall": table.groupby(["level", "model"])["mae"].transform("mean"),
    }
    table = table.assign(**order).sort_values([*order, *KEYS]).drop(columns=list(order))
    table = table.merge(roster, on="model").merge(
        tests[[*KEYS, "p_baseline", "p_best"]], how="left"
    )
    leading = ["model", "kind", "level", "horizon"]
    return table[leading + [column for column in table if column not in leading]]


def over_all_horizons(board: pd.DataFrame, level: str) -> pd.DataFrame:
    """One row a model, best first, with each measure's mean over the level's scored cells."""
    rows = board[board["level"] == level]
    means = rows.filter(measure_names()).assign(rmse=rows["rmse"] ** 2)
    totals = means.mul(rows["cells"], axis=0).groupby(rows["model"], sort=False).sum(min_count=1)
    table = totals.div(rows.groupby("model", sort=False)["cells"].sum(), axis=0)
    kinds = rows.groupby("model", sort=False)["kind"].first()
    return table.assign(rmse=np.sqrt(table["rmse"]), kind=kinds).sort_values("mae", kind="stable")

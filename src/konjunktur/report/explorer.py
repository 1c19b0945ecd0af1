"""The data behind the page's search, map, rankings and diagnostics of one series."""

from typing import Any

import numpy as np
import pandas as pd

from konjunktur.calendar import YEAR
from konjunktur.forecasts import BOUNDS
from konjunktur.methods.clustering import cluster_groups
from konjunktur.report.figures import numbers
from konjunktur.report.results import StudyResults
from konjunktur.report.words import label

# These keep the page light: values of history in all, and nodes that get their diagnostics drawn.
HISTORY_VALUES = 400_000
DIAGNOSED_NODES = 500
HISTORY_MONTHS = 2 * YEAR, 20 * YEAR


def explorer_data(results: StudyResults) -> dict[str, Any]:
    panel, nodes, calendar = results.panel, results.nodes, results.calendar
    fewest, most = map(calendar.periods, HISTORY_MONTHS)
    length = min(max(HISTORY_VALUES // len(nodes), fewest), most, len(panel.periods))
    clusters = cluster_groups(panel, list(results.clusters), results.clusters.values())
    decimals = results.numerals.decimals

    def shown(values: Any) -> Any:
        return numbers(values, decimals)

    hierarchy = panel.hierarchy
    return {
        "decimals": decimals,
        "changeUnit": results.numerals.change_unit,
        "calendar": {"unit": calendar.unit, "frequency": calendar, "months": calendar.months},
        "firstPeriod": int(panel.periods[-length]),
        "seriesCount": hierarchy.series_count,
        "headline": results.headline,
        "levels": [
            {"name": label(level), "start": rows.start, "stop": rows.stop}
            for level, rows in hierarchy.levels.items()
        ],
        "parents": [
            (hierarchy.levels[level].start + at).tolist()
            for level, at in hierarchy.groupings.items()
        ],
        "sums": panel.structure.sums,
        "id": nodes["id"].tolist(),
        "name": nodes["name"].tolist(),
        "lastPeriod": panel.last_period,
        "lastObserved": nodes["last_observed"].tolist(),
        "latest": shown(nodes["latest"]),
        "yearEarlier": shown(results.year_earlier),
        "error": numbers(nodes["mae"], decimals + 1),
        "history": shown(panel.actuals[:, -length:]),
        # Python's rounding, so that the page shows what the CSV's numbers round to.
        **{
            name: [
                [round(value, decimals) for value in row] for row in results.by_node(name).tolist()
            ]
            for name in ("forecast", *BOUNDS)
        },
        "groups": [
            {
                "grouping": label(row.grouping),
                "name": row.group,
                "series": row.series,
                "latest": shown([row.latest])[0],
                "forecast": shown(row.forecast),
            }
            for row in results.groups.itertuples()
        ],
        "clusters": {name: groups.tolist() for name, groups in clusters.items()},
        "diagnostics": diagnostics(results, length),
    }


def diagnostics(results: StudyResults, length: int) -> dict[int, Any]:
    nodes = results.nodes[["level", "id"]].rename_axis("node").reset_index()
    chosen = nodes[
        (nodes.index >= len(nodes) - DIAGNOSED_NODES) | (nodes.index == results.headline)
    ]

    def of_chosen(name: str) -> dict[Any, pd.DataFrame]:
        table = results.eda[name]
        table = table[table["id"].isin(chosen["id"])].astype({"level": "str", "id": "str"})
        return dict(list(table.merge(chosen).groupby("node")))

    tests, parts, correlations = map(of_chosen, ("stationarity", "decomposition", "correlations"))
    decimals = results.numerals.decimals

    def columns(table: pd.DataFrame, names: list[str], decimals: int) -> dict[str, Any]:
        return {name: numbers(table[name].to_numpy()[-length:], decimals) for name in names}

    return {
        int(node): {
            "length": len(parts[node]),
            "tests": dict(
                zip(row.columns[2:], numbers(np.ravel(row.to_numpy()[:, 2:]), 3), strict=True)
            ),
            **columns(parts[node], ["trend", "seasonal", "remainder"], decimals),
            **columns(correlations[node], ["acf_of_changes", "pacf_of_changes"], 2),
        }
        for node, row in tests.items()
    }

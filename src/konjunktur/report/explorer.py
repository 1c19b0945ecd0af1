"""The data behind the page's views.

The page does no arithmetic. It gets each number rounded as it is shown, and ranks that come from
the unrounded ones.
"""

from typing import Any

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.calendar import YEAR
from konjunktur.editions.changes import PARTS
from konjunktur.forecasts import BOUNDS, ENSEMBLE, labels_of
from konjunktur.methods.clustering import cluster_groups
from konjunktur.report.figures import numbers
from konjunktur.report.outlook_tables import scenario_name
from konjunktur.report.results import UNEMPLOYMENT, StudyResults
from konjunktur.report.words import capitalised
from konjunktur.study.judgement import JUDGEMENT, MODEL
from konjunktur.timeseries.stationarity import STRONG_SEASON

# These keep the page light: values in all, and nodes that get their diagnostics drawn.
HISTORY_VALUES, PAST_FORECASTS, DIAGNOSED_NODES = 300_000, 120_000, 500
HISTORY_MONTHS, PAST_MONTHS = (2 * YEAR, 4 * YEAR + 1), (3, 3 * YEAR)
DIAGNOSED_MONTHS = 15 * YEAR
TESTS = ["adf_p", "kpss_p", "trend_strength", "seasonal_strength"]


def explorer_data(results: StudyResults) -> dict[str, Any]:
    panel, calendar, say = results.panel, results.calendar, results.words
    length = affordable(results, HISTORY_VALUES, HISTORY_MONTHS)
    first, last = int(panel.periods[-length]), panel.last_period
    clusters = cluster_groups(panel, list(results.clusters), results.clusters.values())
    periods = range(first, last + results.study.horizon + 1)
    return {
        "decimals": say.decimals,
        "unit": say.unit,
        "changeUnit": say.change_unit,
        "isUnemployment": results.subject == UNEMPLOYMENT,
        "periodMonths": calendar.months,
        "firstPeriod": first,
        "lastPeriod": last,
        "periods": {at: [text := calendar.text(at), say.period(text)] for at in periods},
        "aheads": [say.ahead(step + 1) for step in range(results.study.horizon)],
        "allAhead": say.ahead(1, results.study.horizon),
        "leadStep": results.lead_step,
        "history": numbers(panel.actuals[:, -length:], say.decimals),
        "adjustedLast": numbers(results.adjusted[:, -1], say.decimals),
        **nodes(results),
        **groups(results),
        **measures(results),
        "averages": averages(results),
        "scenarios": scenarios(results),
        "past": past_forecasts(results),
        "changes": changes(results),
        "clusters": {name: groups.tolist() for name, groups in clusters.items()},
        "strongSeason": STRONG_SEASON,
        "diagnostics": diagnostics(results),
    }


def affordable(results: StudyResults, values: int, months: tuple[int, int]) -> int:
    """How many periods of each node the page can carry."""
    fewest, most = map(results.calendar.periods, months)
    return min(max(values // len(results.nodes), fewest), most, len(results.panel.periods))


def nodes(results: StudyResults) -> dict[str, Any]:
    tree, say, table = results.panel.hierarchy, results.words, results.nodes
    return {
        "seriesCount": tree.series_count,
        "headline": results.headline,
        "sums": tree.sums,
        "levels": [
            {
                "key": level,
                "one": say.noun(level)[0],
                "name": capitalised(say.noun(level)[1]),
                "start": rows.start,
                "stop": rows.stop,
            }
            for level, rows in tree.levels.items()
        ],
        "parents": [
            (tree.levels[level].start + at).tolist() for level, at in tree.groupings.items()
        ],
        "id": table["id"].tolist(),
        "name": [
            *table["name"][: tree.series_count],
            *map(say.translated, table["name"][tree.series_count :]),
        ],
        "officialType": results.panel.series.get("official_type", pd.Series())
        .fillna("")
        .astype("str")
        .tolist(),
        "lastObserved": table["last_observed"].tolist(),
    }


def groups(results: StudyResults) -> dict[str, Any]:
    """In the measures, the groups' rows follow the nodes'."""
    say, start, groupings = results.words, len(results.nodes), []
    for name, labels in results.groupings.items():
        codes, names = pd.factorize(labels, sort=True)
        groupings.append(
            {
                "key": name,
                "name": say.heading(name),
                "keys": list(names),
                "groups": list(map(say.translated, names)),
                "of": codes.tolist(),
                "start": start,
                "stop": (start := start + len(names)),
            }
        )
    return {"groupings": groupings}


def measures(results: StudyResults) -> dict[str, Any]:
    decimals, live, groups = results.words.decimals, results.live, results.groups
    unknown = np.full((len(groups), results.study.horizon), np.nan)
    exact = {
        name: np.vstack([values, *groups.get(name, unknown)])
        for name, values in results.measures.items()
    }
    # These are the same at every horizon.
    exact |= {name: exact[name][:, :1] for name in ("latest", "past_error")}
    ranks = {
        name: np.argsort(np.argsort(-x, axis=0, kind="stable"), axis=0) for name, x in exact.items()
    }
    exact["p_rise"] = 100 * exact["p_rise"]
    exact |= {
        name: results.by_node(name) for name in (*BOUNDS, "adjusted", "count") if name in live
    }
    digits = {"p_rise": 0, "count": 0}
    return {
        "values": {name: numbers(x, digits.get(name, decimals)) for name, x in exact.items()},
        "ranks": {name: x.tolist() for name, x in ranks.items()},
        "rising": (results.measures["p_rise"] > 0.5).astype(int).tolist(),
    }


def spread_out(
    results: StudyResults, table: pd.DataFrame, key: str, keys: list[str], column: str
) -> Floats:
    """A column as node x key."""
    rows = results.panel.hierarchy.labels.get_indexer(labels_of(table))
    at, values = (
        pd.Index(keys).get_indexer(table[key]),
        np.full((len(results.nodes), len(keys)), np.nan),
    )
    known = (rows >= 0) & (at >= 0)
    values[rows[known], at[known]] = table[column].to_numpy()[known]
    return values


def by_step(results: StudyResults, table: pd.DataFrame, columns: list[str]) -> dict[str, Any]:
    unit, months = results.calendar.unit, list(results.of_node(0)["period"])
    return {
        name: numbers(spread_out(results, table, unit, months, name), results.words.decimals)
        for name in columns
    }


def by_span(results: StudyResults, table: pd.DataFrame, column: str) -> Any:
    spans = list(results.periods["period"].unique())
    return numbers(
        spread_out(results, table, "period", spans, column),
        0 if column == "count" else results.words.decimals,
    )


def averages(results: StudyResults) -> dict[str, Any]:
    table = results.periods
    columns = table.columns.intersection(["forecast", "lo_80", "hi_80", "change_on_year", "count"])
    names = [results.words.period(span) for span in table["period"].unique()]
    return {"names": names} | {column: by_span(results, table, column) for column in columns}


def scenarios(results: StudyResults) -> list[dict[str, Any]]:
    """Without judgement, the models' own forecast is the published one."""
    is_judged = (results.judgement["entries"]["scenario"] == JUDGEMENT).any()
    periods = results.judgement["periods"]
    return [
        {
            "name": scenario_name(str(name), results.words),
            "step": telling_step(results, str(name)),
            "averages": by_span(results, periods[periods["scenario"] == name], "forecast"),
        }
        | by_step(results, rows, ["forecast", "lo_80", "hi_80"])
        for name, rows in results.scenarios.groupby("scenario", sort=False)
        if name != MODEL or is_judged
    ]


def telling_step(results: StudyResults, scenario: str) -> int:
    """Where its last entry ends, or else the horizon."""
    entries = results.judgement["entries"]
    texts = entries.loc[entries["scenario"] == scenario, "period"]
    last = max((results.calendar.span(text)[-1] for text in texts), default=np.inf)
    return int(min(last - results.panel.last_period, results.study.horizon)) - 1


def past_forecasts(results: StudyResults) -> dict[str, Any]:
    """By target period: the backtest's and the editions', at the first and the last horizon."""
    panel, horizons = results.panel, sorted({1, results.study.horizon})
    periods = panel.periods[-affordable(results, PAST_FORECASTS // len(horizons), PAST_MONTHS) :]
    ensemble = results.intervals[ENSEMBLE].select(panel.hierarchy.labels)
    lines = []
    for horizon in horizons:
        at = pd.Index(ensemble.origins).get_indexer(periods - horizon)
        lines.append(
            (horizon, False, np.where(at >= 0, ensemble.values[:, at, horizon - 1], np.nan))
        )
    if results.review is not None:
        cells, texts = results.review["scorecard"], results.calendar.texts(periods)
        lines += [
            (horizon, True, spread_out(results, rows, results.calendar.unit, texts, "forecast"))
            for horizon in horizons
            if len(rows := cells[cells["horizon"] == horizon])
        ]
    decimals = results.words.decimals
    return {
        "first": int(periods[0]),
        "lines": [
            {"step": h - 1, "published": published, "values": numbers(x, decimals)}
            for h, published, x in lines
        ],
    }


def changes(results: StudyResults) -> dict[str, Any] | None:
    if results.review is None or results.review["changes"].empty:
        return None
    return by_step(results, results.review["changes"], ["previous", *PARTS])


def diagnostics(results: StudyResults) -> dict[int, Any]:
    """Every node's tests, and the parents' and some series' charts."""
    nodes = results.nodes[["level", "id"]].rename_axis("node").reset_index()
    chosen = nodes[
        (nodes.index >= len(nodes) - DIAGNOSED_NODES) | (nodes.index == results.headline)
    ]
    length = results.calendar.periods(DIAGNOSED_MONTHS)

    def of_nodes(name: str, among: pd.DataFrame) -> pd.DataFrame:
        table = results.eda[name]
        return (
            table[table["id"].isin(among["id"])].astype({"level": "str", "id": "str"}).merge(among)
        )

    tests = of_nodes("stationarity", nodes)
    found = {
        node: {"tests": row}
        for node, row in zip(tests["node"].tolist(), numbers(tests[TESTS], 3), strict=True)
    }
    for name, columns, decimals in (
        ("decomposition", ["trend", "seasonal", "remainder"], results.words.decimals),
        ("correlations", ["acf_of_changes", "pacf_of_changes"], 2),
    ):
        table = of_nodes(name, chosen)
        values = table[columns].to_numpy()
        for node, rows in table.groupby("node").indices.items():
            found[node] |= dict(
                zip(columns, numbers(values[rows[-length:]].T, decimals), strict=True)
            )
            found[node].setdefault("length", len(rows))
    return found

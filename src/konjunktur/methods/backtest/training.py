"""Backtest one model on a panel: choose its histories, and gather its forecasts and tables."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.forecasts import Forecasts
from konjunktur.hierarchy import Hierarchy
from konjunktur.history import History
from konjunktur.methods.backtest.fitting import FallbackReason
from konjunktur.methods.backtest.rolling import Block, Rolling, Tracker
from konjunktur.models.base import Tables
from konjunktur.months import YEAR, month_texts
from konjunktur.panel import Panel

FALLBACK_COLUMNS = ["level", "id", "reason", "fallback", "origins", "first_origin", "last_origin"]


def untracked(results: Iterator, total: int) -> Iterator:
    return results


def backtest(
    panel: Panel,
    rolling: Rolling,
    groups: Ints | None = None,
    trees: list[Hierarchy] | None = None,
    track: Tracker = untracked,
) -> tuple[Forecasts, Tables]:
    """Forecast the series and, each level apart from the others, the parents in `trees`."""
    hierarchy = panel.hierarchy
    on_index = panel.structure.year_on_year and rolling.model.works_on == "series"
    values = panel.values if on_index else panel.target
    if groups is None:
        groups = next(iter(hierarchy.parents.values()), np.zeros(len(values), dtype=int))
    bottom, rows = next(iter(hierarchy.levels.items()))
    histories, nodes = {bottom: panel.history(values, groups)}, {bottom: hierarchy.nodes[rows]}
    for tree in trees or []:
        for level in tree.parents:
            parents = tree.add_up(values)[tree.levels[level]]
            histories[level] = panel.history(parents, np.zeros(len(parents), dtype=int))
            nodes[level] = tree.nodes[tree.levels[level]]

    blocks, tables = rolling.run(histories, track)
    origins = rolling.origins
    forecasts = np.concatenate([by_origin(block, origins, "values") for block in blocks])
    if on_index:
        forecasts = year_on_year(histories[bottom], forecasts, origins)
    ids = {level: table["id"].to_numpy() for level, table in nodes.items()}
    tables = tables | fit_tables(blocks, ids)
    tables["fallbacks"] = pd.concat([fallbacks(block, origins, ids) for block in blocks])
    all_nodes = pd.concat(nodes.values(), ignore_index=True)
    return Forecasts(all_nodes, origins, panel.within_limits(forecasts, origins)), tables


def by_origin(block: Block, origins: Ints, part: str) -> Floats:
    return np.stack([getattr(block.outcomes[origin], part) for origin in origins], axis=1)


def year_on_year(index: History, forecasts: Floats, origins: Ints) -> Floats:
    """The rates that forecasts of an index imply."""
    rates = np.full_like(forecasts, np.nan)
    for number, origin in enumerate(origins):
        path = np.hstack([index.until(origin).filled().values[:, -YEAR:], forecasts[:, number]])
        rates[:, number] = 100 * (path[:, YEAR:] / path[:, :-YEAR] - 1)
    return rates


def fit_tables(blocks: list[Block], ids: dict[str, np.ndarray]) -> Tables:
    parts = defaultdict(list)
    for block in blocks:
        for name, table in block.tables.items():
            table = table.copy()
            if "row" in table:
                table.insert(0, "id", ids[block.level][block.first_row + table.pop("row")])
            table.insert(0, "level", block.level)
            parts[name].append(table)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def fallbacks(block: Block, origins: Ints, ids: dict[str, np.ndarray]) -> pd.DataFrame:
    """One row for each series, reason and baseline, with the origins at which it stood in."""
    trouble = by_origin(block, origins, "reasons").astype(int)
    rows, at = np.nonzero(trouble)
    reasons = np.array(
        [reason.name.lower().replace("_", " ") for reason in FallbackReason], dtype=object
    )
    errors = np.array([block.outcomes[origin].error for origin in origins], dtype=object)
    detail = np.where(
        (trouble[rows, at] == FallbackReason.FAILED) & (errors[at] != ""), ": " + errors[at], ""
    )
    seasonal = by_origin(block, origins, "seasonal_fallback")[rows, at]
    events = pd.DataFrame(
        {
            "level": block.level,
            "id": ids[block.level][block.first_row + rows],
            "reason": reasons[trouble[rows, at]] + detail,
            "fallback": np.where(seasonal, "seasonal_step", "naive"),
            "origin": np.array(month_texts(origins))[at],
        },
        dtype="str",
    )
    spans = events.groupby(FALLBACK_COLUMNS[:4])["origin"].agg(["size", "first", "last"])
    return spans.reset_index().set_axis(FALLBACK_COLUMNS, axis=1)

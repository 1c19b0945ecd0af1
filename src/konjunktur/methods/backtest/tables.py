"""What a model learnt in its backtest, and where it fell back, as tables."""

from collections import defaultdict

import numpy as np
import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.methods.backtest.fitting import FallbackReason
from konjunktur.methods.backtest.rolling import Block
from konjunktur.methods.backtest.schedule import Schedule

FALLBACK_COLUMNS = {
    **dict.fromkeys(["level", "id", "reason", "fallback"], "str"),
    "origins": "int64",
    **dict.fromkeys(["first_origin", "last_origin"], "str"),
}


def fit_tables(blocks: list[Block]) -> Tables:
    parts = defaultdict(list)
    for block in blocks:
        for name, table in block.tables.items():
            table = table.copy()
            if "row" in table:
                table.insert(0, "id", block.nodes.get_level_values("id")[table.pop("row")])
            elif len(block.nodes) == 1 and len(blocks) > 1:
                table["id"] = block.nodes[0][1]
            table.insert(0, "level", block.level)
            parts[name].append(table)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def fallbacks(blocks: list[Block], schedule: Schedule) -> pd.DataFrame:
    """One row for each series, reason and baseline, with the origins at which it stood in."""
    fell_back = (each for each in blocks if any(x.reasons.any() for x in each.outcomes.values()))
    tables = [fallbacks_in(block, schedule) for block in fell_back]
    return (
        pd.concat(tables)
        if tables
        else pd.DataFrame(columns=list(FALLBACK_COLUMNS)).astype(FALLBACK_COLUMNS)
    )


def fallbacks_in(block: Block, schedule: Schedule) -> pd.DataFrame:
    origins = schedule.origins
    reasons = block.by_origin(origins, "reasons").astype(int)
    rows, at = np.nonzero(reasons)
    words = np.array([each.name.lower().replace("_", " ") for each in FallbackReason], dtype=object)
    errors = np.array([block.outcomes[origin].error for origin in origins], dtype=object)
    raised = (reasons[rows, at] == FallbackReason.FAILED) & (errors[at] != "")
    seasonal = block.by_origin(origins, "seasonal_fallback")[rows, at]
    sparse = reasons[rows, at] == FallbackReason.INTERMITTENT
    events = pd.DataFrame(
        {
            "level": block.level,
            "id": block.nodes.get_level_values("id")[rows],
            "reason": words[reasons[rows, at]] + np.where(raised, ": " + errors[at], ""),
            "fallback": np.select([sparse, seasonal], ["recent_mean", "seasonal_step"], "naive"),
            "origin": np.array(schedule.calendar.texts(origins))[at],
        },
        dtype="str",
    )
    spans = events.groupby(list(FALLBACK_COLUMNS)[:4])["origin"].agg(["size", "first", "last"])
    return spans.reset_index().set_axis(list(FALLBACK_COLUMNS), axis=1)

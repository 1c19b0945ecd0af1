"""Earlier editions, as they were published, against the outcomes since."""

import numpy as np
import pandas as pd

from konjunktur.evaluation.metrics import covered, error
from konjunktur.forecasts import BOUNDS, COVERAGES, labels_of
from konjunktur.panel import Panel


def scorecard(panel: Panel, published: pd.DataFrame) -> pd.DataFrame:
    """`published` holds the editions' forecasts. Outcomes are today's, with any revisions."""
    unit = panel.calendar.unit
    rows = panel.hierarchy.labels.get_indexer(labels_of(published))
    columns = pd.Index(panel.calendar.texts(panel.periods)).get_indexer(published[unit])
    actual = np.where((rows >= 0) & (columns >= 0), panel.actuals[rows, columns], np.nan)
    cells = published[["edition", "level", "id", unit, "horizon", "forecast", *BOUNDS]]
    cells = cells.assign(actual=actual, error=error, model=published["model"])
    return cells.dropna(subset="actual").reset_index(drop=True)


def is_pinned(cells: pd.DataFrame) -> pd.Series:
    """Such a value had no interval that could hold or fail."""
    return (cells["lo_95"] == cells["hi_95"]) & (cells["forecast"] != cells["model"])


def track_record(cells: pd.DataFrame) -> pd.DataFrame:
    """By level and horizon, the record up to and including each edition."""
    judged = cells["forecast"] != cells["model"]
    losses = {
        "mae": cells["error"].abs(),
        "bias": cells["error"],
        **{
            f"coverage_{c}": np.where(is_pinned(cells), np.nan, covered(c)(cells))
            for c in COVERAGES
        },
        "mae_without_judgement": (cells["model"] - cells["actual"]).abs(),
    }
    keys = ["edition", "level", "horizon"]
    groups = cells[keys].assign(cells=1, judged=judged, **losses).groupby(keys, sort=False)
    running = groups.sum().assign(editions=1).groupby(keys[1:]).cumsum()
    means = running[list(losses)] / groups[list(losses)].count().groupby(keys[1:]).cumsum()
    return running[["editions", "cells"]].join(means).join(running["judged"]).reset_index()

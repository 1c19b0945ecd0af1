"""Where and when the models miss."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, known_mean
from konjunktur.methods.ensemble.entropy import FEWEST_ERRORS, spectral_entropy
from konjunktur.panel import Panel

MOST_CATEGORIES = 20
QUARTERS = ["lowest quarter", "second quarter", "third quarter", "highest quarter"]


def mean_errors(errors: Floats, axis: int | tuple[int, ...]) -> dict[str, Floats]:
    return {
        "mae": known_mean(np.abs(errors), axis, np.nan),
        "bias": known_mean(errors, axis, np.nan),
    }


def errors_by_group(panel: Panel, by_series: pd.DataFrame) -> pd.DataFrame:
    """The series' mean errors within each parent, category and quarter of a numeric feature."""
    errors = panel.series[["id"]].merge(by_series, how="left")[["mae", "bias"]]
    series, rows = panel.series, []
    groupings = {
        level: series.get(f"{level}_name", series[level]) for level in panel.structure.levels[1:]
    }
    for name, column in panel.features.items():
        if column.nunique() <= MOST_CATEGORIES:
            groupings[name] = column
        elif pd.api.types.is_numeric_dtype(column):
            groupings[name] = pd.cut(
                column.rank(pct=True), [0, 0.25, 0.5, 0.75, 1], labels=QUARTERS
            )
    for name, column in groupings.items():
        codes, labels = pd.factorize(column, sort=True)
        for code, label in enumerate(labels):
            members = errors.to_numpy()[codes == code]
            rows.append((name, str(label), len(members), *known_mean(members, 0, np.nan)))
    return pd.DataFrame(rows, columns=["feature", "group", "series", "mae", "bias"])


def residual_entropy(errors: Floats) -> float:
    """The spectral entropy of one-step errors of series x origin, averaged over the series."""
    errors = errors[:, np.isfinite(errors).any(axis=0)]
    if errors.shape[1] < FEWEST_ERRORS:
        return np.nan
    return float(known_mean(spectral_entropy(errors.round(12)), 0, np.nan))

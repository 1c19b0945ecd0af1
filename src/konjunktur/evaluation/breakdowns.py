"""Where and when the models miss."""

import pandas as pd

from konjunktur.arrays import known_mean
from konjunktur.evaluation.cells import scored_cells
from konjunktur.methods.ensemble.entropy import FEWEST_ERRORS, spectral_entropy
from konjunktur.panel import Panel

MOST_CATEGORIES = 20
QUARTERS = ["lowest quarter", "second quarter", "third quarter", "highest quarter"]


def errors_by(backtest: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    cells = scored_cells(backtest, by)
    groups = cells.assign(mae=cells["error"].abs()).groupby(by, sort=False)
    table = groups[["mae", "error"]].mean().rename(columns={"error": "bias"}).reset_index()
    return table.astype({name: "str" for name in by if name != "horizon"})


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
            rows.append((name, str(label), len(members), *known_mean(members, 0, float("nan"))))
    return pd.DataFrame(rows, columns=["feature", "group", "series", "mae", "bias"])


def residual_entropy(backtest: pd.DataFrame, level: str) -> pd.DataFrame:
    """The spectral entropy of each model's scored one-step errors, averaged over the series."""
    first_steps = backtest[(backtest["horizon"] == 1) & (backtest["level"] == level)]
    rows = []
    for model, cells in scored_cells(first_steps, ["model", "id", "origin"]).groupby("model"):
        errors = cells.pivot(index="id", columns="origin", values="error").sort_index(axis=1)
        if errors.shape[1] >= FEWEST_ERRORS:
            entropies = spectral_entropy(errors.to_numpy().round(12))
            rows.append((model, float(known_mean(entropies, 0, float("nan")))))
    return pd.DataFrame(rows, columns=["model", "entropy"])

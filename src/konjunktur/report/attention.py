"""What a reader should know before trusting the forecasts."""

import numpy as np
import pandas as pd

from konjunktur.errors import listing
from konjunktur.evaluation.leaderboard import over_all_horizons
from konjunktur.forecasts import ENSEMBLE
from konjunktur.methods.ensemble.combine import NONE_REACHED
from konjunktur.report.results import StudyResults
from konjunktur.report.words import counted, label, percent, period_name

ABOUT_NOTES = {
    "left_out": "Left out",
    "behind": "Behind the others, and forecast from their own last value",
    "unmatched": "Without a match between the data, the table of series and the map",
    "stale_covariate": "Covariates that are overdue, and carried forward",
}
LEAST_COVERAGE = {80: 0.7, 95: 0.88}
FEW_ORIGINS = 12
# A model this much more accurate than the ensemble deserves a mention.
CLEARLY_BETTER = 0.95


def attention(results: StudyResults) -> list[str]:
    return [*about_data(results), *about_fallbacks(results), *about_accuracy(results)]


def about_data(results: StudyResults) -> list[str]:
    by_kind = dict(list(results.notes.groupby("kind")))
    lines = [
        f"{heading}: {listing(by_kind[kind]['id'].unique(), 4)}."
        for kind, heading in ABOUT_NOTES.items()
        if kind in by_kind
    ]
    if (gaps := by_kind.get("filled_gap")) is not None:
        months = listing(map(period_name, sorted(gaps["month"].unique(), reverse=True)), 3)
        lines.append(
            f"{counted(len(gaps), 'missing value')} filled for fitting and never scored: "
            f"{listing(gaps['id'].unique(), 3)}, in {months}."
        )
    if len(odd := oddly_ending(results)):
        lines.append(
            f"The latest value lies far outside all earlier ones, so check it: {listing(odd, 4)}."
        )
    return lines


def oddly_ending(results: StudyResults) -> pd.Series:
    """The series whose last value is further from their range than that range is wide."""
    panel = results.panel
    values, enough = panel.filled, np.isfinite(panel.target).sum(axis=1) > 2 * panel.calendar.year
    earlier = values[:, : max(values.shape[1] - 4, 1)]
    low, high = earlier.min(axis=1), earlier.max(axis=1)
    odd = np.abs(values[:, -1] - (low + high) / 2) > 1.5 * (high - low)
    return panel.series["name"][odd & enough]


def about_fallbacks(results: StudyResults) -> list[str]:
    fallbacks = results.fallbacks
    live = fallbacks["last_origin"] >= results.calendar.text(results.panel.last_observed.min())
    past = ~live & (fallbacks["last_origin"] >= results.scored_origins[0])
    return [
        f"{when}, a baseline stood in for {listing(rows['model'].unique(), 4)} on "
        f"{counted(rows['id'].nunique(), 'series', 'series')} "
        f"({listing(rows['reason'].unique(), 2)})."
        for when, rows in (
            ("In this forecast", fallbacks[live]),
            ("In the backtest", fallbacks[past]),
        )
        if len(rows)
    ]


def about_accuracy(results: StudyResults) -> list[str]:
    lines, scores = [], results.ensemble_scores()
    levels = {level: over_all_horizons(scores, level) for level in scores["level"].unique()}
    if unscored := [
        label(level) for level in results.panel.hierarchy.levels if level not in levels
    ]:
        lines.append(
            f"A series starts too late for any forecast to be scored at: {listing(unscored)}."
        )
    for coverage, least in LEAST_COVERAGE.items():
        held = {level: table[f"coverage_{coverage}"].item() for level, table in levels.items()}
        poor = [
            f"{percent(share)} ({label(level)})" for level, share in held.items() if share < least
        ]
        if poor:
            lines.append(f"Past {coverage}% intervals held only {listing(poor)} of the outcomes.")
    if (origins := len(results.scored_origins)) < FEW_ORIGINS:
        lines.append(f"Accuracy and intervals rest on only {counted(origins, 'past forecast')}.")
    errors = results.ranking["mae"]
    if errors.iloc[0] < CLEARLY_BETTER * errors[ENSEMBLE]:
        gain = percent(1 - errors.iloc[0] / errors[ENSEMBLE])
        lines.append(f"In the backtest, {errors.index[0]} missed by {gain} less than the ensemble.")
    if (results.weights["remark"] == NONE_REACHED).any():
        lines.append(
            "At some origins no model reached the entropy threshold, so the threshold ensemble, "
            "which is not the published one, used equal weights."
        )
    return lines

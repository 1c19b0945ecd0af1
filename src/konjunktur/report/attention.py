"""What a reader should know before trusting the forecasts."""

from collections.abc import Iterable

from konjunktur.errors import listing
from konjunktur.evaluation.leaderboard import over_all_horizons
from konjunktur.forecasts import ENSEMBLE
from konjunktur.methods.ensemble.combine import NONE_REACHED
from konjunktur.report.results import StudyResults
from konjunktur.report.words import counted, label, percent, period_name

ABOUT_NOTES = {
    "counted_once": "Totals among the series, which are not added again",
    "behind": "Behind the others, so their last values are estimated",
    "late": "Starting late, and no part of their parents until then",
    "estimated": "Joined across a boundary change, so the notes name months that are estimated",
    "new_series": "New, and without features",
    "odd_weight": "With a count or labour force that is missing or does not fit",
    "unmatched": "Without a match between the data, the table of series and the map",
    "stale_covariate": "Covariates that have stopped or are missing, and are left out",
    "unused_covariate": "Covariates whose values after the data's end are not used",
}
# Of the kinds that change the forecast, the first few notes are given whole.
SPELT_OUT = {"set_aside": "Set aside", "jump": "Check", "left_out": "Left out"}
MOST_SPELT_OUT = 3
LEAST_COVERAGE = {80: 0.7, 95: 0.88}
FEW_ORIGINS = 12
# A model this much more accurate than the ensemble deserves a mention.
CLEARLY_BETTER = 0.95


def attention(results: StudyResults) -> list[str]:
    return [*about_data(results), *about_fallbacks(results), *about_accuracy(results)]


def about_data(results: StudyResults) -> list[str]:
    by_kind = dict(list(results.notes.groupby("kind")))
    names = results.nodes.drop_duplicates("id").set_index("id")["name"].to_dict()

    def named(keys: Iterable[str]) -> str:
        known = ((key, names.get(key, key)) for key in dict.fromkeys(keys))
        return listing((key if name == key else f"{name} ({key})" for key, name in known), 4)

    lines = list(results.notes.query("kind == 'common_jump'")["detail"])
    for kind, heading in SPELT_OUT.items():
        alike = list(by_kind[kind].groupby("detail", sort=False)) if kind in by_kind else []
        for detail, notes in alike[:MOST_SPELT_OUT]:
            when = f", {period_name(notes['month'].iloc[0])}" if kind != "left_out" else ""
            lines.append(f"{heading}: {named(notes['id'])}{when}. {detail}")
        if rest := [key for _, notes in alike[MOST_SPELT_OUT:] for key in notes["id"]]:
            lines.append(f"{heading} too, as the notes say: {named(rest)}.")
    lines += [
        f"{heading}: {named(by_kind[kind]['id'])}."
        for kind, heading in ABOUT_NOTES.items()
        if kind in by_kind
    ]
    if (gaps := by_kind.get("filled_gap")) is not None:
        months = listing(map(period_name, sorted(gaps["month"].unique(), reverse=True)), 3)
        lines.append(
            f"{counted(len(gaps), 'missing value')} filled for fitting and never scored: "
            f"{listing(gaps['id'].unique(), 3)}, in {months}."
        )
    return lines


def about_fallbacks(results: StudyResults) -> list[str]:
    fallbacks = results.fallbacks
    live = fallbacks["last_origin"] >= results.calendar.text(results.panel.last_period)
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
            f"Values are missing in every scored {results.calendar.unit} at: {listing(unscored)}."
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
    # Without a total, the series may have different units.
    unit_free = not results.panel.structure.total and results.ranking["mase"].notna().all()
    errors = results.ranking["mase" if unit_free else "mae"].sort_values(kind="stable")
    if errors.iloc[0] < CLEARLY_BETTER * errors[ENSEMBLE]:
        gain = percent(1 - errors.iloc[0] / errors[ENSEMBLE])
        lines.append(f"In the backtest, {errors.index[0]} missed by {gain} less than the ensemble.")
    if (results.weights["remark"] == NONE_REACHED).any():
        lines.append(
            "At some origins no model reached the entropy threshold, so the threshold ensemble, "
            "which is not the published one, used equal weights."
        )
    return lines

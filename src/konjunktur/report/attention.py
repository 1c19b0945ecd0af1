"""What a reader should know before trusting the forecasts."""

from collections.abc import Iterable, Iterator

from konjunktur.forecasts import ENSEMBLE
from konjunktur.methods.ensemble.combine import NONE_REACHED
from konjunktur.methods.seasonal import FEWEST_MONTHS
from konjunktur.report.results import StudyResults
from konjunktur.report.since import about_editions, about_judgement
from konjunktur.report.words import Words

MOST_SPELT_OUT = 3
LEAST_COVERAGE = {80: 0.7, 95: 0.88}
FEW_ORIGINS = 12
# A model this much more accurate than the ensemble deserves a mention.
CLEARLY_BETTER = 0.95


def attention(results: StudyResults, say: Words) -> list[str]:
    parts = (
        about_data,
        about_the_season,
        about_judgement,
        about_editions,
        about_fallbacks,
        about_intervals,
        about_accuracy,
    )
    return [line for part in parts for line in part(results, say)]


def about_data(results: StudyResults, say: Words) -> Iterator[str]:
    # Of the kinds that change the forecast, the first few notes are given whole.
    spelt_out = {"set_aside": say("Set aside"), "jump": say("Check"), "left_out": say("Left out")}
    summed_up = {
        "counted_once": say("Totals among the {regions}, which are not added again"),
        "behind": say("Behind the others, so their last values are estimated"),
        "late": say("Starting late, and no part of their parents until then"),
        "estimated": say(
            "Joined across a boundary change, so the notes name values that are estimated"
        ),
        "new_series": say("New, and without features"),
        "odd_weight": say("With a count or labour force that is missing or does not fit"),
        "unmatched": say("Without a match between the data, the table of series and the map"),
        "stale_covariate": say("Covariates that have stopped or are missing, and are left out"),
        "unused_covariate": say("Covariates whose values after the data's end are not used"),
    }
    by_kind = dict(list(results.notes.groupby("kind")))

    def named(keys: Iterable[str]) -> str:
        return say.listing((say.translated(results.named(key)) for key in dict.fromkeys(keys)), 4)

    yield from map(say.note, results.notes.query("kind == 'common_jump'")["detail"])
    for kind, heading in spelt_out.items():
        alike = list(by_kind[kind].groupby("detail", sort=False)) if kind in by_kind else []
        for detail, notes in alike[:MOST_SPELT_OUT]:
            when = f", {say.period(notes['month'].iloc[0])}" if kind != "left_out" else ""
            yield f"{heading}: {named(notes['id'])}{when}. {say.note(str(detail))}"
        if rest := [key for _, notes in alike[MOST_SPELT_OUT:] for key in notes["id"]]:
            yield say(
                "{heading} too, as the notes say: {names}.", heading=heading, names=named(rest)
            )
    for kind, heading in summed_up.items():
        if kind in by_kind:
            yield f"{heading}: {named(by_kind[kind]['id'])}."
    if (gaps := by_kind.get("filled_gap")) is not None:
        yield say(
            "{count} filled for fitting and never scored: {names}, in {periods}.",
            count=say.counted(len(gaps), "missing value|missing values"),
            names=named(gaps["id"]),
            periods=say.listing(map(say.period, sorted(gaps["month"].unique(), reverse=True)), 3),
        )


def about_the_season(results: StudyResults, say: Words) -> Iterator[str]:
    if len(results.panel.periods) < results.calendar.periods(FEWEST_MONTHS):
        yield say("The history is too short to show a season, so nothing is seasonally adjusted.")


def about_fallbacks(results: StudyResults, say: Words) -> Iterator[str]:
    fallbacks = results.fallbacks
    live = fallbacks["last_origin"] >= results.calendar.text(results.panel.last_period)
    past = ~live & (fallbacks["last_origin"] >= results.scored_origins[0])
    for when, rows in (
        (say("In this forecast"), fallbacks[live]),
        (say("In the backtest"), fallbacks[past]),
    ):
        if len(rows):
            yield say(
                "{when}, a simple rule stood in for {models} on {count} ({reasons}).",
                when=when,
                models=say.listing(rows["model"].unique(), 4),
                count=say.regions(rows["id"].nunique()),
                reasons=say.listing(map(say.note, rows["reason"].unique()), 2),
            )


def about_intervals(results: StudyResults, say: Words) -> Iterator[str]:
    """Each horizon is judged alone, and each level's worst is named."""
    scores = results.ensemble_scores()
    if unscored := [
        level for level in results.panel.hierarchy.levels if level not in set(scores["level"])
    ]:
        names = say.listing(results.level_name(level, say) for level in unscored)
        yield say("Values are missing in every scored {month} for: {names}.", names=names)
    for coverage, least in LEAST_COVERAGE.items():
        poor = scores[scores[column := f"coverage_{coverage}"] < least]
        worst = poor.sort_values([column, "horizon"]).drop_duplicates("level")
        places = [
            f"{say.percent(row[column])} "
            f"({results.level_name(row['level'], say)}, {say.ahead(row['horizon'])})"
            for row in worst.to_dict("records")
        ]
        if places:
            line = say(
                "Past {coverage}% intervals held only {places} of the outcomes.",
                coverage=coverage,
                places=say.listing(places),
            )
            yield line + f" {say('Other horizons fell short too.')}" * (len(poor) > len(worst))


def about_accuracy(results: StudyResults, say: Words) -> Iterator[str]:
    if (origins := len(results.scored_origins)) < FEW_ORIGINS:
        count = say.counted(origins, "past forecast|past forecasts")
        yield say("Accuracy and intervals rest on only {count}.", count=count)
    errors = results.ranking[results.fair_measure].sort_values(kind="stable")
    if errors.iloc[0] < CLEARLY_BETTER * errors[ENSEMBLE]:
        yield say(
            "In the backtest, {model} missed by {gain} less than the ensemble, {ahead}.",
            model=errors.index[0],
            gain=say.percent(1 - errors.iloc[0] / errors[ENSEMBLE]),
            ahead=say.ahead(1, results.study.horizon),
        )
    if (results.weights["remark"] == NONE_REACHED).any():
        yield say(
            "At some origins no model reached the entropy threshold, so the threshold ensemble, "
            "which is not the published one, used equal weights."
        )

"""The first screen in words: the direction, how sure it is, and what the year will average."""

from collections.abc import Iterator

import numpy as np

from konjunktur.report.results import StudyResults
from konjunktur.report.words import Words, capitalised
from konjunktur.study.judgement import MODEL

# The chances of a rise from which it is called likely, or more likely than not.
LIKELY, LEANING = 0.8, 0.6


def verdict(results: StudyResults, say: Words) -> str:
    step = results.lead_step
    chances = results.measures["p_rise"][:, step]
    if not results.has_top:
        return say(
            "{rising} of the {count} are more likely than not to rise",
            rising=say.whole((chances > 0.5).sum()),
            count=say.regions(len(chances)),
        )
    subject = say.translated(results.subject or results.nodes["name"].iloc[-1])
    chance, falls = chances[-1], results.measures["adjusted_change"][-1, step] < 0
    if chance >= LIKELY:
        return say("{subject} is likely to rise", subject=subject)
    if chance >= LEANING:
        return say("{subject} is more likely to rise than not", subject=subject)
    if chance > 1 - LEANING or not falls:
        return say("{subject} shows no clear direction", subject=subject)
    if chance > 1 - LIKELY:
        return say("{subject} is more likely to fall than to rise", subject=subject)
    return say("{subject} is likely to fall", subject=subject)


def reasons(results: StudyResults, say: Words) -> list[str]:
    """The figures behind the verdict."""
    panel, step, count = results.panel, results.lead_step, len(results.panel.values)
    last, then = (say.period(panel.calendar.text(panel.last_period + x)) for x in (0, step + 1))
    if not results.has_top:
        return [
            say(
                "That is from {last} to {then}, seasonally adjusted. They have no total.",
                last=last,
                then=then,
            )
        ]
    start, change = results.adjusted[-1, -1], results.measures["adjusted_change"][-1, step]
    values = {
        "start": say.value(start),
        "end": say.value(start + change),
        "last": last,
        "then": then,
    }
    lines = [
        say(
            "Seasonally adjusted, the forecast goes from {start} in {last} to {end} in {then}.",
            **values,
        )
    ]
    if panel.structure.has_counts:
        persons = panel.counts(np.array([[change]]), panel.periods[-1:])[-1, 0]
        about = say.whole(float(f"{abs(persons):.2g}"))
        more, fewer = (
            say("That is about {count} more persons.", count=about),
            say("That is about {count} fewer persons.", count=about),
        )
        lines.append(more if persons > 0 else fewer)
    chances = results.measures["p_rise"][:, step]
    lines.append(say("The chance of a rise by then is {chance}.", chance=say.chance(chances[-1])))
    if count > 1:
        rising = say.whole((chances[:count] > 0.5).sum())
        lines.append(
            say(
                "It is above a half for {rising} of the {count}.",
                rising=rising,
                count=say.regions(count),
            )
        )
    return lines


def averages(results: StudyResults, say: Words) -> list[str]:
    """The years that end within the horizon, or else what would reach the first."""
    if not results.has_top:
        return []
    panel, calendar = results.panel, results.calendar
    periods = results.rows_of_the_top(results.periods)
    years = periods[~periods["period"].str.contains("Q")]
    lines = [
        average(row, say) for row in (years if len(years) else periods[-1:]).to_dict("records")
    ]
    if years.empty:
        year = calendar.text(panel.last_period + 1)[:4]
        if (needed := calendar.span(year)[-1] - panel.last_period) > results.study.horizon:
            lines.append(
                say(
                    "The average of {year} needs a forecast {ahead}.",
                    year=year,
                    ahead=say.ahead(needed),
                )
            )
    return lines


def average(row: dict, say: Words) -> str:
    value = say.value(row["forecast"])
    if "count" in row:
        value = say("{value}, or {count} persons", value=value, count=say.whole(row["count"]))
    line = say(
        "{period} is forecast to average {value} ({interval}).",
        period=say.period(row["period"]),
        value=value,
        interval=interval(row["lo_80"], row["hi_80"], say),
    )
    if np.isfinite(row["change_on_year"]):
        change = f"{say.signed(row['change_on_year'])} {say.change_unit}".strip()
        line += " " + say("That is {change} on the year.", change=change)
    return line


def first_forecast(results: StudyResults, say: Words) -> Iterator[str]:
    """How sure the top's first forecast is, and how far such forecasts have missed."""
    first = results.of_node(results.headline).iloc[0]
    line = interval(first["lo_80"], first["hi_80"], say)
    if "count" in first and first["lo_80"] < first["hi_80"]:
        low, high = (say.whole(first[f"count_{side}_80"]) for side in ("lo", "hi"))
        line += f" ({say('{count} persons', count=say('{low} to {high}', low=low, high=high))})"
    yield capitalised(line) + "."
    model = results.rows_of_the_top(results.scenarios).query(
        f"scenario == '{MODEL}' and horizon == 1"
    )
    if (own := model["forecast"].item()) != first["forecast"]:
        yield say("Without judgement it would be {value}.", value=say.value(own))
    scores = results.ensemble_scores(first["level"]).sort_values("horizon")
    if len(scores):
        ends = scores.iloc[[0, -1]].drop_duplicates("horizon").itertuples()
        misses = [f"{say.distance(row.mae)} ({say.ahead(row.horizon)})" for row in ends]
        yield say(
            "Since {first}, such forecasts have missed on average by {misses}.",
            first=say.period(results.scored_origins[0]),
            misses=say(" and ").join(misses),
        )


def interval(low: float, high: float, say: Words) -> str:
    if low == high:
        return say("taken as certain")
    return f"{say('80% interval')}: {say.between(low, high)}"

"""In sentences: how the last edition did, and what judgement has changed."""

import pandas as pd

from konjunktur.editions.scorecard import is_pinned
from konjunktur.evaluation.metrics import covered
from konjunktur.report.results import StudyResults
from konjunktur.report.words import Words, capitalised
from konjunktur.study.judgement import JUDGEMENT


def last_edition(results: StudyResults, say: Words) -> list[str]:
    """Nothing for a first edition."""
    if results.review is None or results.previous_edition is None:
        return []
    cells, unit = results.review["scorecard"], results.calendar.unit
    cells = cells[(cells["edition"] == results.previous_edition) & (cells["horizon"] > 0)]
    cells = cells[cells["horizon"] == cells["horizon"].max()]
    edition, lines = say.period(results.previous_edition), []
    if cells.empty:
        lines.append(
            say(
                "None of the forecasts of the edition of {edition} has an outcome yet.",
                edition=edition,
            )
        )
    for cell in results.rows_of_the_top(cells).to_dict("records"):
        low, high = cell["lo_80"], cell["hi_80"]
        if is_pinned(row := pd.DataFrame([cell])).item():
            place = say("and the forecast was pinned by judgement")
        elif covered(80)(row).item():
            place = say("within its 80% interval of {bounds}", bounds=say.between(low, high))
        else:
            place = say("outside its 80% interval of {bounds}", bounds=say.between(low, high))
        lines.append(
            say(
                "The edition of {edition} forecast {forecast} for {period}. The outcome is "
                "{actual}, {place}.",
                edition=edition,
                forecast=say.value(cell["forecast"]),
                period=say.period(cell[unit]),
                actual=say.value(cell["actual"]),
                place=place,
            )
        )
    if len(series := cells[cells["level"] == results.bottom]) > 1:
        lines.append(
            say(
                "For the {count}, the edition of {edition} missed by {error} on average, {ahead}. "
                "Its 80% intervals held {share} of the outcomes.",
                count=say.regions(len(series)),
                edition=edition,
                error=say.distance(series["error"].abs().mean(), 1),
                ahead=say.ahead(series["horizon"].iloc[0]),
                share=say.percent(pd.Series(covered(80)(series[~is_pinned(series)])).mean()),
            )
        )
    if revised := len(results.review["revisions"]):
        lines.append(
            say("Revised since then: {count}.", count=say.counted(revised, "value|values"))
        )
    return lines + judgements_record(results, say)


def judgements_record(results: StudyResults, say: Words) -> list[str]:
    """Over all editions, where judgement changed a forecast: at the top, and at the bottom."""
    assert results.review is not None
    cells, lines = results.review["scorecard"].query("forecast != model"), []
    levels = list(results.panel.hierarchy.levels)
    for level in dict.fromkeys([levels[-1], levels[0]]):
        if len(judged := cells[cells["level"] == level]):
            errors = {"judged": judged["error"], "model": judged["model"] - judged["actual"]}
            mae = {name: each.abs().mean() for name, each in errors.items()}
            values = {name: say.plain(each, 1) for name, each in mae.items()}
            where = results.level_name(level, say)
            lines.append(
                say(
                    "{verdict} so far ({where}, {ahead}): a mean miss of {judged} with it, and of "
                    "{model} without.",
                    verdict=say("Judgement has helped")
                    if mae["judged"] < mae["model"]
                    else say("Judgement has not helped"),
                    where=where,
                    ahead=say.ahead(judged["horizon"].min(), judged["horizon"].max()),
                    **values,
                )
            )
    return lines


def about_editions(results: StudyResults, say: Words) -> list[str]:
    lines = []
    for row in [] if results.review is None else results.review["editions"].itertuples():
        edition = say.period(row.edition)
        if row.state == "current":
            lines.append(
                say(
                    "This is a trial. What was published for {edition} is frozen in "
                    "editions/{folder}.",
                    edition=edition,
                    folder=row.edition,
                )
            )
        elif row.state == "damaged":
            lines.append(
                say(
                    "The edition of {edition} is not scored: its file {file} is missing or was "
                    "changed.",
                    edition=edition,
                    file=row.detail,
                )
            )
        elif row.state == "scored" and row.edition == results.previous_edition:
            if row.detail:
                lines.append(
                    say(
                        "Made up otherwise than in the last edition, and so not compared with it: "
                        "{ids}.",
                        ids=row.detail,
                    )
                )
            is_judged = (results.judgement["entries"]["scenario"] == JUDGEMENT).any()
            if (
                row.judged_until > results.calendar.text(results.panel.last_period)
                and not is_judged
            ):
                lines.append(
                    say(
                        "The last edition had judgement up to {period}, and this one has none.",
                        period=say.period(row.judged_until),
                    )
                )
        elif row.state == "other_data":
            lines.append(
                say(
                    "The edition of {edition} is not scored: it was made from other data.",
                    edition=edition,
                )
            )
    return lines


def amount(entry: dict, column: str, say: Words) -> str:
    """In the entry's unit."""
    if entry["in_persons"]:
        return say("{count} persons", count=say.whole(entry[column]))
    return say.value(entry[column])


def assumed(entry: dict, say: Words) -> str:
    """What an entry says, without its node and its period."""
    if entry["kind"] == "pin":
        return say("pinned at {value}", value=amount(entry, "value", say))
    size = (
        say("{count} persons", count=say.number(entry["value"], "+,.0f"))
        if entry["in_persons"]
        else f"{say.signed(entry['value'])} {say.change_unit}".strip()
    )
    if entry["half_life"] == float("inf"):
        return say("{size} from then on", size=size)
    return say(
        "{size}, with a half-life of {life}",
        size=size,
        life=say("{count} months", count=say.number(entry["half_life"], "g"))
        if entry["half_life"] != 1
        else say("one month"),
    )


def judgement_lines(results: StudyResults, say: Words) -> list[str]:
    entries = results.judgement["entries"]
    return [
        say(
            "{name}, {period}: {assumed}. The forecast with all judgement is {forecast}, and "
            "without it {model}. {reason}",
            name=say.translated(entry["name"]),
            period=say.period(entry["period"]),
            assumed=assumed(entry, say),
            forecast=amount(entry, "forecast", say),
            model=amount(entry, "model", say),
            reason=entry["reason"] or say("No reason is given."),
        )
        for entry in entries[entries["scenario"] == JUDGEMENT].to_dict("records")
    ]


def about_judgement(results: StudyResults, say: Words) -> list[str]:
    def whose(scenario: str) -> str:
        return (
            say("the judgement")
            if scenario == JUDGEMENT
            else say("the scenario “{name}”", name=scenario)
        )

    entries, lines = results.judgement["entries"], []
    far = entries[entries["far"]].drop_duplicates("entry")
    for entry in far.query("kind == 'event'").to_dict("records"):
        values = {"assumed": assumed(entry, say), "model": amount(entry, "model", say)}
        lines.append(
            capitalised(
                say(
                    "{whose} has an event for {name} of {assumed}. That is large beside {model}: "
                    "check its unit.",
                    whose=whose(entry["scenario"]),
                    name=say.translated(entry["name"]),
                    **values,
                )
            )
        )
    for entry in far.query("kind == 'pin'").to_dict("records"):
        lines.append(
            capitalised(
                say(
                    "{whose} pins {name} at {value} for {period}, far outside the models' range "
                    "around {model}.",
                    whose=whose(entry["scenario"]),
                    name=say.translated(entry["name"]),
                    value=amount(entry, "value", say),
                    period=say.period(entry["period"]),
                    model=amount(entry, "model", say),
                )
            )
        )
    for cell in results.judgement["strained"].itertuples():
        if not far["scenario"].isin([cell.scenario, JUDGEMENT]).any():
            lines.append(
                capitalised(
                    say(
                        "{whose} moves {name} to {value} in {period}, far outside the models' "
                        "range around {model}.",
                        whose=whose(cell.scenario),
                        name=cell.name,
                        value=say.value(cell.forecast),
                        period=say.period(cell.period),
                        model=say.value(cell.model),
                    )
                )
            )
    if (entries.query("kind == 'pin'")["scenario"] == JUDGEMENT).any():
        lines.append(say("The intervals take the pinned values as certain."))
    return lines

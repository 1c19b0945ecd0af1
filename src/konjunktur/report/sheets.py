"""The workbook's tables, under the published files' column names."""

import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.calendar import YEAR
from konjunktur.editions.review import PUBLISHED
from konjunktur.report import accuracy_tables
from konjunktur.report.attention import attention
from konjunktur.report.results import StudyResults
from konjunktur.report.since import assumed, last_edition
from konjunktur.report.verdict import averages, reasons, verdict

# Those beside the levels' own, in their order.
SHEETS = [
    *("rankings", "groups", "accuracy", "notes", "overview", "persons", "periods"),
    *PUBLISHED,
    *("scenarios", "scenario_periods", "judgement"),
]
ACTUAL_MONTHS = 2 * YEAR


def tables_of(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Those of `SHEETS` that the study has something for."""
    tables = {"accuracy": results.leaderboard, "notes": notes(results), "periods": results.periods}
    tables["overview"] = overview(results, results.panel.actuals, "forecast")
    if results.panel.structure.has_counts:
        persons = results.panel.counts(results.panel.actuals, results.panel.periods)
        tables["persons"] = overview(results, persons, "count")
    if len(results.panel.values) > 1:
        tables["rankings"] = rankings(results)
    if len(results.groups):
        last = {
            name: results.groups[name].str[-1]
            for name in ("latest", "forecast", "change", "adjusted_change")
        }
        tables["groups"] = results.groups[["grouping", "group", "series"]].assign(**last)
    if results.review is not None:
        names = ["scorecard", *(name for name in PUBLISHED if len(results.review[name]))]
        tables |= {name: with_names(results, results.review[name]) for name in names}
    if len(entries := results.judgement["entries"]):
        texts = [assumed(entry, results.words) for entry in entries.to_dict("records")]
        columns = [
            "scenario",
            "level",
            "id",
            "name",
            "period",
            "assumption",
            "reason",
            "model",
            "forecast",
        ]
        tables["judgement"] = entries.assign(assumption=texts)[columns]
        tables |= {"scenarios": results.scenarios, "scenario_periods": results.judgement["periods"]}
    return {name: tables[name] for name in SHEETS if name in tables}


def with_names(results: StudyResults, table: pd.DataFrame) -> pd.DataFrame:
    if "id" not in table:
        return table
    nodes = results.nodes if "level" in table else results.panel.series
    named = table.merge(nodes[[*table.columns.intersection(["level", "id"]), "name"]], how="left")
    named.insert(table.columns.get_loc("id") + 1, "name", named.pop("name"))
    return named


def overview(results: StudyResults, actuals: Floats, column: str) -> pd.DataFrame:
    """Nodes down, from the top, and periods across: the last two years, then the forecasts."""
    calendar, nodes = results.calendar, results.panel.hierarchy.nodes
    shown = slice(-calendar.periods(ACTUAL_MONTHS), None)
    past = pd.DataFrame(actuals[:, shown], columns=calendar.texts(results.panel.periods[shown]))
    ahead = pd.DataFrame(results.by_node(column), columns=results.of_node(0)["period"])
    table = pd.concat([nodes, past, ahead], axis=1)
    return pd.concat(table[rows] for rows in reversed(results.panel.hierarchy.levels.values()))


def rankings(results: StudyResults) -> pd.DataFrame:
    """The series at the end of the horizon, highest first."""
    count, horizon = len(results.panel.values), results.study.horizon
    last = {name: values[:count, -1] for name, values in results.measures.items()}
    table = results.live[horizon - 1 :: horizon][:count].reset_index(drop=True)
    table = table[["id", "name", "period", "forecast"]].assign(
        change_from_latest=last["change"],
        change_on_year=last["change_on_year"],
        past_error=last["past_error"],
    )
    for rank, column in (("rank_by_change", "change_from_latest"), ("rank_by_level", "forecast")):
        table.insert(0, rank, table[column].rank(method="min", ascending=False).astype(int))
    groups = pd.DataFrame(results.groupings).drop(columns=table.columns, errors="ignore")
    trend = {name: last[name] for name in ("adjusted_change", "p_rise")}
    return table.join(groups).assign(**trend).sort_values("rank_by_level")


def notes(results: StudyResults) -> pd.DataFrame:
    say = results.words
    first, last = (say.period(results.scored_origins[at]) for at in (0, -1))
    outlook = [verdict(results, say) + ".", *reasons(results, say), *averages(results, say)]
    rows = [
        (say("Study"), results.title),
        (say("Unit"), say.unit or say("As in the data")),
        (
            say("Intervals"),
            say("The outcome should lie within the 80% interval four times out of five."),
        ),
        (
            say("Accuracy"),
            say(
                "Forecasts made from {first} to {last}, each on the data up to then.",
                first=first,
                last=last,
            ),
        ),
        (say("Groups"), say("The forecast is for the last {month} of the horizon.")),
        (
            say("Past error"),
            say(
                "The mean miss of the backtest, {ahead}.", ahead=say.ahead(1, results.study.horizon)
            ),
        ),
        (say("Overview"), say("Forecasts are shaded. The values before them were observed.")),
        *((say("Outlook"), line) for line in outlook),
        *((say("Last edition"), line) for line in last_edition(results, say)),
        *((say("Attention"), line) for line in attention(results, say)),
        *((say("Credit"), credit) for credit in results.credits),
        *(
            (kind, f"{where} {when}: {detail}")
            for kind, where, when, detail in accuracy_tables.notes(results, say, None).rows
        ),
    ]
    return pd.DataFrame(rows, columns=["topic", "note"])

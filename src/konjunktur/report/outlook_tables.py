"""The page's tables of what is forecast and assumed, and of what has changed since last time."""

import pandas as pd

from konjunktur.editions.changes import PARTS
from konjunktur.report.results import StudyResults
from konjunktur.report.since import amount, assumed
from konjunktur.report.text_table import TextTable
from konjunktur.report.words import Words, capitalised
from konjunktur.study.judgement import JUDGEMENT, MODEL

MOST_ROWS = 200


def headline(results: StudyResults, say: Words) -> TextTable:
    """The top at each horizon. A panel without one has its first series, a quarter ahead."""
    horizon, live = results.study.horizon, results.live
    rows = live[-horizon:] if results.has_top else live[results.lead_step :: horizon][:MOST_ROWS]
    on_the_year = results.measures["change_on_year"].ravel()[rows.index]
    has_counts = results.panel.structure.has_counts
    return TextTable(
        [
            capitalised(say("{month}") if results.has_top else say("{region}")),
            say("Forecast") if results.has_top else say.period(rows["period"].iloc[0]),
            say("80% interval"),
            *[say("95% interval")] * (not has_counts),
            say("On the year"),
            say("Adjusted"),
            say("Chance of a rise"),
            *[say("Persons")] * has_counts,
        ],
        [
            [
                say.period(row["period"]) if results.has_top else row["name"],
                say.plain(row["forecast"]),
                say.between(row["lo_80"], row["hi_80"]),
                *[say.between(row["lo_95"], row["hi_95"])] * (not has_counts),
                say.signed(change),
                say.plain(row["adjusted"]),
                say.chance(row["p_rise"]),
                *([say.whole(row["count"])] if has_counts else []),
            ]
            for row, change in zip(rows.to_dict("records"), on_the_year, strict=True)
        ],
    )


def scenario_name(name: str, say: Words) -> str:
    return {JUDGEMENT: say("Judgement"), MODEL: say("Without judgement")}.get(name, name)


def assumptions(results: StudyResults, say: Words) -> TextTable:
    rows = [
        [
            scenario_name(entry["scenario"], say),
            say.translated(entry["name"]),
            say.period(entry["period"]),
            assumed(entry, say),
            entry["reason"],
            amount(entry, "model", say),
            amount(entry, "forecast", say),
        ]
        for entry in results.judgement["entries"][:MOST_ROWS].to_dict("records")
    ]
    headings = [
        say("Part of"),
        say("Where"),
        say("When"),
        say("Assumption"),
        say("Reason"),
        say("The models say"),
        say("Forecast"),
    ]
    return TextTable(headings, rows, text_columns=5)


def track_record(results: StudyResults, record: pd.DataFrame, say: Words) -> TextTable:
    """Over all editions so far, from the top down."""
    latest, judged = (
        record.drop_duplicates(["level", "horizon"], keep="last"),
        bool(record["judged"].any()),
    )
    rows = [
        [
            capitalised(results.level_name(level, say)),
            say.ahead(row.horizon),
            say.whole(row.editions),
            say.plain(row.mae, 1),
            *[say.plain(row.mae_without_judgement, 1)] * judged,
            say.signed(row.bias, 1),
            say.percent(row.coverage_80),
            say.percent(row.coverage_95),
        ]
        for level in reversed(results.panel.hierarchy.levels)
        for row in latest[(latest["level"] == level) & (latest["horizon"] > 0)]
        .sort_values("horizon")
        .itertuples()
    ]
    headings = [
        say("Level"),
        say("Horizon"),
        say("Editions"),
        say("Mean miss"),
        *[say("Without judgement")] * judged,
        say("Bias"),
        say("In the 80% interval"),
        say("In the 95% interval"),
    ]
    return TextTable(headings, rows, text_columns=2)


def largest(table: pd.DataFrame, new: str) -> pd.DataFrame:
    sizes = (table[new] - table["previous"]).abs()
    return table.loc[
        sizes.sort_values(ascending=False, kind="stable", na_position="first").index[:MOST_ROWS]
    ]


def revisions(results: StudyResults, table: pd.DataFrame, say: Words) -> TextTable:
    rows = [
        [
            results.names.get(row["id"], row["id"]),
            say.period(row[results.calendar.unit]),
            say.plain(row["previous"]),
            say.plain(row["value"]),
        ]
        for row in largest(table, "value").to_dict("records")
    ]
    return TextTable(
        [capitalised(say("{region}")), say("When"), say("Before"), say("Now")], rows, text_columns=2
    )


def changes(results: StudyResults, table: pd.DataFrame, say: Words) -> TextTable:
    """The top's forecasts, and then each series' that moved most."""
    series = table[table["level"] == results.bottom]
    chosen = [
        results.rows_of_the_top(table)[: results.lead_step + 1],
        largest(series, "forecast").drop_duplicates("id"),
    ]
    shown = pd.concat(chosen).drop_duplicates().merge(results.nodes[["level", "id", "name"]])
    rows = [
        [
            say.translated(row["name"]),
            say.period(row[results.calendar.unit]),
            say.plain(row["previous"]),
            say.plain(row["forecast"]),
            *(say.signed(row[part]) for part in PARTS),
        ]
        for row in shown.to_dict("records")
    ]
    headings = [
        say("Where"),
        say("When"),
        say("Before"),
        say("Now"),
        say("Revised data"),
        say("New data"),
        say("The rest"),
    ]
    return TextTable(headings, rows, text_columns=2)

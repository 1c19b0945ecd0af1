"""The page's tables of the backtest, the models and the notes."""

import pandas as pd

from konjunktur.forecasts import ENSEMBLE
from konjunktur.report.explanations import model_text
from konjunktur.report.results import StudyResults
from konjunktur.report.text_table import TextTable
from konjunktur.report.words import Words, capitalised

MOST_NOTES = 200


def todays_weights(results: StudyResults, say: Words) -> TextTable:
    weights = results.weights[results.weights["ensemble"] == ENSEMBLE]
    today = weights[weights["origin"] == weights["origin"].max()].sort_values(
        "weight", ascending=False
    )
    rows = [
        [row.model, model_text(results, row.model, say), say.percent(row.weight)]
        for row in today.itertuples()
    ]
    return TextTable([say("Model"), say("What it is"), say("Weight")], rows, text_columns=2)


def leaderboard(results: StudyResults, say: Words) -> TextTable:
    tests = results.significance
    tests = tests[(tests["level"] == results.bottom) & (tests["horizon"] == 0)].set_index("model")
    entropy = results.errors["entropy"].set_index("model")["entropy"]
    return TextTable(
        [
            say("Model"),
            say("What it is"),
            say("Rank"),
            say("Mean miss"),
            "RMSE",
            say("Bias"),
            say("Entropy"),
            say("p against {rule}", rule=tests["baseline"].iloc[0] or "–"),
            say("p of being among the best"),
        ],
        [
            [
                row.Index,
                model_text(results, row.Index, say),
                str(rank),
                say.plain(row.mae, 1),
                say.plain(row.rmse, 1),
                say.signed(row.bias, 1),
                say.number(entropy.get(row.Index, float("nan")), ".2f"),
                say.p_value(tests["p_baseline"][row.Index]),
                say.p_value(tests["p_best"][row.Index]),
            ]
            for rank, row in enumerate(results.ranking.itertuples(), start=1)
        ],
        text_columns=2,
    )


def coverage(results: StudyResults, say: Words) -> TextTable:
    """By level and horizon, and then of the annual averages."""
    by_horizon, years = results.calibration["by_horizon"], results.calibration["years"]
    table = pd.concat(
        [
            by_horizon.assign(horizon=list(map(say.ahead, by_horizon["horizon"]))),
            years.assign(horizon=say("The year's average, with its known {months}")),
        ]
    )
    rows = [
        [
            capitalised(results.level_name(level, say)),
            row.horizon,
            say.plain(row.mae, 1),
            say.plain(row.crps, 1),
            say.percent(row.coverage_80),
            say.percent(row.coverage_95),
        ]
        for level in results.panel.hierarchy.levels
        for row in table[table["level"] == level].itertuples()
    ]
    headings = [
        say("Level"),
        say("Horizon"),
        say("Mean miss"),
        "CRPS",
        say("In the 80% interval"),
        say("In the 95% interval"),
    ]
    return TextTable(headings, rows, text_columns=2)


def reliability(results: StudyResults, say: Words) -> TextTable:
    table = results.calibration["reliability"]
    rows = [
        [
            say("{low} to {high}", low=say.percent(row["from"]), high=say.percent(row["to"])),
            say.whole(row["cells"]),
            *map(say.percent, (row["p_rise"], row["rose"])),
        ]
        for row in table[table["level"] == results.bottom].to_dict("records")
    ]
    return TextTable(
        [say("Chance given"), say("Forecasts"), say("Its mean"), say("Share that rose")], rows
    )


def covariate_gains(table: pd.DataFrame, say: Words) -> TextTable:
    rows = [
        [
            say.heading(row.covariate),
            say.plain(row.mae_without, 2),
            say.plain(row.mae_with, 2),
            say.percent(row.gain, 1),
        ]
        for row in table.itertuples()
    ]
    return TextTable(
        [say("Covariate"), say("Mean miss without it"), say("With it"), say("Gain")], rows
    )


def errors_by_group(results: StudyResults, say: Words) -> TextTable:
    table = results.errors["by_group"]
    rows = [
        [
            say.heading(row.feature),
            say.translated(row.group),
            say.whole(row.series),
            say.plain(row.mae, 1),
            say.signed(row.bias, 1),
        ]
        for row in table[table["feature"].isin(results.groupings)][:MOST_NOTES].itertuples()
    ]
    headings = [
        say("Grouping"),
        say("Group"),
        capitalised(say("{regions}")),
        say("Mean miss"),
        say("Bias"),
    ]
    return TextTable(headings, rows, text_columns=2)


def spf(table: pd.DataFrame, say: Words) -> dict[str, TextTable]:
    tables = {}
    for window, rows in table.groupby("window", sort=False):
        wide = rows.pivot(
            index=["model", "protocol", "months_known"], columns="quarters_ahead", values="mae_bp"
        )
        wide = wide.assign(mean=wide.mean(axis=1)).sort_values(["months_known", "mean"])
        headings = [
            say("Model"),
            say("Protocol"),
            say("Months known"),
            *map(str, wide.columns[:-1]),
            say("Mean"),
        ]
        cells = [
            [*map(str, keys), *(say.number(bp, ".1f") for bp in errors)]
            for keys, errors in wide.iterrows()
        ]
        tables[window] = TextTable(headings, cells, text_columns=2)
    return tables


def outside(table: pd.DataFrame, say: Words) -> dict[str, TextTable]:
    tables = {}
    for name, rows in table.groupby("outside", sort=False):
        means = rows.groupby("model").agg({"mae": "mean", "bias": "mean", "cells": "sum"})
        ahead = say.ahead(rows["horizon"].min(), rows["horizon"].max())
        cells = [
            [row.Index, ahead, say.plain(row.mae, 1), say.signed(row.bias, 1), say.whole(row.cells)]
            for row in means.sort_values("mae").itertuples()
        ]
        headings = [say("Model"), say("Horizon"), say("Mean miss"), say("Bias"), say("Forecasts")]
        tables[name] = TextTable(headings, cells, text_columns=2)
    return tables


def order_wins(results: StudyResults, say: Words) -> dict[str, TextTable]:
    return {
        model: TextTable(
            [say("Order"), capitalised(say("{regions}"))],
            [[r.order, say.whole(r.wins)] for r in wins[:8].itertuples()],
        )
        for model, tables in results.fits.items()
        if (wins := tables.get("order_wins")) is not None
    }


def notes(results: StudyResults, say: Words, most: int | None = MOST_NOTES) -> TextTable:
    shown = results.all_notes if most is None else results.all_notes.groupby("kind").head(most)
    details = {detail: say.note(detail) for detail in shown["detail"].unique()}
    rows = [
        [
            say.heading(note.kind),
            say.translated(results.named(note.id)),
            say.period(note.month),
            details[note.detail],
        ]
        for note in shown.itertuples()
    ]
    return TextTable([say("What"), say("Where"), say("When"), say("Detail")], rows, text_columns=4)

"""The page's fixed tables, as text."""

from typing import NamedTuple

import pandas as pd

from konjunktur.report.results import StudyResults
from konjunktur.report.words import label, p_value, percent, period_name

MOST_NOTES = 200


class TextTable(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # The others hold numbers.


def headline(results: StudyResults) -> TextTable:
    plain, node = results.numerals.plain, results.headline
    rows = results.of_node(node)
    return TextTable(
        [
            label(results.calendar.unit),
            "Forecast",
            "80% interval",
            "95% interval",
            "On the year",
            "Adjusted",
            "Chance of a rise",
        ],
        [
            [
                period_name(row.period),
                plain(row.forecast),
                f"{plain(row.lo_80)} to {plain(row.hi_80)}",
                f"{plain(row.lo_95)} to {plain(row.hi_95)}",
                results.numerals.signed(row.forecast - earlier),
                plain(row.adjusted),
                percent(row.p_rise),
            ]
            for row, earlier in zip(rows.itertuples(), results.year_earlier[node], strict=True)
        ],
    )


def leaderboard(results: StudyResults) -> TextTable:
    tests = results.significance
    tests = tests[(tests["level"] == results.bottom) & (tests["horizon"] == 0)].set_index("model")
    entropy = results.errors["entropy"].set_index("model")["entropy"]
    numerals = results.numerals
    baseline = tests["baseline"].iloc[0] or "baseline"
    return TextTable(
        [
            "Model",
            "Kind",
            "Rank",
            "MAE",
            "RMSE",
            "Bias",
            "Entropy",
            f"p against {baseline}",
            "p of being among the best",
        ],
        [
            [
                row.Index,
                row.kind,
                str(rank),
                numerals.plain(row.mae, 1),
                numerals.plain(row.rmse, 1),
                numerals.signed(row.bias, 1),
                f"{entropy[row.Index]:.2f}" if pd.notna(entropy.get(row.Index)) else "–",
                p_value(tests["p_baseline"][row.Index]),
                p_value(tests["p_best"][row.Index]),
            ]
            for rank, row in enumerate(results.ranking.itertuples(), start=1)
        ],
        text_columns=2,
    )


def coverage(results: StudyResults) -> TextTable:
    """By level and horizon, and then of the annual averages."""
    plain, unit, tables = results.numerals.plain, results.calendar.unit, results.calibration
    by_horizon = tables["by_horizon"].astype({"horizon": "str"})
    table = pd.concat([by_horizon, tables["years"].assign(horizon="Year's average")])
    rows = [
        [
            label(level),
            row.horizon,
            plain(row.mae, 1),
            plain(row.crps, 1),
            percent(row.coverage_80),
            percent(row.coverage_95),
        ]
        for level in results.panel.hierarchy.levels
        for row in table[table["level"] == level].itertuples()
    ]
    headings = [
        "Level",
        f"{label(unit)}s ahead",
        "MAE",
        "CRPS",
        "In the 80% interval",
        "In the 95%",
    ]
    return TextTable(headings, rows)


def reliability(results: StudyResults) -> TextTable:
    table = results.calibration["reliability"]
    rows = [
        [
            f"{percent(row['from'])} to {percent(row['to'])}",
            f"{row['cells']:,}",
            *map(percent, (row["p_rise"], row["rose"])),
        ]
        for row in table[table["level"] == results.bottom].to_dict("records")
    ]
    return TextTable(["Chance given", "Forecasts", "Its mean", "Share that rose"], rows)


def periods(results: StudyResults) -> TextTable:
    plain, node = results.numerals.plain, results.nodes.iloc[results.headline]
    table = results.periods
    rows = [
        [
            period_name(row.period) if "-" in row.period else row.period,
            str(row.known_months),
            plain(row.forecast),
            f"{plain(row.lo_80)} to {plain(row.hi_80)}",
            results.numerals.signed(row.change_on_year),
        ]
        for row in table[
            (table["level"] == node["level"]) & (table["id"] == node["id"])
        ].itertuples()
    ]
    return TextTable(
        ["Average of", "Months known", "Forecast", "80% interval", "On the year"], rows
    )


def covariate_gains(results: StudyResults, table: pd.DataFrame) -> TextTable:
    plain = results.numerals.plain
    rows = [
        [
            label(row.covariate),
            plain(row.mae_without, 2),
            plain(row.mae_with, 2),
            f"{row.gain:+.1%}",
        ]
        for row in table.itertuples()
    ]
    return TextTable(["Covariate", "MAE without it", "MAE with it", "Gain"], rows)


def errors_by_group(results: StudyResults) -> TextTable:
    table = results.errors["by_group"]
    numerals = results.numerals
    rows = [
        [
            label(row.feature),
            row.group,
            str(row.series),
            numerals.plain(row.mae, 1),
            numerals.signed(row.bias, 1),
        ]
        for row in table[table["feature"].isin(results.groupings)][:MOST_NOTES].itertuples()
    ]
    return TextTable(["Grouping", "Group", "Series", "MAE", "Bias"], rows, text_columns=2)


def spf(table: pd.DataFrame) -> dict[str, TextTable]:
    tables = {}
    for window, rows in table.groupby("window", sort=False):
        wide = rows.pivot(
            index=["model", "protocol", "months_known"], columns="quarters_ahead", values="mae_bp"
        )
        wide = wide.assign(mean=wide.mean(axis=1)).sort_values(["months_known", "mean"])
        headings = ["Model", "Protocol", "Months known", *(label(f"{q}") for q in wide.columns)]
        cells = [
            [*map(str, keys), *(f"{bp:.1f}" for bp in errors)] for keys, errors in wide.iterrows()
        ]
        tables[window] = TextTable(headings, cells, text_columns=2)
    return tables


def outside(results: StudyResults, table: pd.DataFrame) -> dict[str, TextTable]:
    tables = {}
    for name, rows in table.groupby("outside", sort=False):
        means = rows.groupby("model").agg({"mae": "mean", "bias": "mean", "cells": "sum"})
        cells = [
            [
                row.Index,
                results.numerals.plain(row.mae, 1),
                results.numerals.signed(row.bias, 1),
                str(row.cells),
            ]
            for row in means.sort_values("mae").itertuples()
        ]
        tables[name] = TextTable(["Forecast", "MAE", "Bias", "Forecasts compared"], cells)
    return tables


def order_wins(results: StudyResults) -> dict[str, TextTable]:
    return {
        model: TextTable(
            ["Order", "Series"], [[r.order, str(r.wins)] for r in wins[:8].itertuples()]
        )
        for model, tables in results.fits.items()
        if (wins := tables.get("order_wins")) is not None
    }


def notes(results: StudyResults) -> TextTable:
    shown = results.all_notes.groupby("kind").head(MOST_NOTES)
    rows = [[label(note.kind), note.id, note.month, note.detail] for note in shown.itertuples()]
    return TextTable(["What", "Series", "When", "Detail"], rows, text_columns=4)

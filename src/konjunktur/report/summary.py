"""What a finished run prints."""

from pathlib import Path
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table

from konjunktur.calendar import Calendar
from konjunktur.evaluation.leaderboard import over_all_horizons
from konjunktur.forecasts import ENSEMBLE
from konjunktur.report.words import Numerals, label, percent
from konjunktur.runtime.terminal import console, echo

TOP_MODELS = 5


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(heading, justify="right" if number else "left")
    for row in rows:
        table.add_row(*row)
    console.print(table)


def print_summary(
    manifest: dict[str, Any], forecasts: pd.DataFrame, leaderboard: pd.DataFrame, folder: Path
) -> None:
    headline = forecasts.query("horizon > 0").merge(pd.DataFrame([manifest["headline"]]))
    unit = manifest["settings"]["report"]["unit"]
    numerals = Numerals.suiting(headline["forecast"].abs().median(), unit)
    plain, period = numerals.plain, Calendar.of_columns(forecasts.columns).unit
    has_counts = "count" in headline
    echo(f"\n{manifest['title']}: {headline['name'][0]}", "bold")
    print_table(
        [
            label(period),
            "Forecast",
            "80% interval",
            "95% interval",
            "Adjusted",
            "Rise",
            *["Count"] * has_counts,
        ],
        [
            [
                getattr(row, period),
                numerals.value(row.forecast),
                f"{plain(row.lo_80)} to {plain(row.hi_80)}",
                f"{plain(row.lo_95)} to {plain(row.hi_95)}",
                plain(row.adjusted),
                percent(row.p_rise),
                *([f"{row.count:,.0f}"] if has_counts else []),
            ]
            for row in headline.itertuples()
        ],
    )
    level, (first, last) = forecasts["level"][0], manifest["scored_origins"]
    echo(f"\nLeaderboard at level '{level}', origins {first} to {last}", "bold")
    print_table(
        ["Model", "Rank", "MAE", "RMSE"],
        [
            [row.Index, str(rank), plain(row.mae, 1), plain(row.rmse, 1)]
            for rank, row in enumerate(over_all_horizons(leaderboard, level).itertuples(), 1)
            if rank <= TOP_MODELS or row.Index == ENSEMBLE
        ],
    )
    for line in manifest["attention"]:
        echo(f"! {line}", "yellow")
    echo(f"\nThe files are in {folder.absolute()}. Start with report.html.")

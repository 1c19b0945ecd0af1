"""What a finished run prints."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from konjunktur.calendar import Calendar
from konjunktur.editions.archive import Archive
from konjunktur.errors import quoted
from konjunktur.evaluation.leaderboard import over_all_horizons
from konjunktur.forecasts import ENSEMBLE
from konjunktur.report.words import Words, label, suitable_decimals
from konjunktur.runtime.terminal import echo, print_table

TOP_MODELS, MOST_LINES = 5, 12


def print_summary(
    manifest: dict[str, Any], forecasts: pd.DataFrame, leaderboard: pd.DataFrame, folder: Path
) -> None:
    if lines := manifest["last_edition"]:
        echo("\nHow the last edition did", "bold")
        echo("\n".join(lines))
    live, calendar = forecasts.query("horizon > 0"), Calendar(manifest["frequency"])
    rows, first_column = live.merge(pd.DataFrame([manifest["headline"]])), calendar.unit
    about = rows["name"][0]
    if live["level"].nunique() == 1 < live["id"].nunique():  # No series stands for the others.
        rows, first_column = live.query("horizon == 1")[:MOST_LINES], "name"
        about = f"{rows[calendar.unit].iloc[0]}, {len(rows)} of {live['id'].nunique():,} series"
    say = Words(
        suitable_decimals(rows["forecast"].abs().median()), manifest["settings"]["report"]["unit"]
    )
    echo(f"\n{manifest['title']}: {about}", "bold")
    print_forecasts(rows, first_column, say)
    echo(" ".join(manifest["outlook"]))
    if lines := manifest["judgement"]:
        echo("\nJudgement", "bold")
        echo(
            "\n".join(lines[:MOST_LINES])
            + "\nThe rest is in the workbook." * (len(lines) > MOST_LINES)
        )

    level, (first, last) = forecasts["level"][0], manifest["scored_origins"]
    ahead = replace(say, calendar=calendar).ahead(1, live["horizon"].max())
    echo(f"\nLeaderboard at level '{level}', {ahead}, origins {first} to {last}", "bold")
    print_table(
        ["Model", "Rank", "MAE", "RMSE"],
        [
            [row.Index, str(rank), say.plain(row.mae, 1), say.plain(row.rmse, 1)]
            for rank, row in enumerate(over_all_horizons(leaderboard, level).itertuples(), 1)
            if rank <= TOP_MODELS or row.Index == ENSEMBLE
        ],
    )
    for line in manifest["attention"]:
        echo(f"! {line}", "yellow")
    echo(f"\nThe files are in {folder.absolute()}. Start with report.html.")
    if Archive(folder).is_released(edition := manifest["last_month_observed"]):
        echo(f"They are a trial, and the frozen edition {edition} is unchanged.")
    else:
        command = f"konjunktur release --out {quoted(str(folder.absolute()))}"
        echo(f"They are filed as the edition {edition}. To freeze it, run: {command}")


def print_forecasts(rows: pd.DataFrame, first_column: str, say: Words) -> None:
    """Each series gets its own digits: without a total, they may have any units."""
    has_counts = "count" in rows
    sizes = rows.groupby("id")["forecast"].median().abs()

    def cells(row: dict[Any, Any]) -> list[str]:
        own = replace(say, decimals=suitable_decimals(sizes[row["id"]]))
        return [
            row[first_column],
            own.value(row["forecast"]),
            own.between(row["lo_80"], row["hi_80"]),
            own.between(row["lo_95"], row["hi_95"]),
            own.plain(row["adjusted"]),
            own.chance(row["p_rise"]),
            *([own.whole(row["count"])] if has_counts else []),
        ]

    headings = [label(first_column), "Forecast", "80% interval", "95% interval", "Adjusted", "Rise"]
    print_table(headings + ["Count"] * has_counts, [*map(cells, rows.to_dict("records"))])

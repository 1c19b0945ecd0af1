"""The forecasts as an Excel workbook."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from konjunktur.forecasts import COVERAGES
from konjunktur.report.attention import attention
from konjunktur.report.results import StudyResults
from konjunktur.report.words import label

HEADINGS = {
    "id": "ID",
    **{f"lo_{c}": f"{c}% from" for c in COVERAGES},
    **{f"hi_{c}": f"{c}% to" for c in COVERAGES},
    **{f"count_lo_{c}": f"Count, {c}% from" for c in COVERAGES},
    **{f"count_hi_{c}": f"Count, {c}% to" for c in COVERAGES},
    **{name: name.upper() for name in ("mae", "sd", "rmse", "mape", "mase", "crps")},
    "p_rise": "Chance of a rise",
}
EXCEL_ROWS = 1_048_575
OTHER_SHEETS = ("rankings", "groups", "accuracy", "notes")


def workbook_of(results: StudyResults) -> bytes:
    sheets: dict[str, pd.DataFrame] = {}
    period = results.calendar.unit
    for level, rows in reversed(list(results.forecasts.groupby("level", sort=False))):
        for start in range(0, len(rows), EXCEL_ROWS):
            name = sheet_name(level, [*sheets, *OTHER_SHEETS])
            sheets[name] = rows.drop(columns="level")[start : start + EXCEL_ROWS]
    if len(results.panel.values) > 1:
        sheets["rankings"] = rankings(results)
    if len(results.groups):
        groups = results.groups.assign(forecast=[row[-1] for row in results.groups["forecast"]])
        sheets["groups"] = groups.assign(change=groups["forecast"] - groups["latest"])
    sheets |= {"accuracy": results.leaderboard, "notes": notes(results)[:EXCEL_ROWS]}

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": pd.Timestamp("2000-01-01")})  # for repeatable bytes
        for name, table in sheets.items():
            table = table.rename(columns={"period": period, "horizon": f"{period}s_ahead"})
            write_sheet(book, name, table, results.numerals.decimals + (name == "accuracy"))
    return buffer.getvalue()


def sheet_name(level: str, taken: list[str]) -> str:
    name = re.sub(r"[][:*?/\\']", "_", level)[:26]
    while name.lower() in map(str.lower, taken):
        name += "_"
    return name


def rankings(results: StudyResults) -> pd.DataFrame:
    """The series at the end of the horizon, highest first."""
    count, horizon = len(results.panel.values), results.study.horizon
    table = results.live[horizon - 1 :: horizon][:count].reset_index(drop=True)
    table = table[["id", "name", "period", "forecast"]].assign(
        change_from_latest=table["forecast"] - results.nodes["latest"][:count],
        change_on_year=table["forecast"] - results.year_earlier[:count, -1],
        past_error=results.nodes["mae"][:count],
    )
    for rank, column in (("rank_by_change", "change_from_latest"), ("rank_by_level", "forecast")):
        table.insert(0, rank, table[column].rank(method="min", ascending=False).astype(int))
    groups = pd.DataFrame(results.groupings).drop(columns=table.columns, errors="ignore")
    return table.join(groups).sort_values("rank_by_level")


def notes(results: StudyResults) -> pd.DataFrame:
    first, last = results.scored_origins[0], results.scored_origins[-1]
    rows = [
        ("Study", results.title),
        ("Unit", results.study.report.unit or "As in the data"),
        ("Intervals", "The outcome should lie within the 80% interval four times out of five."),
        ("Accuracy", f"Forecasts made from {first} to {last}, each on the data up to then."),
        ("Groups", f"The forecast is for the last {results.calendar.unit} of the horizon."),
        *(("Attention", line) for line in attention(results)),
        *(("Credit", credit) for credit in results.study.report.credits),
        *((label(n.kind), f"{n.id} {n.month}: {n.detail}") for n in results.all_notes.itertuples()),
    ]
    return pd.DataFrame(rows, columns=["topic", "note"])


def write_sheet(book: Any, name: str, table: pd.DataFrame, decimals: int) -> None:
    """Text is written as text, so that no id loses a zero and no name becomes a formula."""
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#17365d"})
    for column, (title, cells) in enumerate(table.items()):
        numeric = pd.api.types.is_numeric_dtype(cells)
        has_decimals = decimals > 0 and cells.dtype.kind == "f" and not title.startswith("count")
        pattern = "#,##0" + ("." + "0" * decimals) * has_decimals
        pattern = "0%" if title.startswith(("coverage", "p_rise")) else pattern if numeric else "@"
        style = book.add_format({"num_format": pattern})
        text = HEADINGS.get(title, label(title))
        width = max(len(text) + 4, 10 if numeric else cells.str.len().fillna(0).max() + 2)
        sheet.set_column(column, column, min(width, 110), style)
        sheet.write_string(0, column, text, heading)
        write = sheet.write_number if numeric else sheet.write_string
        known = np.isfinite(cells) if numeric else cells.notna()
        for row, cell in zip(np.flatnonzero(known).tolist(), cells[known].tolist(), strict=True):
            write(row + 1, column, cell)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)

"""The forecasts as an Excel workbook."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from konjunktur.editions.edition import PERIOD
from konjunktur.forecasts import COVERAGES
from konjunktur.report.results import StudyResults
from konjunktur.report.sheets import SHEETS, tables_of
from konjunktur.report.words import Words, label
from konjunktur.report.worksheet import TableSheet

HEADINGS = {
    "id": "ID",
    **{f"lo_{c}": f"{c}% from" for c in COVERAGES},
    **{f"hi_{c}": f"{c}% to" for c in COVERAGES},
    **{f"count_lo_{c}": f"Count, {c}% from" for c in COVERAGES},
    **{f"count_hi_{c}": f"Count, {c}% to" for c in COVERAGES},
    **{name: name.upper() for name in ("mae", "sd", "rmse", "mape", "mase", "crps")},
    "p_rise": "Chance of a rise",
    "mae_without_judgement": "MAE without judgement",
}
EXCEL_ROWS = 1_048_575
WIDEST = 110
# The sheets with periods across, and those of errors, which get a further digit.
WIDE, FINER = ("overview", "persons"), ("accuracy", "track_record")
# The columns of periods, and those whose cells may have a translation.
PERIODS, WORDED = (
    {"month", "quarter", "period", "edition"},
    {"level", "kind", "grouping", "group", "scenario", "name"},
)


def workbook_of(results: StudyResults) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": pd.Timestamp("2000-01-01")})  # for repeatable bytes
        for name, kind, table in sheets(results):
            Sheet(book, kind, results).write(name, table)
    return buffer.getvalue()


def sheets(results: StudyResults) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each one's name, kind and table. A table that Excel cannot hold goes on in another."""
    say = results.words
    names = {kind: say.translated(kind.replace("_", " ")) for kind in SHEETS}
    levels = reversed(list(results.forecasts.groupby("level", sort=False)))
    tables = [
        (say.translated(str(level)), "", rows.drop(columns="level")) for level, rows in levels
    ]
    tables += [(names[kind], kind, table) for kind, table in tables_of(results).items()]
    taken = list(names.values())
    for name, kind, table in tables:
        for start in range(0, max(len(table), 1), EXCEL_ROWS):
            taken.append(name if kind and not start else free_name(name, taken))
            yield taken[-1], kind, table[start : start + EXCEL_ROWS]


def free_name(wanted: str, taken: list[str]) -> str:
    name = re.sub(r"[][:*?/\\']", "_", wanted)[:26]
    while name.lower() in map(str.lower, taken):
        name += "_"
    return name


@dataclass(frozen=True)
class Sheet:
    book: Any
    kind: str
    results: StudyResults

    @property
    def say(self) -> Words:
        return self.results.words

    def write(self, name: str, table: pd.DataFrame) -> None:
        sheet = self.book.add_worksheet(name, TableSheet)
        heading = self.book.add_format({"bold": True, "font_color": "white", "bg_color": "#17365d"})
        for column, (title, cells) in enumerate(table.items()):
            numeric, text = pd.api.types.is_numeric_dtype(cells), self.heading(title)
            cells = cells if numeric else self.worded(title, cells.astype("str"))
            width = max(len(text) + 4, 10 if numeric else np.nan_to_num(cells.str.len().max()) + 2)
            sheet.set_column(column, column, min(width, WIDEST), style := self.style(title, cells))
            sheet.write_string(0, column, text, heading)
            sheet.add_column(cells, style)
        sheet.freeze_panes(1, 3 * (self.kind in WIDE))
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
        if self.kind == WIDE[0]:
            sheet.activate()

    def heading(self, title: str) -> str:
        unit = self.results.calendar.unit
        if PERIOD.fullmatch(title):
            return self.period(title)
        renamed = {"horizon": f"{unit}s_ahead"} | (
            {"period": unit} if self.kind == "rankings" else {}
        )
        if title == "model" and self.kind != "accuracy":
            return self.say("Without judgement")
        return self.say.translated(HEADINGS.get(title) or label(renamed.get(title, title)))

    def period(self, text: str) -> str:
        """In English as in the CSV files, so that it sorts."""
        return text if self.say.language == "en" else self.say.period(text)

    def worded(self, title: str, cells: pd.Series) -> pd.Series:
        if title not in {*PERIODS, *WORDED, *self.results.groupings}:
            return cells
        convert = self.period if title in PERIODS else self.say.translated
        return cells.map({text: convert(text) for text in cells.dropna().unique()}).astype("str")

    def style(self, title: str, cells: pd.Series) -> Any:
        is_whole = cells.dtype.kind != "f" or title.startswith("count") or self.kind == "persons"
        decimals = 0 if is_whole else self.say.decimals + (self.kind in FINER)
        pattern = "#,##0" + ("." + "0" * decimals) * bool(decimals)
        if not pd.api.types.is_numeric_dtype(cells):
            pattern = "@"
        elif title.startswith(("coverage", "p_rise")):
            pattern = "0%"
        is_forecast = self.kind in WIDE and title in set(self.results.of_node(0)["period"])
        return self.book.add_format(
            {"num_format": pattern} | ({"bg_color": "#e8f0f8"} if is_forecast else {})
        )

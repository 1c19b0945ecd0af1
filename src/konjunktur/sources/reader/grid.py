"""Any file as a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.errors import UserError

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SAMPLE_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Grid:
    """Each distinct cell is kept once, so a long file's repeated ids and dates are parsed once."""

    source: str
    codes: Ints  # row x column, into `texts`
    texts: pd.Series  # without surrounding space
    stored_numbers: Floats  # for each text, the number that a workbook holds, else NaN
    delimiter: str = ""

    @cached_property
    def words(self) -> np.ndarray:
        return self.texts.to_numpy(object)

    @cached_property
    def filled(self) -> Bools:
        return (self.texts != "").to_numpy()[self.codes]

    def text(self, rows: Any, columns: Any) -> Any:
        return self.words[self.codes[rows, columns]]

    def error(self, problem: str, row: int | None = None) -> UserError:
        place = "" if row is None else f", row {row + 1}"
        return UserError(f"{self.source}{place}: {problem}")


def cell_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return str(cell)


def grid_of(source: str, columns: list[pd.Series], delimiter: str = "") -> Grid:
    parts, codes, offset = [pd.Series([""])], [], 1
    stored = [np.full(1, np.nan)]
    for column in columns:
        local, cells = pd.factorize(column)
        codes.append(np.where(local < 0, 0, local + offset))
        offset += len(cells)
        if delimiter:
            parts.append(pd.Series(cells, dtype="str"))
            stored.append(np.full(len(cells), np.nan))
        else:
            parts.append(pd.Series([cell_text(cell) for cell in cells], dtype="str"))
            stored.append(
                np.array([c if type(c) in (int, float) else np.nan for c in cells], float)
            )
    # A leading apostrophe and ="..." are how spreadsheets are told to keep leading zeros.
    texts = pd.concat(parts, ignore_index=True).str.replace("[\ufeff\u200b]", "", regex=True)
    texts = texts.str.strip().str.replace(r"""^(?:'(\d+)|="(.*)")$""", r"\1\2", regex=True)
    numbers = np.concatenate(stored)
    same = pd.factorize(texts.where(np.isnan(numbers), "\0" + texts))[0].astype(np.int32)
    first = np.unique(same, return_index=True)[1]
    cells = same[np.column_stack(codes)] if codes else np.zeros((0, 0), dtype=np.int32)
    return Grid(source, cells, texts[first].reset_index(drop=True), numbers[first], delimiter)


def sample_rows(text: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(text[:SAMPLE_CHARACTERS], newline="")
    return [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if row]


def delimiter_of(text: str) -> str:
    """The delimiter that splits most rows alike into most cells.

    The csv module's sniffer is misled by title rows and by decimal commas.
    """
    sample = "\n".join(
        re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search("[;\t|]", line) else line
        for line in text[:200_000].splitlines()
    )

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in sample_rows(sample, delimiter) if len(row) > 1)
        return max((width * rows for width, rows in widths.items()), default=0), widths.total()

    return max(";\t,|", key=agreement)


def text_grid(source: str, content: bytes) -> Grid:
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise UserError(f"{source}: this is no CSV, Excel or Parquet file.")
    if not text.strip():
        raise UserError(f"{source}: the file is empty.")
    try:
        delimiter = delimiter_of(text)
        width = max(len(row) for row in sample_rows(text, delimiter)) + 1
        table = pd.read_csv(
            # The added row tells pandas the width, whatever the first line holds.
            io.StringIO(delimiter * (width - 1) + "\n" + re.sub("\r\n?", "\n", text)),
            sep=delimiter,
            header=None,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (csv.Error, ValueError) as error:
        cause = re.sub(r"line (\d+)", lambda line: f"row {int(line[1]) - 1}", str(error).strip())
        raise UserError(
            f"{source}: the rows cannot be split into cells ({cause}). Look for a stray quote."
        ) from None
    return grid_of(source, [table[column][1:] for column in table], delimiter)


def parquet_grid(source: str, content: bytes) -> Grid:
    table = pd.read_parquet(io.BytesIO(content))
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index()
    columns = [
        pd.concat([pd.Series([name]), cells.astype(object)]) for name, cells in table.items()
    ]
    return grid_of(source, columns)


@lru_cache(maxsize=2)
def grids(source: str, content: bytes) -> dict[str, Grid]:
    """A grid for each sheet. A file without sheets has one, whose name is empty."""
    if content.startswith(WORKBOOK_SIGNATURES):
        return workbook_grids(source, content)
    if not content.startswith(b"PAR1"):
        return {"": text_grid(source, content)}
    with naming_damage(source):
        return {"": parquet_grid(source, content)}


def workbook_grids(
    source: str, content: bytes, is_wanted: Callable[[str], bool] = lambda sheet: True
) -> dict[str, Grid]:
    with naming_damage(source), pd.ExcelFile(io.BytesIO(content), "calamine") as book:
        wanted = list(filter(is_wanted, map(str, book.sheet_names)))
        sheets = (
            pd.read_excel(book, wanted, header=None, dtype=object, na_filter=False)
            if wanted
            else {}
        )
    return {
        name: grid_of(f"{source}, sheet '{name}'", [cells for _, cells in sheet.items()])
        for name, sheet in sheets.items()
    }


@contextmanager
def naming_damage(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each format has its own exceptions for a damaged file.
        raise UserError(f"{source}: the file is damaged or no table ({error}).") from None

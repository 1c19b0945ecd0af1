"""Any file as grids of cells: text, workbooks, Parquet, and archives of these."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from zipfile import ZipFile

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit

from konjunktur.errors import UserError
from konjunktur.sources.files import TABLES
from konjunktur.sources.reader.grid import Grid
from konjunktur.sources.reader.numbers import Numbers
from konjunktur.sources.retries import LARGEST_FILE

ZIP, GZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1"
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
BESIDE_THE_DATA = r"(?i)(^|/)(\.|__)|meta_?data|read_?me"
SAMPLE_CHARACTERS = 1_000_000
MOST_CELLS = 50_000_000
# A grid is held whole, so one that is mostly empty has a lower limit.
MOST_EMPTY_CELLS = 5_000_000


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
    texts = texts[first].reset_index(drop=True)
    return Grid(
        source, cells, texts.to_numpy(object), Numbers(cells, texts, numbers[first], delimiter)
    )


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
        check_extent(source, max(map(text.count, "\r\n")), width - 1, len(text))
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
    """A grid for each sheet, or each table of an archive. Any other file's has no name."""
    with naming_damage(source):
        if content.startswith(GZIP):
            return unpacked_grids(
                source, within_limit(source, gzip.GzipFile(fileobj=io.BytesIO(content)))
            )
        if content.startswith(ZIP) and not WORKBOOK_PARTS & set(
            (archive := ZipFile(io.BytesIO(content))).namelist()
        ):
            return archive_grids(source, archive)
        return unpacked_grids(source, content)


def unpacked_grids(source: str, content: bytes) -> dict[str, Grid]:
    if content.startswith((ZIP, OLD_EXCEL)):
        return workbook_grids(source, content)
    return {"": (parquet_grid if content.startswith(PARQUET) else text_grid)(source, content)}


def archive_grids(source: str, archive: ZipFile) -> dict[str, Grid]:
    tables = [
        each
        for each in archive.infolist()
        if each.filename.lower().endswith(TABLES) and not re.search(BESIDE_THE_DATA, each.filename)
    ]
    if not tables:
        raise UserError(f"{source}: the archive holds no CSV, Excel or Parquet file.")
    check_size(source, sum(each.file_size for each in tables))
    return {
        sheet if len(tables) == 1 else f"{each.filename} {sheet}".strip(): grid
        for each in tables
        for sheet, grid in unpacked_grids(f"{source}, {each.filename}", archive.read(each)).items()
    }


def within_limit(source: str, stream: gzip.GzipFile) -> bytes:
    """Its size is found first, without keeping what is unpacked."""
    check_size(source, stream.seek(LARGEST_FILE + 1))
    stream.rewind()
    return stream.read()


def check_size(source: str, unpacked_bytes: int) -> None:
    if unpacked_bytes > LARGEST_FILE:
        raise UserError(f"{source} unpacks to more than 1 GB, which is the limit.")


def check_extent(source: str, rows: int, columns: int, most_filled: int) -> None:
    if rows * columns - most_filled > MOST_EMPTY_CELLS:
        raise UserError(
            f"{source}: it spans {rows:,} rows and {columns:,} columns, with more than the limit "
            f"of {MOST_EMPTY_CELLS:,} empty cells. Is there a stray cell far below or to the right?"
        )


def check_sheets(source: str, content: bytes) -> None:
    """The library that reads a sheet would ask for memory for all of its span, and crash."""
    archive = ZipFile(io.BytesIO(content))
    for sheet in archive.infolist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", sheet.filename):
            continue
        check_size(source, sheet.file_size)
        stated = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)', archive.open(sheet).read(4096))
        if stated and column_number(stated[1]) * int(stated[2]) <= MOST_EMPTY_CELLS:
            continue
        # The stated span includes cells that only have a format.
        if cells := re.findall(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(sheet)):
            letters, rows = map(set, zip(*cells, strict=True))
            check_extent(
                source, max(map(int, rows)), max(map(column_number, letters)), 10 * len(cells)
            )


def column_number(letters: bytes) -> int:
    return sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters)))


def workbook_grids(
    source: str, content: bytes, is_wanted: Callable[[str], bool] = lambda sheet: True
) -> dict[str, Grid]:
    if content.startswith(ZIP):
        with naming_damage(source):
            check_sheets(source, content)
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
    except (UserError, MemoryError):
        raise
    except Exception as error:  # Each format has its own exceptions for a damaged file.
        raise UserError(f"{source}: the file is damaged or no table ({error}).") from None

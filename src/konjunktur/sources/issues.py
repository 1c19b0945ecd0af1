"""The Bundesagentur für Arbeit's public monthly issue: a ZIP of persons and rates by Kreis.

The layout comes from public clients of the service, and is untested on a real issue.
"""

import io
import re
import unicodedata
import zlib
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY, YEAR, month_number
from konjunktur.errors import UserError
from konjunktur.sources.bundesagentur import kreis_rows
from konjunktur.sources.reader.dates import read_date, settle
from konjunktur.sources.reader.formats import workbook_grids
from konjunktur.sources.reader.grid import Grid
from konjunktur.sources.reader.numbers import BadNumber
from konjunktur.sources.retries import LARGEST_FILE

MEMBER = re.compile(
    r"(?:.*/)?(\d{4})(0[1-9]|1[0-2])_Heft_pol_SGBI_Arbeitslose(nQuoten)?\.xlsx", re.I
)
SHEET = re.compile(r"(ü|ue)bersicht[_ ]kreise", re.I)
WITHHELD = "*"
FEWEST_DATES = 12


def address(server: str, month: int | None) -> str:
    """That of one month's issue, or of the newest."""
    digits = "" if month is None else MONTHLY.text(month).replace("-", "")
    file = "-".join(filter(None, ["arbeitslose-quoten-dlk-0", digits, "zip.zip"]))
    folder = f"Statistikdaten/Detail/{digits or 'Aktuell'}/iiia4/gemeinde-arbeitslose-quoten"
    return f"{server.rstrip('/')}/{folder}/{file}"


def first_month(issue: int) -> int:
    """An issue begins in January of the year before."""
    return issue - issue % YEAR - YEAR


def issue_for(month: int) -> int:
    """The last issue that holds a month."""
    return month - month % YEAR + 2 * YEAR - 1


def lacking(covered: int, kept: list[int], newest: int) -> list[int]:
    """The fewest further issues that leave no hole between the month `covered` and the newest."""
    wanted = []
    for issue in sorted({*kept, newest}):
        while covered + 1 < first_month(issue):
            wanted.append(covered := issue_for(covered + 1))
        covered = max(covered, issue)
    return wanted


def members(content: bytes) -> dict[str, ZipInfo]:
    """The workbooks of the values and of the counts, as far as this is an issue."""
    try:
        entries = ZipFile(io.BytesIO(content)).infolist()
    except BadZipFile:
        return {}
    found = ((MEMBER.fullmatch(entry.filename), entry) for entry in entries)
    return {"values" if match[3] else "counts": entry for match, entry in found if match}


def workbooks(name: str, content: bytes) -> dict[str, tuple[str, bytes]]:
    entries = members(content)
    if len(entries) < 2 or max(entry.file_size for entry in entries.values()) > LARGEST_FILE:
        raise UserError(
            f"{name} is not a whole issue of the Bundesagentur, with its workbooks of persons and "
            "of rates. Fetch it again, or remove it."
        )
    try:
        archive = ZipFile(io.BytesIO(content))
        return {kind: (entry.filename, archive.read(entry)) for kind, entry in entries.items()}
    except (BadZipFile, zlib.error, EOFError):
        raise UserError(f"{name} is damaged. Fetch it again, or remove it.") from None


def month_of(name: str, content: bytes) -> int:
    """Of an issue that is whole."""
    match = MEMBER.fullmatch(workbooks(name, content)["values"][0])
    assert match
    return month_number(int(match[1]), int(match[2]))


def read_issue(name: str, content: bytes) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """The values and the counts as Kreis x month, and the Kreise's names."""
    tables, names = {}, dict[str, str]()
    for kind, (member, workbook) in workbooks(name, content).items():
        sheets = workbook_grids(f"{name}, {member}", workbook, is_overview)
        if not sheets:
            raise UserError(f"{name}, {member}: there is no sheet 'Übersicht_Kreise'.")
        # Persons are whole, so a point in a count can only separate thousands.
        tables[kind], names = read_sheet(
            next(iter(sheets.values())), "," if kind == "counts" else None
        )
    return tables, names


def is_overview(sheet: str) -> bool:
    return bool(SHEET.fullmatch(unicodedata.normalize("NFC", sheet.strip())))


def read_sheet(grid: Grid, decimal: str | None) -> tuple[pd.DataFrame, dict[str, str]]:
    kreise = kreis_rows(grid)
    for row in range(min(kreise, default=0)):
        dates = {at: text for at, text in enumerate(grid.text(row, slice(None))) if read_date(text)}
        if len(dates) >= FEWEST_DATES:
            break
    else:
        raise grid.error("no row of months was found above the Kreise.")
    months = np.array(settle(list(dates.values()), True), "datetime64[M]").astype(int)
    codes = grid.codes[np.ix_(list(kreise), list(dates))]
    ids = [match[1] for match in kreise.values()]
    values, shown = np.full(codes.shape, np.nan), grid.words[codes] != WITHHELD
    try:
        values[shown] = grid.numbers.parse(codes[shown], decimal)
    except BadNumber as bad:
        row, column = np.argwhere(shown)[bad.position]
        raise grid.error(f"Kreis {ids[row]}, {MONTHLY.text(months[column])}: {bad}") from None
    # A month that is not reported is 0. A year's average may bear a date, and comes before it.
    table = pd.DataFrame(values, ids, months).replace(0, np.nan)
    table = table.loc[:, ~table.columns.duplicated("last")].dropna(axis=1, how="all")
    if table.empty:
        raise grid.error("there is no month with a value.")
    return table.sort_index(axis=1), {match[1]: match[2] for match in kreise.values()}

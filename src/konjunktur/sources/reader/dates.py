"""Dates as people and publishers write them."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

MONTH_NAMES = [
    "january januar jänner",
    "february februar",
    "march märz maerz mrz",
    "april",
    "may mai",
    "june juni",
    "july juli",
    "august",
    "september",
    "october oktober",
    "november",
    "december dezember",
]
MONTHS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, None)
}
YEARS = range(1700, 2300)
EXCEL_EPOCH = date(1899, 12, 30)
TIME_OF_DAY = re.compile(r"[t ]\s*\d{1,2}:\d{2}.*$")
PROVISIONAL = re.compile(r"\s*(\([a-z]\)|\s[pr])$")
SUMMARY = re.compile(r"(?i)total|sum|average|mean|change|schnitt|gesamt|jahr|year|veränd")
TOKEN = re.compile(r"\d+|[^\W\d_]+")


class Reading(NamedTuple):
    """What a text means with the day first and with the month first. Mostly the two agree."""

    day_first: date | None
    month_first: date | None


def full_year(digits: str) -> int:
    """Two digits mean the latest such year that is not beyond the next."""
    if len(digits) != 2:
        return int(digits)
    latest = date.today().year + 1
    return latest - (latest - int(digits)) % 100


def valid(year: str, month: str | int, day: str | int = 1) -> date | None:
    try:
        return date(full_year(year), int(month), int(day)) if full_year(year) in YEARS else None
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=100_000)
def read_date(text: str) -> Reading | None:
    """A day, a month as its first day, or a quarter as its last month. A year alone is no date."""
    if len(text) > 40 or not text[:1].isalnum():
        return None
    text = TIME_OF_DAY.sub("", PROVISIONAL.sub("", text.lower()))
    tokens = TOKEN.findall(text)
    shape = " ".join(
        str(len(token)) if token.isdecimal() else "name" if token in MONTHS else token
        for token in tokens
    )
    numbers = [token for token in tokens if token.isdecimal()]
    named = next((MONTHS[token] for token in tokens if token in MONTHS), 0)
    match shape.split():
        case ["6" | "8"] if text.isdecimal():
            found = valid(text[:4], text[4:6], text[6:] or 1)
        case ["4", "1" | "2"] if "." in text and not re.fullmatch(r"(19|20)\d\d\.\d\d", text):
            found = None  # 2021.1 is a number, or October with its zero lost.
        case ["4", "1" | "2"] | ["4", "m", "1" | "2"] | ["4", "1" | "2", "1" | "2"]:
            found = None if "," in text else valid(*numbers)
        case ["1" | "2", "4"] if "," not in text:
            found = valid(numbers[1], numbers[0])
        case ["4", "q", "1"] | ["q", "1", "4"] | ["1", "q", "4"]:
            quarter, year = sorted(numbers, key=len)
            found = valid(year, 3 * int(quarter))
        case ["name", "2" | "4"] | ["4", "name"]:
            found = valid(numbers[0], named)
        case ["1" | "2", "name", "2" | "4"] | ["name", "1" | "2", "2" | "4"]:
            found = valid(numbers[1], named, numbers[0])
        case ["4", "name", "1" | "2"]:
            found = valid(numbers[0], named, numbers[1])
        case ["1" | "2", "1" | "2", "2" | "4"]:
            first, second, year = numbers
            reading = Reading(valid(year, second, first), valid(year, first, second))
            return reading if any(reading) else None
        case _:
            found = None
    return Reading(found, found) if found else None


def is_mistyped(text: str) -> bool:
    """Whether a label that is no date was probably meant as one."""
    dated = re.search(r"(19|20)\d\d|\d\d\W\d|^[^\W\d]{3,4}\W\d\d$", text)
    return bool(dated) and len(text) < 25 and not (is_year(text) or SUMMARY.search(text))


def is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal() and int(text) in YEARS


def month_of_year(text: str) -> int | None:
    """From `May`, `Mai`, `5` or `M05`."""
    text = text.lower().rstrip(".")
    number = re.fullmatch(r"m?(0?[1-9]|1[0-2])", text)
    return int(number[1]) if number else MONTHS.get(text)


def quarter_of_year(text: str) -> int | None:
    """From `Q2` or `2`."""
    number = re.fullmatch(r"q?([1-4])", text.lower())
    return int(number[1]) if number else None


def from_excel_serial(text: str) -> str:
    """A date cell that has lost its format shows the days since 1900."""
    if len(text) == 5 and text.isdecimal():
        return (EXCEL_EPOCH + timedelta(int(text))).isoformat()
    return text


def settle(texts: Sequence[str], day_first: bool | None) -> list[date]:
    """Read all the texts one way: the way that is valid for all and spreads them over most months.

    Raises a `ValueError` that says why there is no such way.
    """
    readings = [read_date(text) or Reading(None, None) for text in texts]
    ways = [[r.day_first for r in readings], [r.month_first for r in readings]]
    if day_first is not None:
        ways = [ways[not day_first]]
    complete = [[day for day in way if day] for way in ways if all(way)]
    if not complete:
        wrong = " and ".join(f"'{texts[way.index(None)]}'" for way in ways)
        raise ValueError(f"the dates {wrong} do not fit one order of day and month.")
    spread = [len({(day.year, day.month) for day in way}) for way in complete]
    if len(complete) == 2 and spread[0] == spread[1] and complete[0] != complete[1]:
        example = next(t for t, r in zip(texts, readings, strict=True) if r[0] != r[1])
        raise ValueError(
            f"in '{example}' the day or the month may come first, and the spacing does not tell. "
            "Say which with --day-first or --month-first ('day_first' in a study)."
        )
    return complete[spread.index(max(spread))]

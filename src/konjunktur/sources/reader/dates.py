"""Dates as people and publishers write them."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from difflib import get_close_matches
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

# In English, German, French, Italian, Spanish and Dutch.
MONTH_NAMES = [
    "january januar jänner janvier gennaio enero januari",
    "february februar février febbraio febrero februari",
    "march märz maerz mrz mars marzo maart",
    "april avril aprile abril",
    "may mai maggio mayo mei",
    "june juni juin giugno junio",
    "july juli juillet luglio julio",
    "august août agosto augustus",
    "september septembre settembre septiembre",
    "october oktober octobre ottobre octubre",
    "november novembre noviembre",
    "december dezember décembre dicembre diciembre",
]
MONTHS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
MARKERS = dict.fromkeys(["m", "mm", "monat"], "m") | dict.fromkeys(
    ["q", "t", "k", "kw", "qtr", "quart", "quarter", "quartal", "kwartaal", "trim", "trimestre"],
    "q",
)
YEARS = range(1700, 2300)
EXCEL_EPOCH = date(1899, 12, 30)
TIME_OF_DAY = re.compile(r"[t ]\s*\d{1,2}:\d{2}.*$")
# Such as (p), a footnote's mark, or the reference day in "Januar (31.)".
FLAGS = re.compile(r"(\s*(\([^()]*\)|\[[^][]*\]|[*#†¹²³]+|\s\d\))|\s[epr]|(?<=\d{4})[pr])+$")
ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th|er|e)\b")
SUMMARY = re.compile(
    r"(?i)total|sum|av(erage|g)|mean|change|schnitt|gesamt|jahr|year|annual|ytd|veränd"
)
# A year, or half of one, as 2019-S1 or the BLS's M13.
YEARLY = re.compile(r"\d{4}\W*(m13|q05|a0?1?|jj00|)")
HALF_YEARLY = re.compile(r"(\d{4}\W*)?([12]\W*)?(s|h|half|halbjahr|semester)\W*0?[123]?(\W+\d{4})?")
ROMAN = ["i", "ii", "iii", "iv"]
ROMAN_QUARTER = re.compile(r"\b(i{1,3}|iv)(?=\W+(trim|quart))")
TOKEN = re.compile(r"\d+|[^\W\d_]+")


class Grain(IntEnum):
    """How long a period is. A day counts as its month."""

    NONE = 0
    YEAR = 1
    HALF_YEAR = 2
    QUARTER = 3
    MONTH = 4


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


def bare(text: str) -> str:
    text = ORDINAL.sub("", TIME_OF_DAY.sub("", FLAGS.sub("", text.lower())))
    return ROMAN_QUARTER.sub(lambda roman: str(ROMAN.index(roman[0]) + 1), text)


def end_of_three(tokens: list[str]) -> int:
    """An average of three months is dated by its last. Any other span has no month."""
    first, last = (MONTHS[token] for token in tokens if token in MONTHS)
    return last if (last - first) % 12 == 2 else 0


def shape_of(text: str) -> list[str]:
    """Each number's length, and what each word is."""
    return [
        str(len(token))
        if token.isdecimal()
        else "<month>"
        if token in MONTHS
        else MARKERS.get(token, token)
        for token in TOKEN.findall(text)
        if token not in ("to", "bis")
    ]


@lru_cache(maxsize=100_000)
def read_date(text: str) -> Reading | None:
    """A day, a month as its first day, or a quarter as its last month. A year alone is no date."""
    if len(text) > 40 or not text[:1].isalnum():
        return None
    text = bare(text)
    tokens = TOKEN.findall(text)
    numbers = [token for token in tokens if token.isdecimal()]
    named = next((MONTHS[token] for token in tokens if token in MONTHS), 0)
    match shape_of(text):
        case ["6" | "8"] if text.isdecimal():
            found = valid(text[:4], text[4:6], text[6:] or 1)
        case ["4", "1" | "2"] if "." in text and not re.fullmatch(r"(19|20)\d\d\.\d\d", text):
            found = None  # 2021.1 is a number, or October with its zero lost.
        case ["4", "1" | "2"] | ["4", "m", "1" | "2"] | ["4", "1" | "2", "1" | "2"]:
            found = None if "," in text else valid(*numbers)
        case ["1" | "2", "4"] if "," not in text:
            found = valid(numbers[1], numbers[0])
        case ["4", "q", "1" | "2"] | ["q", "1", "4"] | ["1", "q", "4"] | ["4", "1", "q"]:
            quarter, year = sorted(numbers, key=len)
            found = valid(year, 3 * int(quarter))
        case ["q", "1", "2"]:
            found = valid(numbers[1], 3 * int(numbers[0]))
        case ["<month>", "<month>", "4"] | ["<month>", "4", "<month>", "4"]:
            found = valid(numbers[-1], end_of_three(tokens))
        case ["<month>", "2" | "4"] | ["4", "<month>"]:
            found = valid(numbers[0], named)
        case ["1" | "2", "<month>", "2" | "4"] | ["<month>", "1" | "2", "2" | "4"]:
            found = valid(numbers[1], named, numbers[0])
        case ["4", "<month>", "1" | "2"]:
            found = valid(numbers[0], named, numbers[1])
        case ["1" | "2", "1" | "2", "2" | "4"]:
            first, second, year = numbers
            reading = Reading(valid(year, second, first), valid(year, first, second))
            return reading if any(reading) else None
        case _:
            found = None
    return Reading(found, found) if found else None


def grain_of(text: str) -> Grain:
    if read_date(text):
        return Grain.QUARTER if "q" in shape_of(bare(text)) else Grain.MONTH
    if len(text) < 40 and HALF_YEARLY.fullmatch(bare(text)) and re.search(r"\d{4}", text):
        return Grain.HALF_YEAR
    is_yearly = len(text) < 40 and year_of(text[:4]) and YEARLY.fullmatch(bare(text))
    return Grain.YEAR if is_yearly else Grain.NONE


def is_mistyped(text: str) -> bool:
    """Whether a label that is no period was probably meant as one."""
    dated = re.search(r"(19|20)\d\d|\d\d\W\d|^[^\W\d]{3,4}\W\d\d$", text)
    named = len(text) > 4 and get_close_matches(text.lower(), MONTHS, 1, 0.85)
    is_span = shape_of(text.lower()).count("<month>") > 1
    is_known = is_span or grain_of(text) or part_of_year(text) or SUMMARY.search(text)
    return bool(dated or named) and len(text) < 25 and not is_known


@lru_cache(maxsize=10_000)
def year_of(text: str) -> int | None:
    """From `2021` or `2021 (p)`."""
    digits = bare(text) if len(text) < 12 else ""
    return int(digits) if len(digits) == 4 and digits.isdecimal() and int(digits) in YEARS else None


@lru_cache(maxsize=10_000)
def part_of_year(text: str, number_is: str = "") -> str | None:
    """`05` from `May` or `M05`, and `Q2` from `Q2` or `2. Quartal`. A bare number counts only
    where `number_is` an `m` or a `q`."""
    text = bare(text) if len(text) < 40 else ""
    number = re.search(r"\d{1,2}", text)
    match [*shape_of(text), *[number_is] * text.isdecimal()]:
        case ["<month>"]:
            return f"{MONTHS[TOKEN.findall(text)[0]]:02d}"
        case ["<month>", "<month>"] if month := end_of_three(TOKEN.findall(text)):
            return f"{month:02d}"
        case ["m", "1" | "2"] | ["1" | "2", "m"] if number and 1 <= int(number[0]) <= 12:
            return f"{int(number[0]):02d}"
        case ["q", "1" | "2"] | ["1" | "2", "q"] if number and 1 <= int(number[0]) <= 4:
            return f"Q{int(number[0])}"
    return None


def split_dated(text: str) -> tuple[str, str]:
    """`kr_al` and `202001` from `kr_al_202001`. The date may also come first."""
    cuts = [mark.span() for mark in re.finditer(r"[\s_:,-]+", text[:100])]
    for name, date_text in [(text[:a], text[b:]) for a, b in cuts] + [
        (text[b:], text[:a]) for a, b in reversed(cuts)
    ]:
        if read_date(date_text) and not name.isdecimal():
            return name, date_text
    return "", text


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

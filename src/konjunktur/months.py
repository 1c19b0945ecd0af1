"""Months are integers inside (0 is January 1970, as in pandas) and `YYYY-MM` text outside."""

from collections.abc import Iterable
from typing import Any, TypeVar

YEAR = 12
Months = TypeVar("Months", bound=Any)  # one month or an array of them


def month_number(year: int, month: int) -> int:
    return (year - 1970) * YEAR + month - 1


def parse_month(text: str) -> int:
    year, month = text.split("-")
    return month_number(int(year), int(month))


def month_text(number: int) -> str:
    year, month = divmod(int(number), YEAR)
    return f"{year + 1970:04d}-{month + 1:02d}"


def month_texts(numbers: Iterable[int]) -> list[str]:
    return [month_text(number) for number in numbers]


def period_end(month: Months, every: int) -> Months:
    """The latest month up to `month` that ends a calendar period of `every` months."""
    return month - (month + 1) % every

"""Numbers, periods and names as a reader expects them."""

from dataclasses import dataclass
from math import floor, isfinite, log10
from typing import Self

MONTH_NAMES = (
    "January February March April May June July August September October November December"
)


@dataclass(frozen=True)
class Numerals:
    decimals: int
    unit: str

    @classmethod
    def suiting(cls, typical: float, unit: str) -> Self:
        """Three or four digits of a typical value."""
        magnitude = floor(log10(typical)) if typical > 0 else 0
        return cls(2 if magnitude in (0, 1) else max(0, 2 - magnitude), unit)

    @property
    def change_unit(self) -> str:
        return "percentage points" if self.unit == "%" else self.unit

    def plain(self, number: float, more: int = 0, sign: str = "") -> str:
        if not isfinite(number):
            return "–"
        return f"{number:{sign}z,.{self.decimals + more}f}".replace("-", "−")

    def signed(self, number: float, more: int = 0) -> str:
        return self.plain(number, more, "+")

    def value(self, number: float) -> str:
        return self.plain(number) + (self.unit if self.unit in ("", "%") else f" {self.unit}")


def period_name(period: str) -> str:
    year, part = period.split("-")
    return f"{part if part.startswith('Q') else MONTH_NAMES.split()[int(part) - 1]} {year}"


def label(name: str) -> str:
    """A column's or a level's name as a heading."""
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    return f"{share:.0%}" if isfinite(share) else "–"


def p_value(p: float) -> str:
    return "–" if not isfinite(p) else "< 0.01" if p < 0.01 else f"{p:.2f}"

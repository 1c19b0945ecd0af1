"""Time. A period is a month or a quarter: an integer inside, and text in every table.

Period 0 begins in January 1970, as in pandas. Durations are given in months, whatever the
frequency, and a calendar turns them into its own periods.
"""

from collections.abc import Iterable
from enum import StrEnum
from math import ceil
from typing import Any, Self, TypeVar

from konjunktur.arrays import Floats, Ints
from konjunktur.errors import UserError

YEAR = 12  # months
QUARTER = 3
EPOCH_YEAR = 1970
Periods = TypeVar("Periods", bound=Any)  # one period or an array of them


def month_number(year: int, month: int) -> int:
    return (year - EPOCH_YEAR) * YEAR + month - 1


class Calendar(StrEnum):
    """A frequency, with its arithmetic.

    >>> QUARTERLY.text(QUARTERLY.parse("2027-02") + 1), QUARTERLY.periods(2 * YEAR)
    ('2027-Q2', 8)
    """

    MONTHLY = "monthly"
    QUARTERLY = "quarterly"

    @classmethod
    def of_columns(cls, columns: Iterable[str]) -> Self:
        """The calendar of a table, which names its column of periods after it."""
        return cls("quarterly" if "quarter" in columns else "monthly")

    @property
    def unit(self) -> str:
        """A period's name, in sentences and as a column."""
        return "month" if self is MONTHLY else "quarter"

    @property
    def months(self) -> int:
        """The length of a period."""
        return 1 if self is MONTHLY else QUARTER

    @property
    def year(self) -> int:
        """The periods in a year, and so in a season."""
        return YEAR // self.months

    def periods(self, months: float) -> int:
        """The fewest periods that span a duration."""
        return ceil(months / self.months)

    def decay(self, per_month: float) -> float:
        """The share that a period keeps of something that keeps this share a month."""
        return per_month**self.months

    def discount(self, age: Ints, half_life: float) -> Floats:
        """The weight of what is `age` periods old, given a half-life in months."""
        return 0.5 ** (age * self.months / half_life)

    def of_month(self, month: Periods) -> Periods:
        return month // self.months

    def last_month(self, period: Periods) -> Periods:
        return (period + 1) * self.months - 1

    def cycle_end(self, period: Periods, months: int) -> Periods:
        """The latest period up to this one that ends a cycle of `months`: for 12, a year."""
        return period - (period + 1) % self.periods(months)

    def text(self, period: int) -> str:
        year, within = divmod(int(period), self.year)
        part = f"{within + 1:02d}" if self is MONTHLY else f"Q{within + 1}"
        return f"{year + EPOCH_YEAR:04d}-{part}"

    def span_text(self, period: int, months: int) -> str:
        """The name of the year or the quarter that holds a period."""
        quarter = QUARTERLY.text(QUARTERLY.of_month(self.last_month(period)))
        return quarter[:4] if months == YEAR else quarter

    def texts(self, periods: Iterable[int]) -> list[str]:
        return [self.text(period) for period in periods]

    def parse(self, text: str) -> int:
        """From `2027-02` or `2027-Q1`. A month stands for the quarter that holds it."""
        year, part = text.split("-")
        if not part.startswith("Q"):
            return self.of_month(month_number(int(year), int(part)))
        if self is MONTHLY:
            raise UserError(f"'{text}' is a quarter, but the data is monthly. Give a month.")
        return self.of_month(month_number(int(year), QUARTER * int(part[1:])))

    def span(self, text: str) -> range:
        """The periods of `2027`, `2027-Q1` or `2027-02`."""
        if "-" not in text:
            return range(first := self.parse(f"{text}-01"), first + self.year)
        if "Q" not in text:
            return range(first := self.parse(text), first + 1)
        first = self.of_month(QUARTER * QUARTERLY.parse(text))
        return range(first, first + self.periods(QUARTER))


MONTHLY, QUARTERLY = Calendar.MONTHLY, Calendar.QUARTERLY

"""Sentences, numbers, periods and names as a reader expects them, in the report's language.

The code holds the English phrases, and `phrases.toml` their translations.
"""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from math import floor, isfinite, log10
from pathlib import Path

from konjunktur.calendar import MONTHLY, Calendar

MONTH_NAMES = (
    "January February March April May June July August September October November December"
)
# The levels whose plural is not made by the rule, or that have a translation.
NOUNS = {"kreis": "Kreis|Kreise", "land": "Land|Länder", "series": "series|series"}


@cache
def phrases(language: str) -> dict[str, str]:
    return {
        english: text
        for section in sections(language).values()
        for english, text in section.items()
    }


@cache
def sections(language: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8")).get(
        language, {}
    )


@cache
def note_patterns(language: str) -> dict[re.Pattern[str], str]:
    return {
        re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(english)), re.S): text
        for english, text in sections(language).get("notes", {}).items()
    }


def suitable_decimals(typical: float) -> int:
    """Three or four digits of a typical value."""
    magnitude = floor(log10(typical)) if typical > 0 else 0
    return 2 if magnitude in (0, 1) else max(0, 2 - magnitude)


def label(name: str) -> str:
    """A column's or a level's name as a heading."""
    return capitalised(name.replace("_", " "))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Words:
    """Called with a phrase and its values, it gives the sentence. Any phrase may name the
    calendar's `{month}` or `{months}`, and the bottom level's `{region}` or `{regions}`."""

    decimals: int
    unit: str = ""
    calendar: Calendar = MONTHLY
    level: str = "series"
    language: str = "en"

    def __call__(self, phrase: str, /, **values: object) -> str:
        return self.translated(phrase).format_map(self.nouns | values)

    def translated(self, text: str) -> str:
        return phrases(self.language).get(text, text)

    def note(self, text: str) -> str:
        """The stages store their notes in English, so a note's phrase is found by its wording."""
        for pattern, phrase in note_patterns(self.language).items():
            if match := pattern.fullmatch(text):
                return phrase.format_map(
                    self.nouns | {key: self.part(key, x) for key, x in match.groupdict().items()}
                )
        return self.translated(text)

    def part(self, placeholder: str, text: str) -> str:
        if placeholder.startswith("number"):
            return text.translate(str.maketrans(".,", self.separators))
        if placeholder.startswith("period"):
            return self.period(text)
        return self.note(text) if placeholder.startswith("note") else text

    @cached_property
    def nouns(self) -> dict[str, object]:
        months = self.translated(f"{self.calendar.unit}|{self.calendar.unit}s").split("|")
        names = "month", "months", "region", "regions"
        return dict(zip(names, [*months, *self.noun(self.level)], strict=True))

    def noun(self, level: str) -> list[str]:
        """What one node of a level is called, and several."""
        name = level.replace("_", " ")
        plural = re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s" * (not name.endswith("s"))
        forms = NOUNS.get(level, f"{name}|{plural}")
        # A plural by the English rule would be no word in another language.
        unknown = forms if self.language == "en" else f"{label(name)}|{label(name)}"
        return phrases(self.language).get(forms, unknown).split("|")

    def counted(self, count: int, forms: str) -> str:
        """`forms` are the singular and the plural, as `value|values`."""
        return f"{self.whole(count)} {self(forms).split('|')[int(count != 1)]}"

    def months(self, count: int) -> str:
        return self.counted(count, "{month}|{months}")

    def regions(self, count: int) -> str:
        return self.counted(count, "{region}|{regions}")

    def ahead(self, first: int, last: int | None = None) -> str:
        if last is None or last == first:
            return self("{span} ahead", span=self.months(first))
        return self("{first} to {span} ahead", first=first, span=self.months(last))

    def heading(self, name: str) -> str:
        """A column, a grouping or a covariate."""
        return self.translated(label(name))

    def listing(self, names: Iterable[object], most: int = 8) -> str:
        texts = [str(name) for name in names]
        shown = ", ".join(texts[:most])
        return (
            shown
            if len(texts) <= most
            else self("{shown} and {rest} more", shown=shown, rest=len(texts) - most)
        )

    @property
    def separators(self) -> str:
        """The decimal mark, and that between thousands."""
        return self(".,")

    @property
    def change_unit(self) -> str:
        return self("percentage points") if self.unit == "%" else self.unit

    def number(self, number: float, pattern: str) -> str:
        if not isfinite(number):
            return "–"
        text = format(number, pattern).translate(str.maketrans(".,-", self.separators + "−"))
        return text.removeprefix("+") if set(text) <= set("+0.,%") else text

    def plain(self, number: float, more: int = 0) -> str:
        return self.number(number, f"z,.{self.decimals + more}f")

    def signed(self, number: float, more: int = 0) -> str:
        return self.number(number, f"+z,.{self.decimals + more}f")

    def whole(self, number: float) -> str:
        return self.number(number, "z,.0f")

    def value(self, number: float) -> str:
        if self.unit == "%":
            return self("{number}%", number=self.plain(number))
        return f"{self.plain(number)} {self.unit}".strip()

    def distance(self, number: float, more: int = 0) -> str:
        return f"{self.plain(number, more)} {self.change_unit}".strip()

    def between(self, low: float, high: float) -> str:
        return self("{low} to {high}", low=self.plain(low), high=self.plain(high))

    def percent(self, share: float, decimals: int = 0) -> str:
        number = self.number(100 * share, f"z.{decimals}f")
        return self("{number}%", number=number) if isfinite(share) else number

    def chance(self, share: float) -> str:
        """Past errors cannot tell the last per cent."""
        side = "< " if share < 0.005 else "> " if share > 0.995 else ""
        return side + self.percent(min(max(share, 0.01), 0.99))

    def p_value(self, p: float) -> str:
        return f"< {self.number(0.01, '.2f')}" if p < 0.01 else self.number(p, ".2f")

    @property
    def month_names(self) -> list[str]:
        return self(MONTH_NAMES).split()

    def period(self, text: str) -> str:
        """`2027-02`, `2027-Q1` or `2027`, or a span such as `2027-02 to 2027-04`."""

        def name(match: re.Match[str]) -> str:
            year, part = match.groups()
            return f"{part if part.startswith('Q') else self.month_names[int(part) - 1]} {year}"

        named = re.sub(r"\b(\d{4})-(0[1-9]|1[0-2]|Q[1-4])\b", name, text)
        return named.replace(" to ", self("{low} to {high}", low="", high=""))

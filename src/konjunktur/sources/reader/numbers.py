"""Numbers as people and publishers write them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.sources.reader.dates import read_date

MISSING = r"(?i)|\.+|…|[-–—−]+|x|/|:( ?[a-z]{1,3})?|#?n/?a|#nv|n\.a\.|nan|nat|null|none"
# Publishers' marks of a value that is withheld, such as (n), [x] or -(9).
MISSING += r"|\([a-z]{1,2}\)|\[[a-z]{1,3}\]|-\(\d+\)|[!#*~]|(?-i:F)"
# Flags, such as Eurostat's b for a break and Canada's grades. "bn" and "m" would be multiples.
FLAGS = r"(\s+[bcdefiprsuz]{1,3}|\s*[prA-E]|\s*\[[a-z]\]|\s*\([a-zA-Z]\)|\s*\*+|\s*[%€])$"
WITH_POINT = r"[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?"
WITH_COMMA = r"[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?|,\d+)([eE][+-]?\d{1,2})?"


class BadNumber(Exception):
    """Carries the position of the cell among those asked for, so that the caller can name it."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


@dataclass(frozen=True)
class Numbers:
    """Every distinct cell of a grid, read with a decimal point and with a decimal comma."""

    cells: Ints
    texts: pd.Series
    stored: Floats  # for each text, the number that a workbook holds, else NaN
    delimiter: str

    @cached_property
    def missing(self) -> Bools:
        return self.texts.str.fullmatch(MISSING).to_numpy()

    @cached_property
    def readings(self) -> dict[str, Floats]:
        texts = self.texts.str.replace("[\u00a0\u202f\u2009]", " ", regex=True)
        texts = texts.str.replace(FLAGS, "", regex=True).str.replace("^[−–]", "-", regex=True)
        texts = texts.str.replace(r"^(-?)[$€£] ?", r"\1", regex=True)
        texts = texts.str.replace(r"[ '’](\d{3})\b", r"\1", regex=True)
        stored, readings = self.stored, {}
        for mark, other, pattern in ((".", ",", WITH_POINT), (",", ".", WITH_COMMA)):
            plain = texts.where(texts.str.fullmatch(pattern)).str.replace(other, "")
            parsed = (
                plain.str.replace(",", ".")
                .astype("float64[pyarrow]")
                .to_numpy(float, na_value=np.nan)
            )
            readings[mark] = np.where(np.isfinite(stored), stored, parsed)
        return readings

    @cached_property
    def numeric(self) -> Bools:
        return np.isfinite(self.readings["."]) | np.isfinite(self.readings[","])

    @cached_property
    def nearly_numeric(self) -> Bools:
        return self.numeric | self.texts.str.fullmatch(r"[+-]?\d+[.,]?\d*\D{1,3}").to_numpy()

    @cached_property
    def dashes(self) -> Bools:
        return self.texts.str.fullmatch("[-–—−]").to_numpy()

    @cached_property
    def measured(self) -> Bools:
        """The numbers that are no code: they have a sign, a mark or a unit."""
        return self.numeric & ~self.texts.str.fullmatch(r"\d+[A-E]?").to_numpy()

    def are_values(self, codes: Ints) -> Bools:
        """By column: partly numbers, so that mistyped cells are an error and make no labels."""
        return 5 * self.numeric[codes].sum(axis=0) >= (~self.missing[codes]).sum(axis=0)

    def are_measures(self, codes: Ints) -> bool:
        return bool(self.measured[codes].any() and self.are_values(codes))

    def parse(self, codes: Ints, decimal: str | None, series: Ints | None = None) -> Floats:
        """The cells' values, NaN for a missing mark. `series` tells which cells belong together."""
        point, comma = self.readings["."][codes], self.readings[","][codes]
        if decimal:
            values = point if decimal == "." else comma
        else:
            values = np.where(np.isnan(point), comma, point)
            if (unclear := np.abs(point - comma) > 0).any():
                mark = self.decimal_mark(codes, 0 * codes if series is None else series, unclear)
                values[unclear] = self.readings[mark][codes[unclear]]
        if (bad := np.isnan(values) & ~self.missing[codes]).any():
            position = int(bad.argmax())
            raise BadNumber(
                position,
                f"'{self.texts[codes[position]][:40]}' is neither a number nor a mark for a "
                "missing value. Correct the cell, or empty it.",
            )
        return values

    def needs(self, mark: str) -> Bools:
        """The cells that are numbers with this decimal mark alone."""
        return np.isnan(self.readings["," if mark == "." else "."]) & np.isfinite(
            self.readings[mark]
        )

    def marks_elsewhere(self, unclear: Ints) -> list[str]:
        """The marks that the unclear cells' columns need, in rows that were filtered out too, or
        else that other columns of numbers need. A date such as 05.2021 is no number."""
        cells = self.cells
        own = np.isin(cells, unclear).any(axis=0)
        for columns in (own, ~own & self.are_values(cells)):
            present = np.unique(cells[:, columns])
            texts = {mark: self.texts.iloc[present[self.needs(mark)[present]]] for mark in ".,"}
            if marks := [mark for mark in texts if not all(map(read_date, texts[mark]))]:
                return marks
        return []

    def decimal_mark(self, codes: Ints, series: Ints, unclear: Bools) -> str:
        """Settle cells such as 1.234: by cells that allow only one mark, else by which reading
        lies nearer their series' whole numbers, else by the rest of the file, else by a
        comma-separated file's convention."""
        read = {mark: values[codes] for mark, values in self.readings.items()}
        marks = [mark for mark in read if self.needs(mark)[codes].any()]
        if not marks:
            whole = pd.Series(np.abs(read["."])).where(~unclear & (read["."] != 0))
            usual = whole.groupby(series).transform("median").to_numpy()[unclear]
            distance = {m: np.abs(np.log(np.abs(read[m][unclear]) / usual)) for m in read}
            marks = [m for m, other in (".,", ",.") if (distance[m] < distance[other]).any()]
        if len(marks) != 1:
            marks = self.marks_elsewhere(codes[unclear])
        if len(marks) == 1:
            return marks[0]
        if self.delimiter == ",":
            return "."
        position = int(unclear.argmax())
        example = self.texts[codes[position]]
        raise BadNumber(
            position,
            f"'{example}' may have a decimal mark or a thousands separator. Name the decimal mark "
            "with --decimal ('decimal' in a study).",
        )

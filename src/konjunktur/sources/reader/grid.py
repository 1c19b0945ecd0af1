"""A sheet as a grid of cells."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.errors import UserError
from konjunktur.sources.reader.numbers import Numbers


@dataclass(frozen=True)
class Grid:
    """Each distinct cell is kept once, so a long file's repeated ids and dates are parsed once."""

    source: str
    codes: Ints  # row x column, into `texts`, whose first is empty
    texts: pd.Series  # without surrounding space
    stored_numbers: Floats  # for each text, the number that a workbook holds, else NaN
    delimiter: str = ""

    @cached_property
    def words(self) -> np.ndarray:
        return self.texts.to_numpy(object)

    @cached_property
    def filled(self) -> Bools:
        return self.codes > 0

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.codes, self.texts, self.stored_numbers, self.delimiter)

    def text(self, rows: Any, columns: Any) -> Any:
        return self.words[self.codes[rows, columns]]

    def error(self, problem: str, row: int | None = None) -> UserError:
        place = "" if row is None else f", row {row + 1}"
        return UserError(f"{self.source}{place}: {problem}")


def plain(name: str) -> str:
    """A heading as it is compared."""
    return re.sub(r"[\s_.-]+", " ", name).strip().casefold()

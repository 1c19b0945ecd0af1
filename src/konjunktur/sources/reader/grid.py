"""A sheet as a grid of cells."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Ints
from konjunktur.errors import UserError
from konjunktur.sources.reader.numbers import Numbers


@dataclass(frozen=True)
class Grid:
    """Each distinct cell is kept once, so a long file's repeated ids and dates are parsed once."""

    source: str
    codes: Ints  # row x column, into `words`, whose first is empty
    words: np.ndarray  # without surrounding space
    numbers: Numbers
    first_row: int = 0  # of a block, in its sheet

    @property
    def texts(self) -> pd.Series:
        return self.numbers.texts

    @property
    def delimiter(self) -> str:
        return self.numbers.delimiter

    @cached_property
    def filled(self) -> Bools:
        return self.codes > 0

    def text(self, rows: Any, columns: Any) -> Any:
        return self.words[self.codes[rows, columns]]

    def error(self, problem: str, row: int | None = None) -> UserError:
        place = "" if row is None else f", row {self.first_row + row + 1}"
        return UserError(f"{self.source}{place}: {problem}")


def plain(name: str) -> str:
    """A heading as it is compared."""
    return re.sub(r"[\s_.-]+", " ", name).strip().casefold()

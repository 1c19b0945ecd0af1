"""Things that a reader of the forecasts should know about."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import pandas as pd

Kind = Literal[
    "set_aside",
    "jump",
    "common_jump",
    "filled_gap",
    "left_out",
    "counted_once",
    "behind",
    "late",
    "estimated",
    "odd_weight",
    "new_series",
    "unmatched",
    "stale_covariate",
    "unused_covariate",
    "fallback",
]


class Note(NamedTuple):
    kind: Kind
    id: str
    detail: str
    month: str = ""  # or quarter


def note_table(notes: Iterable[Note]) -> pd.DataFrame:
    return pd.DataFrame(list(notes), columns=list(Note._fields), dtype="str")

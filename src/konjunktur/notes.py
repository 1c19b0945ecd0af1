"""Things that a reader of the forecasts should know about."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import pandas as pd

Kind = Literal["filled_gap", "left_out", "behind", "unmatched", "stale_covariate", "fallback"]


class Note(NamedTuple):
    kind: Kind
    id: str
    detail: str
    month: str = ""  # or quarter


def note_table(notes: Iterable[Note]) -> pd.DataFrame:
    return pd.DataFrame(list(notes), columns=list(Note._fields), dtype="str")

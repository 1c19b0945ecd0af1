"""Values that screening doubted, and the origins at which each is set aside."""

from dataclasses import dataclass, fields
from typing import Literal, Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.calendar import Calendar
from konjunktur.forecasts import positions

# A code for a missing value, a jump of one series, one that its peers share, or one like its last.
Kind = Literal["placeholder", "lone_jump", "shared_jump", "repeated_jump"]
NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Suspects:
    """One entry a value. It is set aside at the origins from `since` and before `until`."""

    rows: Ints
    periods: Ints
    kinds: np.ndarray
    surprises: Floats  # the value less what was expected
    since: Ints
    until: Ints

    @classmethod
    def of(cls, entries: list[tuple[int, int, Kind, float, int, int]]) -> Self:
        types = int, int, str, float, int, int
        return cls(*(np.array([e[at] for e in entries], kind) for at, kind in enumerate(types)))

    def select(self, chosen: Bools) -> Self:
        return type(self)(*(getattr(self, each.name)[chosen] for each in fields(self)))

    def aside_at(self, origin: int) -> Self:
        return self.select((self.since <= origin) & (origin < self.until))

    def table(self, ids: pd.Series, calendar: Calendar) -> pd.DataFrame:
        def texts(periods: Ints) -> list[str]:
            return ["" if period == NEVER else calendar.text(period) for period in periods]

        return pd.DataFrame(
            {
                "id": ids.to_numpy()[self.rows],
                calendar.unit: texts(self.periods),
                "kind": self.kinds,
                "surprise": self.surprises,
                "set_aside_in": texts(self.since),
                "confirmed_in": texts(self.until),
            }
        )

    @classmethod
    def from_table(cls, table: pd.DataFrame, ids: pd.Series, calendar: Calendar) -> Self:
        periods, since, until = (
            np.array([calendar.parse(text) if text else NEVER for text in table[column]], int)
            for column in (calendar.unit, "set_aside_in", "confirmed_in")
        )
        rows, kinds = positions(pd.Index(ids), table["id"]), table["kind"].to_numpy(str)
        return cls(rows, periods, kinds, table["surprise"].to_numpy(), since, until)

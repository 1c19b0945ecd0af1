"""The table of boundary changes: mergers, splits and moves of territory."""

from typing import NamedTuple

import numpy as np

from konjunktur.sources.reader.dates import settle
from konjunktur.sources.reader.formats import grids
from konjunktur.sources.reader.grid import plain
from konjunktur.sources.reader.numbers import BadNumber

COLUMNS = ("month", "from", "to")


class Change(NamedTuple):
    """Territory goes from `donor` to `heir`: all of it if the donor's values end, and else a part,
    which is all of the heir if its values begin."""

    month: int
    donor: str
    heir: str
    share: float = np.nan  # of the donor's weight; needed only where the data does not tell it


def read_changes(name: str, content: bytes) -> list[Change]:
    grid = next(iter(grids(name, content).values()))
    rows = np.flatnonzero(grid.filled.sum(axis=1) > 1)
    headers = ((row, list(map(plain, grid.text(row, slice(None))))) for row in rows)
    top, header = next((each for each in headers if set(COLUMNS) <= set(each[1])), (0, []))
    if not header:
        raise grid.error("the table of changes needs the columns 'month', 'from' and 'to'.")
    changes = []
    for row in rows[rows > top].tolist():
        month, donor, heir = (grid.text(row, header.index(column)) for column in COLUMNS)
        try:
            # A change takes effect on a first, which settles 7/1/2016.
            day = min((settle([month], first)[0] for first in (True, False)), key=lambda at: at.day)
            share = np.nan
            if "share" in header:
                [share] = grid.numbers.parse(grid.codes[[row], header.index("share")], None)
        except (ValueError, BadNumber) as error:
            raise grid.error(str(error), row) from None
        if not (donor and heir) or donor == heir or share <= 0 or share > 1:
            raise grid.error("give two different ids, and any share above 0 and up to 1.", row)
        changes.append(Change(int(np.datetime64(day, "M").astype(int)), donor, heir, share))
    return changes

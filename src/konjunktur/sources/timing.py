"""Which series are current, behind, ended or have gaps."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools
from konjunktur.calendar import Calendar
from konjunktur.errors import UserError
from konjunktur.notes import Kind, Note

# A series whose last value is older than this has ended.
MOST_MONTHS_BEHIND = 3
# A last value that comes this many months after any other has a mistyped year.
LONGEST_SILENCE = 6


def without_unreported(values: pd.DataFrame, calendar: Calendar) -> tuple[pd.DataFrame, list[Note]]:
    """Last periods that are zero throughout a panel without any other zero are placeholders."""
    blank = values.fillna(0).eq(0).all().to_numpy()
    unreported = np.minimum.accumulate(blank[::-1])[::-1]
    rest = values.loc[:, ~unreported]
    if len(values) < 3 or rest.empty or (rest <= 0).any(axis=None):
        return values, []
    detail = f"Every series is zero, so the {calendar.unit} is taken as not yet reported."
    texts = calendar.texts(values.columns[unreported])
    return rest, [Note("left_out", text, detail, text) for text in texts]


def current_series(
    values: pd.DataFrame, calendar: Calendar, name: str
) -> tuple[pd.DataFrame, list[Note]]:
    """Leave out the series that have ended, and note those that are behind or have gaps."""
    values, notes = without_unreported(values, calendar)
    known = values.notna().to_numpy()
    if not known.any():
        raise UserError(f"{name}: none of the series has a value.")
    periods, observed = values.columns.to_numpy(), known.any(axis=1)
    last = periods[-1] - np.argmax(known[:, ::-1], axis=1)
    newest = last[observed].max()
    kept = observed & (last >= newest - calendar.periods(MOST_MONTHS_BEHIND))
    silence = newest - periods[known[kept].any(axis=0)][-2:][0]
    if silence > calendar.periods(LONGEST_SILENCE) or (kept.sum() == 1 and observed.sum() > 3):
        raise UserError(
            f"{name}: only series '{values.index[kept][0]}' reaches {calendar.text(newest)}, long "
            "after the rest of the data. Check its last dates."
        )
    ids = values.index.to_numpy()
    notes += [Note("left_out", key, "It has no values.") for key in ids[~observed]]
    early: list[tuple[Kind, Bools, str]] = [
        ("left_out", observed & ~kept, "It ended in"),
        ("behind", kept & (last < newest), f"It is forecast from its own last {calendar.unit},"),
    ]
    for kind, rows, detail in early:
        for row in np.flatnonzero(rows):
            text = calendar.text(last[row])
            notes.append(Note(kind, ids[row], f"{detail} {text}.", text))
    gaps = ~known & np.maximum.accumulate(known, axis=1) & (periods < last[:, None]) & kept[:, None]
    detail = "It is filled for fitting and never scored."
    notes += [
        Note("filled_gap", ids[r], detail, calendar.text(periods[c])) for r, c in np.argwhere(gaps)
    ]
    first = periods[known[kept].any(axis=0)][0]
    return values.loc[kept, first:newest], notes

"""Which series are current, late, behind, ended or have gaps."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, Ints, changes, known_mean, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.errors import UserError
from konjunktur.notes import Note

# A series whose last value is older than this has ended.
MOST_MONTHS_BEHIND = YEAR
# A last value that comes this many months after any other has a mistyped year.
LONGEST_SILENCE = 6
# Last periods of nothing but zeros are not yet reported if they had less than this chance, going
# by the last years. A series within a few usual changes of zero may simply have reached it.
LEAST_CHANCE, RECENT_MONTHS, WITHIN_REACH = 0.001, 3 * YEAR, 1.5


def without_unreported(
    values: pd.DataFrame, calendar: Calendar, accepted: Bools
) -> tuple[pd.DataFrame, list[Note]]:
    """Publishers fill the rest of the year with zeros. Periods without any value go too."""
    reported = np.flatnonzero(values.fillna(0).ne(0).any())
    if not len(reported):
        return values, []
    rest, blank = values.iloc[:, : reported[-1] + 1], values.iloc[:, reported[-1] + 1 :]
    recent = rest.to_numpy()[:, -calendar.periods(RECENT_MONTHS) :]
    shares = ((recent == 0).sum(axis=1) + 1) / (np.isfinite(recent).sum(axis=1) + 2)
    in_reach = np.abs(recent[:, -1]) <= WITHIN_REACH * known_mean(np.abs(changes(recent)), 1)
    zeros = blank.eq(0).sum(axis=1).to_numpy()
    if np.prod(np.where(in_reach | accepted, 1, shares) ** zeros) > LEAST_CHANCE:
        return values, []
    detail = f"Every series is zero, so the {calendar.unit} is taken as not yet reported."
    texts = calendar.texts(blank.columns[blank.notna().any()])
    return rest, [Note("left_out", text, detail, text) for text in texts]


def last_columns(values: Floats) -> Ints:
    """Where each series' last value is; -1 without one."""
    known = np.isfinite(values)
    return np.where(known.any(axis=1), values.shape[1] - 1 - np.argmax(known[:, ::-1], axis=1), -1)


def with_a_year(values: pd.DataFrame, calendar: Calendar) -> tuple[Bools, list[Note]]:
    """The series that began long enough ago for a year-on-year rate, or all if none did."""
    kept = values.iloc[:, : -calendar.year].notna().any(axis=1).to_numpy()
    kept = kept | ~kept.any()
    detail = "A year-on-year rate needs over a year of values."
    return kept, [Note("left_out", key, detail) for key in values.index[~kept]]


def still_reporting(values: pd.DataFrame, calendar: Calendar, name: str) -> Bools:
    """The series that have not ended."""
    last = last_columns(values.to_numpy())
    if last.max() < 0:
        raise UserError(f"{name}: none of the series has a value.")
    reported = np.flatnonzero(values.notna().any())
    if last.max() - reported[-2:][0] > calendar.periods(LONGEST_SILENCE):
        raise UserError(
            f"{name}: only series '{values.index[last.argmax()]}' reaches "
            f"{calendar.text(values.columns[last.max()])}, long after the rest of the data. "
            "Check its last dates."
        )
    return (last >= 0) & (last >= last.max() - calendar.periods(MOST_MONTHS_BEHIND))


def ended_notes(
    values: pd.DataFrame,
    series: pd.DataFrame,
    kept: Bools,
    levels: list[str | None],
    sums: bool,
    calendar: Calendar,
) -> list[Note]:
    """Each ended series, with its share of its parent on each level. None stands for the total."""
    last, notes = last_columns(values.to_numpy()), []
    for row in np.flatnonzero(~kept):
        if last[row] < 0:
            notes.append(Note("left_out", values.index[row], "It has no values."))
            continue
        sizes = values.iloc[:, last[row]].abs().to_numpy() if sums else series["weight"].to_numpy()
        shares = []
        for level in levels:
            siblings = (
                (series[level] == series[level].iloc[row]).to_numpy() if level else slice(None)
            )
            share = ratio(sizes[row], np.nansum(sizes[siblings]))
            shares.append(f"{share:.1%} of {series[level].iloc[row] if level else 'the total'}")
        text = calendar.text(values.columns[last[row]])
        detail = f"It ended in {text}" + (f", when it was {', '.join(shares)}." if shares else ".")
        notes.append(Note("left_out", values.index[row], detail, text))
    return notes


def timing_notes(values: pd.DataFrame, calendar: Calendar, has_parents: bool) -> list[Note]:
    """On the series that are behind, start late or have gaps."""
    known, ids, texts = values.notna().to_numpy(), values.index, calendar.texts(values.columns)
    first, last = known.argmax(axis=1), last_columns(values.to_numpy())
    notes = [
        Note(
            "behind",
            ids[row],
            f"It is forecast from its own last {calendar.unit}, {texts[last[row]]}.",
            texts[last[row]],
        )
        for row in np.flatnonzero(last < len(texts) - 1)
    ]
    detail = "It starts late. Until then its parents are those of the other series."
    notes += [
        Note("late", ids[row], detail, texts[first[row]])
        for row in np.flatnonzero(first * has_parents)
    ]
    columns = np.arange(len(texts))
    gaps = ~known & (columns > first[:, None]) & (columns < last[:, None])
    detail = "It is filled for fitting and never scored."
    return notes + [
        Note("filled_gap", ids[row], detail, texts[at]) for row, at in np.argwhere(gaps)
    ]

"""Screen a study's series, and say what was found."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, ratio
from konjunktur.errors import UserError, suggestion
from konjunktur.notes import Note
from konjunktur.panel import Panel
from konjunktur.sources.keys import match_keys
from konjunktur.sources.screening import LONGEST_DELAY_MONTHS, screen
from konjunktur.suspects import NEVER, Suspects

# This share of the series jumping in one period is the panel's news, and not each one's.
COMMON_SHARE = 0.25
ABOUT = {"placeholder": "looks like a code for a missing value", "lone_jump": "is a lone jump"}


def accepted_ids(accept: list[str], ids: pd.Index, name: str) -> list[str]:
    matches = match_keys(accept, ids)
    for key in set(accept) - set(matches):
        raise UserError(f"{name}: there is no series '{key}' to accept. {suggestion(key, ids)}")
    return list(matches.values())


def suspects_of(panel: Panel, accepted: Bools) -> Suspects:
    suspects = screen(
        panel.values, int(panel.periods[0]), panel.hierarchy.siblings, panel.structure
    )
    return suspects.select(~accepted[suspects.rows])


def suspect_notes(panel: Panel) -> list[Note]:
    return [*set_aside(panel), *last_jumps(panel), *lately_confirmed(panel)]


def set_aside(panel: Panel) -> list[Note]:
    """The latest first."""
    suspects, calendar, ids = panel.suspects, panel.calendar, panel.series["id"].to_numpy()
    aside, notes = suspects.aside_at(panel.last_period), []
    for at in np.argsort(-aside.periods, kind="stable"):
        row, period = aside.rows[at], aside.periods[at]
        detail = (
            f"{panel.values[row, panel.columns(period)]:,.10g} {ABOUT[aside.kinds[at]]}. If it is "
            f"real, say --accept \"{ids[row]}\" ('accept' in a study)."
        )
        notes.append(Note("set_aside", ids[row], detail, calendar.text(period)))
    return notes


def last_jumps(panel: Panel) -> list[Note]:
    suspects, calendar, ids = panel.suspects, panel.calendar, panel.series["id"].to_numpy()
    kept = suspects.select((suspects.periods == panel.last_period) & (suspects.since == NEVER))
    last, values = calendar.text(panel.last_period), panel.values[kept.rows, -1]
    if len(kept.rows) > max(COMMON_SHARE * len(ids), 1):
        change = np.median(ratio(kept.surprises, np.abs(values - kept.surprises)))
        detail = (
            f"By {last}, {len(kept.rows):,} of the {len(ids):,} series have jumped together, by "
            f"about {change:+.0%}. That is news, or a {calendar.unit} that is only partly "
            "reported. The forecast takes it as news, and the 95% interval spans a return."
        )
        return [Note("common_jump", last, detail, last)]
    notes = []
    for row, value, surprise in zip(kept.rows, values, kept.surprises, strict=True):
        expected = float(f"{value - surprise:.3g}")
        detail = (
            f"{value:,.10g} is a jump from about {expected:,.10g}. Too little speaks "
            "against it, so it is kept, and the 95% interval spans a return."
        )
        notes.append(Note("jump", ids[row], detail, last))
    return notes


def lately_confirmed(panel: Panel) -> list[Note]:
    """Two slips in a row confirm each other, which only the reader can tell from news."""
    suspects, calendar, ids = panel.suspects, panel.calendar, panel.series["id"].to_numpy()
    lately = panel.last_period - calendar.periods(LONGEST_DELAY_MONTHS)
    confirmed = suspects.select((suspects.until > lately) & (suspects.until != NEVER))
    rows, firsts = np.unique(confirmed.rows, return_index=True)
    return [
        Note(
            "jump",
            ids[row],
            f"{panel.values[row, panel.columns(period)]:,.10g} was in doubt. It counts, because "
            "what follows confirms it.",
            calendar.text(period),
        )
        for row, period in zip(rows, confirmed.periods[firsts], strict=True)
    ]

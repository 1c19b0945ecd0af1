"""What missing and doubted last values add to the usual uncertainty."""

import numpy as np

from konjunktur.arrays import Floats, Ints
from konjunktur.panel import Panel

# Errors grow with the steps to this power: between a random walk's 1/2 and a wrong trend's 1.
GROWTH = 0.7
# A surprise is the least that a jump can have been, since screening allows for the season.
JUMP_A_SURPRISE = 1.1


def delays(panel: Panel, origins: Ints) -> Ints:
    """Series x origin: the periods since the last value that the origin believed."""
    first_seen = np.isfinite(panel.history().values_before_revisions())
    columns = np.arange(first_seen.shape[1])
    last = np.maximum.accumulate(np.where(first_seen, columns, -1), axis=1)
    return np.where(last >= 0, columns - last, 0)[:, panel.columns(origins)]


def stretch(panel: Panel, origins: Ints, horizon: int) -> Floats:
    """Series x origin x horizon: how much further a series that is behind has to go."""
    return (1 + delays(panel, origins)[..., None] / np.arange(1, horizon + 1)) ** GROWTH


def other_outcomes(panel: Panel, origins: Ints) -> Floats:
    """Series x origin: how far the level would move if the origin's verdict on a jump were wrong.

    A jump that is kept may go back, and one that is set aside may be real.
    """
    suspects = panel.suspects.select(np.isin(panel.suspects.periods, origins))
    rows, at = suspects.rows, np.searchsorted(origins, suspects.periods)
    values = panel.values[rows, panel.columns(suspects.periods)]
    jumps, is_aside = suspects.surprises, suspects.since == suspects.periods
    if panel.structure.year_on_year:
        jumps = 100 * jumps / (values - jumps)
    could_be_real = (suspects.kinds != "placeholder") | (values == 0)
    shifts = np.zeros((len(panel.values), len(origins)))
    shifts[rows, at] = np.where(is_aside, jumps * could_be_real, -jumps) * JUMP_A_SURPRISE
    return shifts

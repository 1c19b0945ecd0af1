"""What missing and doubted last values add to the usual uncertainty."""

import numpy as np

from konjunktur.arrays import Floats, Ints
from konjunktur.panel import Panel

# Errors grow with the steps to this power: between a random walk's 1/2 and a wrong trend's 1.
GROWTH = 0.7


def delays(panel: Panel, origins: Ints) -> Ints:
    """Series x origin: the periods since the last value that the origin believed."""
    first_seen = np.isfinite(panel.history().values_before_revisions())
    columns = np.arange(first_seen.shape[1])
    last = np.maximum.accumulate(np.where(first_seen, columns, -1), axis=1)
    return np.where(last >= 0, columns - last, 0)[:, panel.columns(origins)]


def widened_by_delays(panel: Panel, widths: Floats, origins: Ints) -> Floats:
    """A series that is behind has further to go. Its parents are unsure by its share of that."""
    steps, own = np.arange(1, widths.shape[2] + 1), widths[: len(panel.values)]
    stretch = (1 + delays(panel, origins)[..., None] / steps) ** GROWTH
    return np.hypot(widths, panel.hierarchy.add_up(own * np.sqrt(stretch**2 - 1), origins))


def of_missing(panel: Panel, one_step: Floats, length: int) -> Floats:
    """Half-widths of the estimates for the last periods, as node x 1 x period."""
    periods, count = panel.periods[-length:], len(panel.values)
    steps = np.maximum(periods - panel.last_observed[:count, None], 0)
    return panel.hierarchy.add_up(one_step[:count, None] * steps**GROWTH, periods)[:, np.newaxis]


def other_outcomes(panel: Panel, origins: Ints) -> Floats:
    """Node x origin: how far the level would move if the origin's verdict on a jump were wrong.

    A jump that is kept may go back, and takes its parents along. One that is set aside may be real,
    which only its own series allows for.
    """
    suspects = panel.suspects.select(np.isin(panel.suspects.periods, origins))
    rows, at = suspects.rows, np.searchsorted(origins, suspects.periods)
    values = panel.values[rows, panel.columns(suspects.periods)]
    jumps, is_aside = suspects.surprises, suspects.since == suspects.periods
    if panel.structure.year_on_year:
        jumps = 100 * jumps / (values - jumps)
    returns = np.zeros((len(panel.values), len(origins)))
    returns[rows, at] = np.where(is_aside, 0.0, -jumps)
    shifts = panel.hierarchy.add_up(returns, origins)
    could_be_real = (suspects.kinds != "placeholder") | (values == 0)
    shifts[rows, at] += np.where(is_aside & could_be_real, jumps, 0.0)
    return shifts

"""Which series a pooled model may learn from together. No series' unit plays a part."""

import numpy as np

from konjunktur.arrays import Bools, Floats, Ints, changes, known_mean, or_zero, ratio
from konjunktur.calendar import YEAR
from konjunktur.history import History
from konjunktur.panel import Panel

RECENT_MONTHS = 10 * YEAR
# The correlation of a series' changes with the others' mean that counts as moving together.
WEAK, STRONG = 0.3, 0.6
OUTLIER_LIMIT = 3  # mean absolute deviations
ROUNDS = 3
# Series of one kind change by like shares of their values: within this factor of the median.
ALIKE, MOSTLY = 4, 0.9
# More unrelated series than this share one pool, in which there is little common movement.
MOST_ALONE = 16


def related_series(panel: Panel, history: History, origins: Ints) -> list[Ints]:
    """A hierarchy says that its series belong together. Otherwise their first years must."""
    if panel.structure.total:
        return [np.arange(len(panel.values))]
    return pools(history.until(int(origins[0])))


def pools(history: History) -> list[Ints]:
    """The rows of the series that move together, and then of each that does not.

    Where most are of one kind and move together, even weakly, a noisy or a short series of that
    kind gains from their rule too. In a mixed panel only a strong correlation counts.
    """
    values = history.recent(RECENT_MONTHS)
    moves = changes(values)
    centred = moves - known_mean(moves, 1)[:, None]
    size = known_mean(np.abs(centred), 1)
    standard = or_zero(ratio(centred, size[:, None])).clip(-OUTLIER_LIMIT, OUTLIER_LIMIT)
    telling = np.count_nonzero(standard, axis=1) >= history.calendar.year

    related = moving_together(standard, telling, WEAK)
    shares = ratio(size, known_mean(np.abs(values), 1))
    usual = np.median(shares[related]) if related.any() else np.nan
    alike = (shares < ALIKE * usual) & (usual < ALIKE * shares)
    if 2 * related.sum() >= telling.sum() and alike[related].sum() >= MOSTLY * related.sum():
        related = related | alike | ~telling
    else:
        related = moving_together(standard, telling, STRONG)
    alone = np.flatnonzero(~related)
    apart = [alone] if len(alone) > MOST_ALONE else list(alone[:, None])
    return [rows for rows in (np.flatnonzero(related), *apart) if len(rows)]


def moving_together(standard: Floats, candidates: Bools, least: float) -> Bools:
    """Each round compares every row, where it moves, with the sum of the others that passed."""
    pool = candidates
    for _ in range(ROUNDS):
        others = (standard[pool].sum(axis=0) - standard * pool[:, None]) * (standard != 0)
        norms = np.linalg.norm(standard, axis=1) * np.linalg.norm(others, axis=1)
        pool = candidates & (ratio(np.vecdot(standard, others), norms) >= least)
    return pool

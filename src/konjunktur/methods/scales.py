"""Each series' own scale: about what a good model misses it by, one period ahead."""

import numpy as np

from konjunktur.arrays import Floats, changes, known_mean, lagged, or_zero, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.filters import compiled
from konjunktur.panel import Panel

# What a month keeps of the running mean, and the most that one error adds, in multiples of it.
DECAY, CAP, UNCAPPED_PERIODS = 0.98, 5, 6
# A good model misses by this share of the better baseline's error.
BASELINE_SHARE = 0.8
# Normal errors' standard deviation over their mean absolute size.
SD_A_MEAN_ERROR = 1.25
# The error of a panel that has shown nothing, relative to its values.
BLIND_ERROR = 0.1
# Only a series that has stood still this long is taken to stay so.
CONSTANT_MONTHS = YEAR


def node_scales(panel: Panel, target: Floats) -> Floats:
    """Node x period. A child with a gap or a late start does not cost its parents their scale."""
    tree, periods = panel.hierarchy, panel.periods
    moves, sizes = (tree.add_up_known(x, periods) for x in (changes(target), target))
    levels = tree.levels.values()
    return np.concatenate(
        [error_scales(moves[at], np.abs(sizes[at]), panel.calendar) for at in levels]
    )


def error_scales(moves: Floats, sizes: Floats, calendar: Calendar) -> Floats:
    """Node x period, from the changes and the absolute values up to each period."""
    # The years in which a series stood still say nothing of its moves once it has begun.
    has_moved = np.maximum.accumulate(np.abs(moves) > 0, axis=1)
    constant = ~has_moved & (np.isfinite(moves).cumsum(axis=1) >= calendar.periods(CONSTANT_MONTHS))
    moves = np.where(has_moved, moves, np.nan)
    misses = moves, moves - lagged(moves, calendar.year, np.nan)
    unchanged, seasonal = (running_size(np.abs(each), calendar.decay(DECAY)) for each in misses)
    # A season may repeat exactly a few times by chance.
    proven = np.isfinite(misses[1]).cumsum(axis=1) >= calendar.year
    scales = BASELINE_SHARE * np.fmin(
        unchanged, np.where(proven | (seasonal > 0), seasonal, np.nan)
    )
    # A series that has shown nothing is taken to be as unsure as the others.
    relative = known_mean(ratio(scales, sizes, np.nan), 0, BLIND_ERROR)
    return np.where(constant, 0.0, or_zero(np.where(np.isnan(scales), relative * sizes, scales)))


@compiled
def running_size(errors: Floats, decay: float) -> Floats:
    """A slowly moving mean of node x period, in which outliers are capped."""
    sizes = np.empty(errors.shape)
    for row in range(len(errors)):
        total = count = 0.0
        for at in range(errors.shape[1]):
            error, known = errors[row, at], not np.isnan(errors[row, at])
            if count > UNCAPPED_PERIODS and total > 0:
                error = min(error, CAP * total / count)
            total, count = decay * total + (error if known else 0.0), decay * count + known
            sizes[row, at] = total / count if count > 0 else np.nan
    return sizes

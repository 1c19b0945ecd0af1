"""What the other series say about a series' jump, period by period."""

import numpy as np

from konjunktur.arrays import Bools, Floats, Ints, ratio
from konjunktur.panel import Structure

# Any shock to the economy reaches some of many series, even of unrelated ones.
FEWEST_PEERS, FEWEST_UNRELATED = 2, 7
# A related series moves with most others this much more often than against them.
LEAST_AGREEMENT = 0.3
# Peers excuse a jump once their upper quartile is beyond this many usual surprises.
QUANTILE, CALM = 0.75, 2.5
# What a month keeps of the peers' turbulence.
TURBULENCE_DECAY = 0.7
BEYOND_PEERS = 2


class Peers:
    """`groups` are each series' closest peers, such as its parent's other children."""

    def __init__(self, groups: Ints, structure: Structure) -> None:
        self.groups, self.whole, self.structure = groups, np.zeros_like(groups), structure
        self.turbulence = np.ones(len(groups))  # in multiples of calm
        self.agreements, self.votes = np.zeros((2, len(groups)))

    def observe(self, changes: Floats, scores: Floats) -> None:
        signs = np.sign(np.nan_to_num(changes))
        agreement = signs * np.sign(signs.sum() - signs)
        self.agreements += agreement
        self.votes += np.abs(agreement)
        now = np.fmax(*(others_quantile(np.abs(scores), g) for g in (self.whole, self.groups)))
        fading = self.structure.calendar.decay(TURBULENCE_DECAY) * self.turbulence
        self.turbulence = np.fmax(now / CALM, np.maximum(fading, 1))

    def are_enough(self, scores: Floats) -> Bools:
        """To say by their calm that a series' jump is a slip."""
        related = ratio(self.agreements, self.votes) > LEAST_AGREEMENT
        needed = np.where(related | bool(self.structure.total), FEWEST_PEERS, FEWEST_UNRELATED)
        return np.isfinite(scores).sum() - np.isfinite(scores) >= needed

    def move_as_far(self, shares: Floats) -> Bools:
        """A very smooth series stands out in any shock, so its share of its value must too."""
        return shares < BEYOND_PEERS * others_quantile(shares, self.whole)


def others_quantile(scores: Floats, groups: Ints) -> Floats:
    """For each series, the upper quartile of the known scores of the others in its group."""
    order = np.lexsort((scores, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    known, sizes = np.isfinite(scores), np.bincount(groups)
    others = np.bincount(groups, known)[groups] - known
    wanted = (sizes.cumsum() - sizes)[groups] + np.floor(QUANTILE * (others - 1)).astype(int)
    at = np.clip(wanted + (known & (ranks <= wanted)), 0, len(order) - 1)
    return np.where(others >= FEWEST_PEERS, scores[order[at]], np.nan)

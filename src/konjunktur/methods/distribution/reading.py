"""What is read from a distribution, on every level: quantiles, chances and averages."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from konjunktur.arrays import NEGLIGIBLE, Floats, ratio
from konjunktur.forecasts import BOUNDS
from konjunktur.hierarchy import Hierarchy
from konjunktur.paths import KNOTS, PATHS, Distribution, path_quantiles

LEVELS = np.array([0.005, 0.025, *np.arange(1, 20) / 20, 0.975, 0.995])
# What single precision leaves of a pinned value's 95% interval.
ROUNDING = 1e-5


class Quantiles(NamedTuple):
    forecasts: Floats  # node x step
    values: Floats  # node x step x level

    @property
    def bounds(self) -> dict[str, Floats]:
        return {name: self.values[..., np.abs(LEVELS - KNOTS[name]).argmin()] for name in BOUNDS}

    def around(self, forecasts: Floats) -> "Quantiles":
        return Quantiles(forecasts, self.values + (forecasts - self.forecasts)[..., None])

    def chance_above(self, thresholds: Floats) -> Floats:
        """It is 0 or 1 beyond the outermost quantiles."""
        thresholds = thresholds + NEGLIGIBLE * np.abs(thresholds)  # Rounding is no rise.
        below = (self.values <= thresholds[..., None]).sum(axis=-1)
        at = below.clip(1, len(LEVELS) - 1)
        low, high = (
            np.take_along_axis(self.values, i[..., None], -1)[..., 0] for i in (at - 1, at)
        )
        scores = ndtri(LEVELS)
        score = scores[at - 1] + ratio(thresholds - low, high - low) * (scores[at] - scores[at - 1])
        chances = np.select([below == 0, below == len(LEVELS)], [1.0, 0.0], ndtr(-score))
        return np.where(np.isfinite(thresholds + low), chances, np.nan)

    def crps(self, outcomes: Floats) -> Floats:
        """The continuous ranked probability score: twice the integral of the pinball loss."""
        errors = outcomes[..., None] - self.values
        widths = np.diff(np.r_[0, (LEVELS[1:] + LEVELS[:-1]) / 2, 1])
        return 2 * (errors * (LEVELS - (errors < 0))) @ widths


def read(
    distribution: Distribution, tree: Hierarchy, averaging: Floats
) -> tuple[Quantiles, Quantiles]:
    """The quantiles of each step, and of each weighted sum of steps in the rows of `averaging`.

    A series' quantiles at one step are exact. All others are those of the paths.
    """
    count, steps = distribution.centres.shape
    centres = tree.add_up(distribution.centres, origin := np.array([distribution.origin]))
    of_steps = np.empty((len(centres), steps, len(LEVELS)))
    of_sums = np.empty((len(centres), len(averaging), len(LEVELS)))
    of_steps[:count] = distribution.quantiles(LEVELS)
    if tree.groupings or len(averaging):
        shares = tree.shares(distribution.origin).astype(np.float32)
        weights = averaging.astype(np.float32)
        parents = np.zeros((len(centres) - count, steps, PATHS), np.float32)
        for rows, deviations in distribution.draws():
            of_sums[rows] = path_quantiles(weights @ deviations, LEVELS)
            touched = np.unique((block := shares[:, rows]).indices)
            # A series that has not started is unknown, and weighs nothing.
            deviations[np.isnan(distribution.centres[rows])] = 0
            parents[touched] += np.tensordot(block.toarray()[touched], deviations, 1)
        of_steps[count:] = path_quantiles(parents, LEVELS)
        of_sums[count:] = path_quantiles(weights @ parents, LEVELS)
    noise = ROUNDING * tree.add_up(np.ptp(distribution.knots, axis=-1), origin)
    of_steps[np.abs(of_steps) < noise[..., None]] = 0
    of_sums[np.abs(of_sums) < (noise @ averaging.T)[..., None]] = 0
    # A parent with one child is that child.
    sums = centres @ averaging.T
    return (
        Quantiles(centres, within(distribution, tree, centres[..., None] + of_steps[tree.twins])),
        Quantiles(sums, sums[..., None] + of_sums[tree.twins]),
    )


def within(distribution: Distribution, tree: Hierarchy, values: Floats) -> Floats:
    """Paths keep the limits but for rounding."""
    lower, upper = distribution.limits
    return values.clip(lower, upper * tree.series_counts[:, None, None] if tree.sums else upper)

"""The joint distribution, given that some weighted sums of its cells take certain values.

Each path is moved by the regression of its cells on those sums (Matheron's rule). For Gaussian
paths that is the exact conditional distribution.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse

from konjunktur.arrays import Floats, Ints, or_zero, ratio
from konjunktur.paths import PATHS, Distribution, path_quantiles

# The most rounds in which further series come to rest at a limit.
ROUNDS = 50


class Unreachable(ValueError):
    """The values cannot be met within the limits."""


@dataclass(frozen=True)
class Conditioned(Distribution):
    pins: sparse.csr_array  # pin x (series and step)
    gains: Floats  # series x step x pin: how far a cell moves with each pin

    @classmethod
    def of(cls, free: Distribution, pins: sparse.csr_array, targets: Floats) -> Self:
        weights = pins.T.toarray().reshape(*free.centres.shape, -1)
        covariances = free.covariances(weights)
        given = {each.name: getattr(free, each.name) for each in fields(Distribution)}
        given["centres"] = meeting(free, pins, targets, covariances)
        return cls(**given, pins=pins, gains=gains_of(pins, covariances))

    def draws(self, count: int = PATHS, seed: int = 0) -> Iterator[tuple[Ints, Floats]]:
        return ((rows, moved) for rows, _, moved in self.pairs(count, seed))

    def pairs(self, count: int = PATHS, seed: int = 0) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Block by block: the rows, their free deviations, and those that meet the pins."""
        cells, pins = np.arange(self.centres.size).reshape(self.centres.shape), self.pins.tocsc()
        misses = sum(
            pins[:, cells[rows].ravel()] @ or_zero(free).reshape(-1, count)
            for rows, free in super().draws(count, seed)
        )
        for rows, free in super().draws(count, seed):
            lower, upper = (limit - self.centres[rows, :, None] for limit in self.limits)
            yield rows, free, (free - self.gains[rows] @ misses).clip(lower, upper)

    def quantiles(self, levels: Floats) -> Floats:
        """Those of the paths, less the sampling error that the free paths show."""
        found = super().quantiles(levels)
        for rows, free, moved in self.pairs():
            kept = ratio(moved.std(axis=-1), free.std(axis=-1))[..., None]
            error = path_quantiles(free, levels) - found[rows]
            found[rows] = path_quantiles(moved, levels) - kept * error
        return np.sort(found)


def gains_of(pins: sparse.csr_array, covariances: Floats) -> Floats:
    among = pins @ covariances.reshape(pins.shape[::-1])
    # As correlations, so that no pin's unit makes another's look like rounding.
    sds = np.sqrt(np.diag(among))
    scales = ratio(1.0, np.outer(sds, sds))
    return covariances @ (np.linalg.inv(among * scales) * scales)


def meeting(
    free: Distribution, pins: sparse.csr_array, targets: Floats, covariances: Floats
) -> Floats:
    """The centres that meet the pins. What a series at its limit cannot do falls to the others."""
    centres, resting = free.centres, np.zeros(free.centres.shape, dtype=bool)
    for _ in range(ROUNDS):
        try:
            gains = gains_of(pins, covariances)
        except np.linalg.LinAlgError:
            break
        centres = centres + gains @ (targets - pins @ or_zero(centres).ravel())
        within = centres.clip(*free.limits)
        if np.allclose(pins @ or_zero(within).ravel(), targets, rtol=1e-11, atol=1e-12):
            return within
        resting |= within != centres
        weights = pins.T.toarray().reshape(covariances.shape) * ~resting[..., None]
        centres, covariances = within, free.covariances(weights) * ~resting[..., None]
    raise Unreachable

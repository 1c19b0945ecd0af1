"""The pure weighting schemes, kept beside the one by accuracy for comparison.

Each gives the weights at one origin, or None where it has nothing to go by.
"""

from collections.abc import Callable

import numpy as np

from konjunktur.arrays import Floats
from konjunktur.methods.ensemble.entropy import FEWEST_ERRORS, entropy_of, spectra
from konjunktur.methods.ensemble.members import Members
from konjunktur.study.methods import Scheme

SEARCH_SERIES = 100
FEWEST_CELLS_A_MEMBER = 5


def equal(members: Members, number: int) -> Floats:
    return np.full(members.count, 1 / members.count)


def threshold(members: Members, number: int) -> Floats | None:
    """In proportion to the share of past windows in which a member's entropy reached the threshold.

    The idea is Bedi's (2022), which gives no formula; this reading is ours.
    """
    hits = (members.entropies[: number + 1] >= members.settings.threshold).sum(axis=0)
    return hits / hits.sum() if hits.any() else None


def max_entropy(members: Members, number: int) -> Floats | None:
    """The point on the simplex whose combined errors have the highest mean entropy."""
    from scipy.optimize import minimize

    if number < FEWEST_ERRORS:
        return None
    waves = spectra(members.recent_errors(number, SEARCH_SERIES))
    waves = waves[:, waves.any(axis=2).all(axis=0)]
    if not waves.size:
        return None

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        combined = np.tensordot(weights, waves, 1)
        power = np.abs(combined) ** 2 + 1e-300
        total, entropy = power.sum(axis=1, keepdims=True), entropy_of(power)
        by_power = (np.log(power / total) / np.log(power.shape[1]) + entropy[:, None]) / total
        gradient = 2 * (by_power * (waves * combined.conj()).real).sum(axis=2).mean(axis=1)
        return -float(entropy.mean()), gradient

    best = minimize(
        loss_and_gradient,
        equal(members, number),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * members.count,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
    ).x.clip(0)
    return best / best.sum()


def least_squares(members: Members, number: int) -> Floats | None:
    """Unbounded weights, from the regression of the outcomes on the forecasts."""
    known = members.known_at(number)
    if known.sum() * members.outcomes.shape[0] < FEWEST_CELLS_A_MEMBER * members.count:
        return None
    products = members.forecast_products[known].sum(axis=0)
    return np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=1e-10)[0]


def inverse_mse(members: Members, number: int) -> Floats | None:
    squares = members.error_products[members.known_at(number)].sum(axis=0).diagonal()
    if not squares.any():
        return None
    inverse = 1 / (squares + 1e-12 * squares.max())
    return inverse / inverse.sum()


SCHEMES: dict[Scheme, Callable[[Members, int], Floats | None]] = {
    "threshold": threshold,
    "max_entropy": max_entropy,
    "least_squares": least_squares,
    "inverse_mse": inverse_mse,
    "equal": equal,
}

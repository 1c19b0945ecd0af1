"""Ridge regression with Huber weights."""

from typing import NamedTuple

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Floats


class HuberFit(NamedTuple):
    """With the last round's weights, and each batch's X'WX and X'Wy."""

    coefficients: Floats
    weights: Floats
    products: Floats  # batch x input x input
    moments: Floats  # batch x input


def huber_ridge(
    inputs: Floats, target: Floats, weights: Floats, shrinkage: float | Floats, rounds: int
) -> HuberFit:
    """Iteratively reweighted least squares on row x input, or on batch x row x input.

    `shrinkage` is the penalty as a share of the data's weight. Errors beyond the mean absolute
    error count linearly.
    """
    batches = inputs.reshape(-1, *inputs.shape[-2:]).mT
    target, weights = np.atleast_2d(target, weights)
    squares = sum(np.square(x) @ w for x, w in zip(batches, weights, strict=True))
    sizes, errors = squares / weights.sum() + NEGLIGIBLE, target
    for rounds_left in reversed(range(rounds)):
        errors = np.abs(errors)
        bend = np.vdot(errors, weights) / weights.sum() + 1e-12
        robust = weights * bend / np.maximum(errors, bend)
        each = map(normal_equations, batches, target, robust)
        products, moments = map(np.array, zip(*each, strict=True))
        penalty = np.diag(shrinkage * robust.sum() * sizes)
        coefficients = np.linalg.solve(products.sum(axis=0) + penalty, moments.sum(axis=0))
        if rounds_left:
            errors = target - coefficients @ batches
    return HuberFit(coefficients, robust, products, moments)


def normal_equations(inputs: Floats, target: Floats, weights: Floats) -> tuple[Floats, Floats]:
    # A matrix times its own transpose takes half the work.
    weighted = inputs * (roots := np.sqrt(weights))
    return weighted @ weighted.T, weighted @ (roots * target)

"""Ridge regression with Huber weights."""

import numpy as np

from konjunktur.arrays import Floats


def ridge(inputs: Floats, target: Floats, weights: Floats, penalty: Floats) -> Floats:
    # A matrix times its own transpose takes half the work.
    roots = np.sqrt(weights)
    weighted = inputs.T * roots
    return np.linalg.solve(weighted @ weighted.T + np.diag(penalty), weighted @ (roots * target))


def mean_squares(inputs: Floats, weights: Floats) -> Floats:
    """Each input's size, by which its penalty is scaled. It is never 0."""
    return np.einsum("i,ij,ij->j", weights, inputs, inputs) / weights.sum() + 1e-9


def huber_ridge(
    inputs: Floats, target: Floats, weights: Floats, shrinkage: float | Floats, rounds: int
) -> tuple[Floats, Floats]:
    """The coefficients and the final weights, by iteratively reweighted least squares.

    `shrinkage` is the penalty as a share of the data's weight. Errors beyond the mean absolute
    error count linearly.
    """
    sizes, robust, errors = mean_squares(inputs, weights), weights, np.abs(target)
    for _ in range(rounds):
        bend = np.average(errors, weights=weights) + 1e-12
        robust = weights * bend / np.maximum(errors, bend)
        coefficients = ridge(inputs, target, robust, shrinkage * robust.sum() * sizes)
        errors = np.abs(target - inputs @ coefficients)
    return coefficients, robust

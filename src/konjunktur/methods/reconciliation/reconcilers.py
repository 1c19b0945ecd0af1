"""The reconcilers, at one origin. The names are scikit-hts's, plus shrunk MinT.

All the arithmetic is in counts, a rate times its weight, where parents are plain sums. See
Hyndman and Athanasopoulos, Forecasting: Principles and Practice, chapter 11.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from konjunktur.arrays import Bools, Floats, known_mean, known_median, ratio
from konjunktur.hierarchy import Hierarchy
from konjunktur.study.methods import Reconciler

TOP_DOWN = ("AHP", "PHA", "FP")
# WLSV and MinT use the latest one-step errors, and add up from the bottom while they have fewer.
FEWEST_ERRORS, MOST_ERRORS = 3, 60


class Covariance(NamedTuple):
    """diag(diagonal) + factors @ factors.T, so that no matrix is series by series."""

    diagonal: Floats
    factors: Floats


def diagonal(variances: Floats) -> Covariance:
    return Covariance(variances, np.empty((len(variances), 0)))


def shrunk_covariance(errors: Floats) -> Covariance:
    """Schäfer and Strimmer's (2005) shrinkage of node x time errors toward their variances."""
    count = errors.shape[1]
    centred = errors - errors.mean(axis=1, keepdims=True)
    standard = ratio(centred, centred.std(axis=1, keepdims=True))
    squares = standard**2
    # Sums over all pairs of different nodes, taken through matrices of time x time.
    correlations = (np.sum((standard.T @ standard) ** 2) - np.sum(squares.sum(1) ** 2)) / count**2
    products = np.sum(squares.sum(axis=0) ** 2) - np.sum(squares**2)
    noise = (products - count * correlations) / (count * (count - 1))
    shrinkage = float(np.clip(noise / correlations, 0, 1)) if correlations > 0 else 1.0
    factors = centred * np.sqrt((1 - shrinkage) / (count - 1))
    return Covariance(shrinkage * centred.var(axis=1, ddof=1), factors)


def project(membership: sparse.csr_array, forecasts: Floats, covariance: Covariance) -> Floats:
    """The series' part of the nearest coherent forecasts, by a system as large as the parents."""
    count = membership.shape[1]
    constraints = sparse.hstack([-membership, sparse.eye_array(membership.shape[0])], format="csr")
    gaps = constraints @ forecasts
    weighted = sparse.csr_array(constraints * covariance.diagonal)
    loadings = constraints @ covariance.factors
    system = (weighted @ constraints.T).toarray() + loadings @ loadings.T
    # Parents differ in size by orders of magnitude, and a constant one makes the system singular.
    scale = ratio(np.ones(1), np.sqrt(system.diagonal()))[:, None]
    multipliers = scale * np.linalg.lstsq(system * scale * scale.T, scale * gaps)[0]
    shift = weighted.T @ multipliers + covariance.factors @ (loadings.T @ multipliers)
    return (forecasts - shift)[:count]


def forecast_proportions(tree: Hierarchy, forecasts: Floats) -> Floats:
    """Each series' share of the total: its share of its siblings, times its parent's, and so on."""
    levels = [np.arange(tree.series_count), *tree.groupings.values()]
    shares = np.ones_like(forecasts[: tree.series_count])
    for rows, (own, parent) in zip(tree.levels.values(), pairwise(levels), strict=False):
        parent_of = np.zeros(own.max() + 1, dtype=int)
        parent_of[own] = parent
        siblings = np.zeros((parent.max() + 1, forecasts.shape[1]))
        np.add.at(siblings, parent_of, forecasts[rows])
        shares *= (forecasts[rows] / siblings[parent_of])[own]
    return shares


def reconcile_counts(
    method: Reconciler,
    tree: Hierarchy,
    forecasts: Floats,
    history: Floats,
    errors: Floats,
    started: Bools,
) -> Floats:
    """The series' reconciled counts. Each array has a row a node; the total is the last."""
    count, membership = tree.series_count, tree.membership
    if method in TOP_DOWN:
        past = history[:, np.isfinite(history[-1])]
        with np.errstate(divide="ignore", invalid="ignore"):
            if method == "AHP":
                shares = known_mean(past[:count] / past[-1], 1, np.nan)[:, None]
            elif method == "PHA":
                shares = (past[:count].sum(axis=1) / past[-1].sum())[:, None]
            else:
                shares = forecast_proportions(tree, forecasts)
            result = shares * forecasts[-1]
        return result if np.isfinite(result).all() else forecasts[:count]
    if method == "OLS":
        return project(membership, forecasts, diagonal(1.0 * started))
    if method == "WLSS":
        return project(membership, forecasts, diagonal(tree.series_counts * started))
    if method == "BU" or errors.shape[1] < FEWEST_ERRORS:
        return forecasts[:count]
    # A node with too few errors is not exact, but as unsure for its size as the others are.
    variances, squares = known_mean(errors**2, 1), forecasts[:, 0] ** 2
    proven = np.isfinite(errors).sum(axis=1) >= FEWEST_ERRORS
    typical = known_median(np.where(proven, ratio(variances, squares, np.nan), np.nan))
    if not np.isfinite(typical):
        return forecasts[:count]
    least = np.where(proven, 0.0, typical * squares)
    if method == "WLSV":
        return project(membership, forecasts, diagonal(np.maximum(variances, least)))
    shrunk = shrunk_covariance(np.where(np.isnan(errors), known_mean(errors, 1)[:, None], errors))
    return project(
        membership, forecasts, shrunk._replace(diagonal=np.maximum(shrunk.diagonal, least))
    )

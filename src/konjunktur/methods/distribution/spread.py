"""How far each series' bounds lie from its forecast: a quantile regression for either side."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from konjunktur.arrays import NEGLIGIBLE, Floats, Ints, even_sample
from konjunktur.calendar import YEAR
from konjunktur.forecasts import COVERAGES
from konjunktur.methods.distribution.predictors import Predictor, predictors
from konjunktur.methods.distribution.record import GROWTH, Record

REFIT_MONTHS, HALF_LIFE_MONTHS = 6, 25 * YEAR
# The regression reads so many series and horizons.
MOST_SERIES, MOST_STEPS = 60, 4
# A period's errors are worth as many independent ones as the number of series to this power.
WORTH = 0.25
# How far a panel's coefficients may stray from the priors: the constants, and the others.
CONSTANT_SD, PRIOR_SD = 0.17, 0.13
# The logarithm of the outer bound's distance over the inner one's: one step ahead, what a year
# adds to it, and its least.
TAIL_PRIOR, LEAST_TAIL = np.array([0.51, 0.09]), 0.2
# The share of the outcomes beyond each bound, and their density there, on a logarithmic scale.
BEYOND, DENSITIES = [(1 - coverage / 100) / 2 for coverage in COVERAGES], (0.23, 0.08)
# A smooth step in place of "beyond the bound" keeps the fit continuous in the data.
STEEPNESS, ROUNDS, STRIDE = 16, 4, 0.8


def spreads(record: Record, columns: Ints, origins: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Refit by refit: which origins it serves, and their series x origin x horizon x bound, from
    the lowest bound to the highest."""
    terms, refits = predictors(record), record.calendar.cycle_end(origins, REFIT_MONTHS)
    sides = (
        distances(record, terms, side, columns, refits - origins + columns) for side in (-1, 1)
    )
    for (served, lower), (_, upper) in zip(*sides, strict=True):
        yield served, np.concatenate([-lower[..., ::-1], upper], axis=-1)


def distances(
    record: Record, terms: list[Predictor], side: int, columns: Ints, refits: Ints
) -> Iterator[tuple[Ints, Floats]]:
    """Of one side's inner and outer bound. Neither shrinks with the horizon."""
    calendar, (count, _, horizon) = record.calendar, record.errors.shape
    reach = np.log(record.steps) / np.log(calendar.year)
    rows = even_sample(count, MOST_SERIES)
    steps = np.unique(np.geomspace(1, horizon, MOST_STEPS).round()).astype(int)
    scores = side * record.scores[rows][..., steps - 1]
    series, column, step = np.nonzero(np.isfinite(scores))
    signs = np.array([side if term.signed else 1 for term in terms])
    by_horizon = np.array([term.by_horizon for term in terms])
    inputs = np.stack([term.values[rows][series, column] for term in terms], axis=1) * signs
    inputs[:, by_horizon] *= reach[steps[step] - 1, None]
    sizes = np.log(np.maximum(scores[series, column, step], NEGLIGIBLE))
    revealed = column + steps[step]
    # Errors of long horizons overlap.
    worth = count**WORTH / len(scores) / len(steps) / np.sqrt(steps[step])

    priors = np.array([term.prior for term in terms])
    sds = np.where(np.arange(len(terms)) < len(TAIL_PRIOR), CONSTANT_SD, PRIOR_SD)
    for refit in np.unique(refits):
        known, served = revealed <= refit, np.flatnonzero(refits == refit)
        x = inputs[known]
        weights = worth[known] * calendar.discount(refit - revealed[known], HALF_LIFE_MONTHS)
        weights *= np.where(record.is_origin[column[known]], 1, record.likeness[max(refit, 0)])
        inner = log_quantile(x, sizes[known], weights, 0, priors, sds)
        tail = log_quantile(x[:, :2], sizes[known] - x @ inner, weights, 1, TAIL_PRIOR, sds[:2])
        parts = np.stack([term.values[:, columns[served]] for term in terms], -1) * signs * inner
        log = parts @ np.where(by_horizon[:, None], reach, 1)
        beyond = np.maximum(tail[0] + tail[1] * reach, LEAST_TAIL)
        usual = record.scales[:, columns[served], None] * record.steps**GROWTH
        found = usual[..., None] * np.exp(np.stack([log, log + beyond], axis=-1))
        yield served, np.maximum.accumulate(found, axis=2)


def log_quantile(
    inputs: Floats, sizes: Floats, weights: Floats, bound: int, prior: Floats, sds: Floats
) -> Floats:
    """Coefficients that leave the right share of `sizes` beyond the bound along every input, by
    Fisher scoring from a normal prior."""
    share, density = BEYOND[bound], DENSITIES[bound]
    weighted = inputs.T * weights * density / (share * (1 - share))
    information = density * weighted @ inputs + np.diag(sds**-2)
    coefficients = prior
    for _ in range(ROUNDS):
        beyond = expit(STEEPNESS * (sizes - inputs @ coefficients))
        score = weighted @ (beyond - share) - (coefficients - prior) / sds**2
        coefficients = coefficients + STRIDE * np.linalg.solve(information, score)
    return coefficients

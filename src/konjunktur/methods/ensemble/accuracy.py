"""The published weights: by accuracy, screened and tilted by entropy.

Entropy alone cannot weigh models, because it is blind to the size of errors and to bias.
"""

import numpy as np

from konjunktur.arrays import Floats, known_mean, ratio
from konjunktur.methods.ensemble.entropy import white_noise_entropy
from konjunktur.methods.ensemble.members import Members

# A member with 2% larger errors than the best gets about exp(-0.02 * SHARPNESS) of its weight.
SHARPNESS = 30.0
# A single series says less each month than a panel does, so its record must reach further back.
HALF_LIFE_MONTHS, SINGLE_HALF_LIFE_MONTHS = 24, 120
# A member with less than this share of white noise's entropy has left much to learn: it is dropped.
SCREEN = 0.5
TILT = 2.0


def published(record: Members) -> Floats:
    """Weights of origin x member."""
    losses = known_mean(np.abs(record.errors), 1)
    typical = np.median(losses, axis=0)
    series, _, horizon = record.outcomes.shape
    # The record counts half with this many origins. Long horizons overlap, and so need more.
    prior_origins = horizon * (2 + 60 / series)
    half_life = HALF_LIFE_MONTHS if series > 1 else SINGLE_HALF_LIFE_MONTHS
    weights = np.empty((len(record.origins), record.members))
    for number, origin in enumerate(record.origins):
        known = record.known_at(number)
        age = origin - record.target_months[known]
        # All models miss a shock, so its months must not outweigh years of ordinary ones.
        usual = 2 * float(np.median(typical[known])) if known.any() else 0.0
        say = 0.5 ** (age / half_life) * np.minimum(ratio(usual, typical[known], 1.0), 1)
        loss = losses[:, known] @ say + 1e-300
        evidence = known.sum() / horizon
        sharpness = SHARPNESS * evidence / (evidence + prior_origins)
        accuracy = np.exp(-sharpness * np.log(loss / loss.min()))
        weights[number] = accuracy * entropy_factor(record, number)
    return weights / weights.sum(axis=1, keepdims=True)


def entropy_factor(record: Members, number: int) -> Floats:
    entropies = record.entropies[number]
    if np.isnan(entropies).any():
        return np.ones(record.members)
    white = white_noise_entropy(min(number, record.settings.entropy_window))
    whiteness = np.clip(entropies / white, 1e-6, 1)
    passed = whiteness >= SCREEN
    return whiteness**TILT * (passed if passed.any() else 1)

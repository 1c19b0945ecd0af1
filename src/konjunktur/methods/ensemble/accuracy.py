"""The ensemble's weights: by accuracy, screened and tilted by entropy.

Entropy alone cannot weigh models, because it is blind to the size of errors and to bias.
"""

from collections.abc import Sequence

import numpy as np

from konjunktur.arrays import Floats, ratio
from konjunktur.methods.ensemble.entropy import white_noise_entropy
from konjunktur.methods.ensemble.members import Members

# A member with 2% larger errors than the best gets about exp(-0.02 * SHARPNESS) of its weight.
SHARPNESS = 30.0
# A single series says less each period than a panel does, so its record must reach further back.
HALF_LIFE_MONTHS, SINGLE_HALF_LIFE_MONTHS = 24, 120
# A member with less than this share of white noise's entropy has left much to learn: it is dropped.
SCREEN = 0.5
TILT = 2.0
# The record counts half with this many origins a step of the horizon, and with few series more.
PRIOR_ORIGINS, SINGLE_PRIOR_ORIGINS = 2, 60
# A period whose losses are more than this many times the usual counts only that much.
LOSS_CAP = 2
# The parents' errors beside the series'. They are few, and so more a matter of chance.
PARENTS_WEIGHT = 0.25


def accuracy_weights(members: Members, parents: Sequence[Members] = ()) -> Floats:
    """Weights of origin x member. `parents` are the same members on each higher level."""
    losses = members.losses
    if parents:
        losses = losses + PARENTS_WEIGHT * np.mean([level.losses for level in parents], axis=0)
    typical = np.median(losses, axis=0)
    series, _, horizon = members.outcomes.shape
    # Long horizons overlap, and so need more origins.
    prior_origins = horizon * (PRIOR_ORIGINS + SINGLE_PRIOR_ORIGINS / series)
    half_life = HALF_LIFE_MONTHS if series > 1 else SINGLE_HALF_LIFE_MONTHS
    weights = np.empty((len(members.origins), members.count))
    for number, origin in enumerate(members.origins):
        known = members.known_at(number)
        age = origin - members.targets[known]
        # All models miss a shock, so its periods must not outweigh years of ordinary ones.
        cap = LOSS_CAP * float(np.median(typical[known])) if known.any() else 0.0
        discount = members.calendar.discount(age, half_life) * np.minimum(
            ratio(cap, typical[known], 1.0), 1
        )
        loss = losses[:, known] @ discount + 1e-300
        evidence = known.sum() / horizon
        sharpness = SHARPNESS * evidence / (evidence + prior_origins)
        accuracy = np.exp(-sharpness * np.log(loss / loss.min()))
        weights[number] = accuracy * entropy_factor(members, number)
    return weights / weights.sum(axis=1, keepdims=True)


def entropy_factor(members: Members, number: int) -> Floats:
    entropies = members.entropies[number]
    if np.isnan(entropies).any():
        return np.ones(members.count)
    white = white_noise_entropy(min(number, members.settings.entropy_window))
    whiteness = np.clip(entropies / white, 1e-6, 1)
    passed = whiteness >= SCREEN
    return whiteness**TILT * (passed if passed.any() else 1)

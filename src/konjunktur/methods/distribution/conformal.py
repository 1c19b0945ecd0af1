"""Intervals from a forecast's own past errors, scaled by series and pooled within a level."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from konjunktur.arrays import Floats, Ints, ratio
from konjunktur.calendar import Calendar
from konjunktur.forecasts import COVERAGES

# A series' scale follows its errors slowly, and the level's turbulence follows theirs fast.
# Each is what a month keeps.
SCALE_DECAY, TURBULENCE_DECAY = 0.94, 0.6
# How much of the turbulence is taken at face value.
RESPONSE = 0.6
# A period whose errors are this many times the usual is a shock. It widens the next intervals,
# but does not enter the record that all later ones are read from.
SHOCK = 4.5
# A level keeps at least this many origins and this many errors on record.
FEWEST_ORIGINS, FEWEST_ERRORS = 48, 2400
# In multiples of the usual error: the most that one period adds to each running mean.
TURBULENCE_CAP, SCALE_CAP = 30, 3
# One node adds at most this many times the median node's surprise to the turbulence.
LONE_CAP = 6
# The baselines' scale counts as so many errors.
PRIOR_ERRORS = 8
# Normal errors' standard deviation over their mean absolute size, and the stand-in's tails.
SD_A_MEAN_ERROR, DEGREES_OF_FREEDOM = 1.25, 5


@dataclass(frozen=True)
class ConformalIntervals:
    """Those of one level's nodes."""

    baseline_scale: Floats  # node x period
    errors: Floats  # node x origin x horizon
    origins: Ints  # as columns of `baseline_scale`
    calendar: Calendar

    def half_widths(self) -> dict[int, Floats]:
        """For each coverage, an array like `errors`. An origin uses only errors known by then."""
        spread, shocks = self.expected_spread()
        scores = ratio(np.abs(self.errors), spread, np.nan)
        memory = max(FEWEST_ORIGINS, FEWEST_ERRORS // len(scores))
        multiples = np.empty((len(COVERAGES), *scores.shape[1:]))
        for step in range(scores.shape[2]):
            targets = self.origins + step + 1
            ordinary = ~((self.origins[:, None] < shocks) & (shocks <= targets[:, None])).any(
                axis=1
            )
            for number, origin in enumerate(self.origins):
                known = np.flatnonzero(ordinary & (targets <= origin))[-memory:]
                multiples[:, number, step] = quantiles(scores[:, known, step], step + 1)
        return dict(zip(COVERAGES, spread * multiples[:, np.newaxis], strict=True))

    def expected_spread(self) -> tuple[Floats, Ints]:
        """The expected size of each error before a horizon's multiple, and the shocks' periods."""
        spread, shocks = np.empty_like(self.errors), []
        total, count, turbulence = np.zeros(len(spread)), np.zeros(len(spread)), 1.0
        decay, calming = map(self.calendar.decay, (SCALE_DECAY, TURBULENCE_DECAY))
        for number, origin in enumerate(self.origins):
            if number:
                size = np.abs(self.errors[:, number - 1, 0])
                scale = self.scale(total, count, self.origins[number - 1])
                surprise = common_surprise(ratio(size, scale, np.nan))
                size = np.where(scale > 0, size, np.nan)
                turbulence += (1 - calming) * (min(surprise, TURBULENCE_CAP) - turbulence)
                if surprise > SHOCK:
                    shocks.append(self.origins[number - 1] + 1)
                capped = np.minimum(size, SCALE_CAP * scale)
                total = decay * total + np.nan_to_num(capped)
                count = decay * count + np.isfinite(size)
            scale = self.scale(total, count, origin) * (1 + self.response * (turbulence - 1))
            spread[:, number] = scale[:, None]
        return spread, np.array(shocks, dtype=int)

    @property
    def response(self) -> float:
        """One series' last errors say less about the times than a whole panel's do."""
        return RESPONSE * (len(self.errors) + 1) / (len(self.errors) + 3)

    def scale(self, total: Floats, count: Floats, origin: int) -> Floats:
        """The mean past error, with the baselines' errors standing in for some more."""
        return (total + PRIOR_ERRORS * self.baseline_scale[:, origin]) / (count + PRIOR_ERRORS)


def common_surprise(surprises: Floats) -> float:
    """The mean of the nodes' errors over their scales, in which no single node counts for much."""
    known = np.sort(surprises[np.isfinite(surprises)])
    if not len(known):
        return 1.0
    return float(np.minimum(known, LONE_CAP * max(known[(len(known) - 1) // 2], 1)).mean())


def quantiles(scores: Floats, step: int) -> Floats:
    """The score of rank ceil((n + 1) * coverage), which a new score exceeds no more often than it
    should (Lei et al. 2018). Where there is no such rank, a random walk's multiple stands in."""
    scores = scores[np.isfinite(scores)]
    shares = np.array(COVERAGES) / 100
    ranks = np.ceil((len(scores) + 1) * shares).astype(int)
    random_walk = SD_A_MEAN_ERROR * stdtrit(DEGREES_OF_FREEDOM, (1 + shares) / 2) * np.sqrt(step)
    if not len(scores):
        return random_walk
    at = np.minimum(ranks, len(scores)) - 1
    found = np.partition(scores, at)[at]
    stand_in = random_walk * max(1, found[0] / random_walk[0])
    return np.where(ranks > len(scores), np.maximum(found, stand_in), found)

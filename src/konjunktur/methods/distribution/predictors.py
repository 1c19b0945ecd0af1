"""What tells, at an origin, how far the outcome may lie on either side of the forecast."""

from typing import NamedTuple

import numpy as np

from konjunktur.arrays import Floats, known_mean, known_median, lagged, or_zero, ratio
from konjunktur.calendar import YEAR
from konjunktur.filters import fading_mean, trailing_mean
from konjunktur.methods.distribution.record import GROWTH, Record

# What a month keeps of each running mean.
FAST, TURBULENCE, LEVEL, CYCLE, LONG_RUN = 0.7, 0.6, 0.97, 0.985, 0.995
# In usual errors: the most that one error says of its own series, of the panel, of a direction,
# and of the long run. Of the panel, no series says more than LONE_CAP times the median one.
OWN_CAP, COMMON_CAP, DIRECTION_CAP, LONG_RUN_CAP, LONE_CAP = 10, 30, 4, 8, 6
# The least that a spell without errors leaves of the turbulence.
CALMEST = 0.2
# In usual errors a period. The skew of the panel's pace counts half after so many months.
PACE_CAP, LEAST_SD, SKEW_MONTHS = 3, 0.02, 5 * YEAR


class Predictor(NamedTuple):
    """A term of the logarithm of a bound's distance."""

    values: Floats  # series x period
    # Its coefficient before a panel's record is known, from fitting 17 panels together.
    prior: float
    by_horizon: bool = False  # It counts from not at all, one step ahead, to fully in a year.
    signed: bool = False  # It widens one side, and narrows the other.


def predictors(record: Record) -> list[Predictor]:
    calendar, scales, values = record.calendar, record.scales, record.rule.values
    news, ones = lagged(record.scores[..., 0], 1, np.nan), np.ones(1)
    # One series' last errors say less about the times than a whole panel's do.
    panel = len(scales) / (len(scales) + 2)

    def turbulence(sizes: Floats, decay: float) -> Floats:
        excess = fading_mean(or_zero(sizes - 1), calendar.decay(decay))
        return np.log1p((1 - CALMEST) * excess)

    def mean_so_far(values: Floats, decay: float) -> Floats:
        total, count = or_zero(values), np.isfinite(values) * 1.0
        return ratio(
            fading_mean(total, calendar.decay(decay)), fading_mean(count, calendar.decay(decay))
        )

    sizes = np.abs(news)
    common = known_mean(np.minimum(sizes, LONE_CAP * np.fmax(known_median(sizes.T), 1)), 0, 1.0)
    misses = or_zero(news).clip(-DIRECTION_CAP, DIRECTION_CAP).mean(axis=0, keepdims=True)

    far = min(len(record.steps), calendar.year)
    usual = scales * far**GROWTH
    long_run = record.usual_size(far, LONG_RUN, usual, 2 * far, LONG_RUN_CAP)
    growth = np.log(ratio(long_run, usual, 1.0)) * np.log(calendar.year) / np.log(max(far, 2))

    size = trailing_mean(np.abs(values), calendar.year)
    size_change = ratio(size, mean_so_far(np.abs(values), LEVEL), 1.0)
    level = trailing_mean(values, calendar.year)
    gap = level - mean_so_far(values, CYCLE)
    relative = np.log(ratio(np.where(scales > 0, scales, np.nan), size, np.nan))
    skew, heading = cycle_shape(record)
    terms = [
        Predictor(ones, 0.45),
        Predictor(ones, -0.27, by_horizon=True),
        Predictor(growth, 0.87, by_horizon=True),
        Predictor(turbulence(np.minimum(sizes, OWN_CAP), FAST), 0.15),
        Predictor(panel * turbulence(np.minimum(common, COMMON_CAP)[None], TURBULENCE), 0.45),
        Predictor(np.log(size_change.clip(1 / 2, 2)), 0.5),
        Predictor(or_zero(known_median(relative.T) - relative).clip(-1, 1), 0.15),
        Predictor(np.arcsinh(ratio(gap, usual)), -0.08, by_horizon=True, signed=True),
        Predictor(np.arcsinh(ratio(2 * record.rule.pace, scales)), 0, by_horizon=True, signed=True),
        Predictor(
            panel * fading_mean(misses, calendar.decay(FAST)), 0.22, by_horizon=True, signed=True
        ),
        Predictor(skew, 0.2, by_horizon=True, signed=True),
        Predictor(skew * heading, 0.15),
    ]
    return [term._replace(values=np.broadcast_to(term.values, scales.shape)) for term in terms]


def cycle_shape(record: Record) -> tuple[Floats, Floats]:
    """By period: which way the panel has moved faster, from -1 to 1, and its pace beside its usual.

    Unemployment rises fast and employment falls fast. That way lies the risk, most of all once the
    panel is heading there.
    """
    pace = ratio(record.rule.pace, record.scales).mean(axis=0).clip(-PACE_CAP, PACE_CAP)
    count = np.arange(1, len(pace) + 1)
    mean, second, third = (np.cumsum(pace**power) / count for power in (1, 2, 3))
    sd = np.sqrt(np.maximum(second - mean**2, 0)) + LEAST_SD
    skewness = (third - 3 * mean * second + 2 * mean**3) / sd**3
    trust = count / (count + record.calendar.periods(SKEW_MONTHS))
    return trust * np.tanh(skewness), np.arcsinh((pace - mean) / sd)

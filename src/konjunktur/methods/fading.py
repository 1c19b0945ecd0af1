"""How much of a shock is still in a series' level, and how fast it fades."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from konjunktur.arrays import Bools, Floats, Ints, known_median, lagged, ratio
from konjunktur.calendar import YEAR, Calendar
from konjunktur.methods.scales import DECAY, SD_A_MEAN_ERROR, running_size
from konjunktur.methods.surprises import RuleOfThumb
from konjunktur.models.shocks import kept_share

# In usual errors: where a shock begins, for one series and for the median of at least three.
OWN_LIMIT, COMMON_LIMIT, FEWEST_PEERS = 9, 6, 3
LEAST_COMMON_SIZE = 0.3
# The share of a shock that a month takes back, before any has been seen: a half-life of a year.
PRIOR_PACE, PRIOR_SD = 0.06, 0.07
# How far one month's pace strays, and the most that a shock which still grows counts against it.
PACE_SD, MOST_GROWTH = 0.05, 0.1
# What a month keeps of the evidence on the pace, and of a pace above the prior's or below zero.
EVIDENCE_DECAY, HASTE_DECAY = 0.85, 0.75
# Between these ages, what is left of a shock becomes the series' new level.
YOUNG_MONTHS, OLD_MONTHS = YEAR, 2 * YEAR
# A shock that has just come is often still building: the next period's pace is this much lower.
ONSET = 0.2
SETTLED = 0.1  # usual errors


@dataclass(frozen=True)
class Shocks:
    """Arrays of series x period, each from what was known by that period."""

    remaining: Floats  # the distance from where the series would be without its shock
    pace: Floats  # the share of it that the next period is expected to take back
    pace_sd: Floats
    is_fresh: Bools
    calendar: Calendar

    @classmethod
    def of(cls, rule: RuleOfThumb) -> Self:
        shocks, common = shock_parts(rule)
        remaining, pace, pace_sd = np.zeros((3, *shocks.shape))
        is_fresh = np.zeros(shocks.shape, dtype=bool)
        account = Account(len(shocks), rule.calendar)
        for at in range(shocks.shape[1]):
            if account.remaining.any() or shocks[:, at].any():
                account.learn(
                    rule.excess[:, at], rule.noise[:, at], np.isfinite(rule.values[:, at])
                )
                account.book(shocks[:, at], common[at], rule.excess[:, at], rule.noise[:, at])
                remaining[:, at] = account.remaining * account.youth
                pace[:, at], pace_sd[:, at] = account.pace
                is_fresh[:, at] = account.months == 0
        return cls(remaining, pace, pace_sd, is_fresh, rule.calendar)

    def returns(self, columns: Ints, horizon: int, sds: float = 0.0) -> Floats:
        """The change that fading brings, as series x origin x horizon, at a pace so many standard
        deviations above the expected one. A fast start slows down, and growth soon ends."""
        now = self.pace[:, columns, None]
        haste = self.calendar.decay(HASTE_DECAY) ** np.arange(horizon)
        lasting = np.minimum(now, prior_pace(self.calendar))
        paces = lasting + (now - lasting) * haste + sds * self.pace_sd[:, columns, None]
        paces[..., 0] -= ONSET * self.is_fresh[:, columns]
        paces = np.where(paces < 0, paces * haste, np.minimum(paces, 1))
        return self.remaining[:, columns, None] * (np.cumprod(1 - paces, axis=2) - 1)


def prior_pace(calendar: Calendar) -> float:
    return 1 - calendar.decay(1 - PRIOR_PACE)


def shock_parts(rule: RuleOfThumb) -> tuple[Floats, Bools]:
    """The part of each surprise that is a shock, and the periods in which all series had one."""
    calendar, known = rule.calendar, np.isfinite(rule.values)
    judged = known & (known.cumsum(axis=1) > calendar.year + 1)
    scores = np.where(judged, ratio(rule.surprises, rule.noise, np.nan), np.nan)
    median = known_median(scores.T)[np.newaxis]
    usual = lagged(running_size(np.abs(median), calendar.decay(DECAY)), 1, np.nan)
    common = kept_share(median, COMMON_LIMIT * np.fmax(usual, LEAST_COMMON_SIZE))[0]
    common[judged.sum(axis=0) < FEWEST_PEERS] = 1
    kept = np.minimum(kept_share(scores, np.array(OWN_LIMIT)), common)
    return np.where(np.isfinite(scores), (1 - kept) * rule.surprises, 0.0), common < 1


class Account:
    """Each series' open shock, and a precision-weighted mean of the shares that came back."""

    def __init__(self, count: int, calendar: Calendar) -> None:
        self.calendar = calendar
        self.remaining, self.peak, self.months = np.zeros((3, count))
        self.returned, self.precision = np.zeros((2, count))
        self.shared = np.zeros(count, dtype=bool)

    @property
    def pace(self) -> tuple[Floats, Floats]:
        """Its mean and standard deviation."""
        prior = (PRIOR_SD * self.calendar.months) ** -2
        pace = (prior * prior_pace(self.calendar) + self.returned) / (prior + self.precision)
        return np.maximum(pace, 0), (prior + self.precision) ** -0.5

    @property
    def youth(self) -> Floats:
        return np.interp(self.months, [YOUNG_MONTHS, OLD_MONTHS], [1, 0])

    def learn(self, excess: Floats, noise: Floats, known: Bools) -> None:
        """Series that shared a shock learn half from each other."""
        size, spread = np.abs(self.remaining), PACE_SD * self.calendar.months
        share = ratio(-excess * np.sign(self.remaining), size).clip(-MOST_GROWTH, 1)
        precision = known * ratio(size**2, (SD_A_MEAN_ERROR * noise) ** 2 + (spread * size) ** 2)
        evidence = np.array([precision * share, precision])
        together = evidence[:, self.shared].sum(axis=1, keepdims=True)
        # Together they say no more than one exact series would.
        together /= max(together[1, 0] * spread**2, 1)
        evidence = np.where(self.shared, (evidence + together) / 2, evidence)
        decay = self.calendar.decay(EVIDENCE_DECAY)
        self.returned, self.precision = decay * np.array([self.returned, self.precision]) + evidence

    def book(self, shock: Floats, is_common: bool, excess: Floats, noise: Floats) -> None:
        """Every change counts, up to the sum of the shocks. The account closes at zero."""
        side = np.sign(self.remaining)
        opens = (side == 0) & (shock != 0)
        # A shock that outgrows what came before is a new one, whose pace is unknown.
        is_new = opens | (side * shock > np.abs(self.remaining))
        peak = self.peak + np.where(opens | (side * shock > 0), shock, 0)
        remaining = np.where(opens, shock, self.remaining + excess)
        remaining = remaining.clip(np.minimum(peak, 0), np.maximum(peak, 0))
        self.months = np.where(is_new, 0, self.months + self.calendar.months)
        is_open = (np.abs(remaining) > SETTLED * noise) & (self.months < OLD_MONTHS)
        self.remaining, self.peak = remaining * is_open, peak * is_open
        self.shared = is_open & np.where(is_new, is_common, self.shared)
        self.returned[is_new] = self.precision[is_new] = 0

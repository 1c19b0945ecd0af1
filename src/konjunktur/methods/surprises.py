"""What a rule of thumb expected of each period, from the earlier ones alone.

It exists for every period, also before and between a backtest's origins, so it finds shocks and
lengthens the record of errors.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from konjunktur.arrays import Floats, changes, forward_filled, known_median, lagged, or_zero
from konjunktur.calendar import Calendar
from konjunktur.filters import fading_mean, trailing_mean
from konjunktur.methods.scales import error_scales
from konjunktur.models.pooled.common import reach

SEASON_YEARS = 5
# What a month keeps of the momentum, and the share of it that carries on.
MOMENTUM_DECAY, CARRIED_ON = 0.8, 0.6
MOMENTUM_CAP = 3  # usual errors
# A season may be this much stronger or weaker than before, and surprise nobody.
SEASON_PLAY = 0.05


@dataclass(frozen=True)
class RuleOfThumb:
    """The median change of the same month in the last years, and some of the recent excess."""

    values: Floats  # series x period, with NaN where unknown
    calendar: Calendar
    usual: Floats  # the median changes, which run a year further
    excess: Floats  # each change less the usual one, and 0 where unknown
    momentum: Floats
    scales: Floats  # each series' usual error, up to and with each period
    noise: Floats  # what was expected of each period's error, beforehand

    @classmethod
    def of(cls, values: Floats, calendar: Calendar) -> Self:
        year, length, moves = calendar.year, values.shape[1], changes(values)
        scales = error_scales(moves, np.abs(values), calendar)
        padded = np.pad(moves, ((0, 0), (0, year)), constant_values=np.nan)
        years = np.stack([lagged(padded, year * (n + 1), np.nan) for n in range(SEASON_YEARS)], -1)
        usual = known_median(years)
        years -= usual[..., None]
        scatter = known_median(np.abs(years, out=years))[:, :length]
        noise = np.fmax(lagged(scales, 1), scatter + SEASON_PLAY * np.abs(usual[:, :length]))
        usual = or_zero(usual)
        # A change over a gap belongs to the period that ends it.
        rest = values - usual[:, :length].cumsum(axis=1)
        excess = or_zero(changes(forward_filled(rest)))
        capped = excess.clip(-MOMENTUM_CAP * noise, MOMENTUM_CAP * noise)
        momentum = fading_mean(capped, calendar.decay(MOMENTUM_DECAY))
        return cls(values, calendar, usual, excess, momentum, scales, noise)

    @property
    def surprises(self) -> Floats:
        return self.excess - CARRIED_ON * lagged(self.momentum, 1)

    @property
    def pace(self) -> Floats:
        """The recent change a period, without the season."""
        return (
            self.momentum + trailing_mean(self.usual, self.calendar.year)[:, self.calendar.year :]
        )

    def forecasts(self, step: int) -> Floats:
        """Series x origin."""
        year, path = self.calendar.year, self.usual.cumsum(axis=1)
        years, rest = divmod(step, year)
        start, end, a_year_on = (path[:, on:][:, : self.values.shape[1]] for on in (0, rest, year))
        usual = years * (a_year_on - start) + end - start
        return self.values + usual + CARRIED_ON * reach(step, self.calendar) * self.momentum

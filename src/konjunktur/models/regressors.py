"""Inputs from the covariates that differ by series, or are known ahead."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from konjunktur.arrays import Floats, changes, lagged, or_zero
from konjunktur.calendar import QUARTER
from konjunktur.filters import earlier_years, fading_sum, trailing_mean
from konjunktur.models.movements import FAST, SLOW, Movements

Columns = dict[str, Floats]
# What a month keeps of a series' response to a calendar, and the squared changes that shrink it.
RESPONSE_DECAY, RESPONSE_PRIOR = 0.995, 15


@dataclass(frozen=True)
class Regressors:
    """Named arrays of series x origin."""

    movements: Movements

    @cached_property
    def leading(self) -> Columns:
        """Those that are released like the series: the last value, the one before, and a mean."""
        quarter, found = self.movements.calendar.periods(QUARTER), Columns()
        for name, values in self.movements.history.regressors.items():
            if values.shape[1] == self.movements.length:
                found |= {f"covariate_{name}": values, f"covariate_{name}_1": lagged(values, 1)}
                found[f"covariate_{name}_earlier"] = lagged(trailing_mean(values, quarter), 2)
        return found

    @cached_property
    def calendars(self) -> Columns:
        """Those known ahead, less what earlier years had, since the season holds that."""
        year, found = self.movements.calendar.year, Columns()
        for name, values in self.movements.history.regressors.items():
            if (length := values.shape[1]) > self.movements.length:
                usual = (earlier_years(values, year, FAST) + earlier_years(values, year, SLOW)) / 2
                found[name] = values - self.movements.season_trust * usual[:, :length]
        return found

    @cached_property
    def responses(self) -> Columns:
        """How each series has moved with each calendar so far."""
        moves, found = self.movements, Columns()
        for name, values in self.calendars.items():
            change = or_zero(changes(values))[:, : moves.length] * moves.usable
            both, own = (
                fading_sum(change * other, moves.calendar.decay(RESPONSE_DECAY))
                for other in (moves.surprises, change)
            )
            found[name] = both / (own + RESPONSE_PRIOR)
        return found

    def ahead(self, step: int, at: slice = slice(None)) -> Columns:
        """A calendar may move the level while it lasts, or add to each period's change."""
        found, origins = Columns(), np.arange(self.movements.length)[at]
        for name, values in self.calendars.items():
            path = values.cumsum(axis=1)
            change, total = (x[:, origins + step] - x[:, origins] for x in (values, path))
            found |= {f"calendar_{name}": change, f"calendar_{name}_sum": total}
            found[f"calendar_{name}_by_response"] = change * self.responses[name][:, at]
        return found

    def columns(self, step: int, at: slice) -> Columns:
        return {name: each[:, at] for name, each in self.leading.items()} | self.ahead(step, at)

"""A small regression that learns the shape of the business cycle from all series' own."""

import numpy as np
import pandas as pd
from pydantic import Field

from konjunktur.arrays import Floats, Tables, even_sample, or_zero
from konjunktur.calendar import YEAR
from konjunktur.filters import fading_mean, trailing_mean
from konjunktur.history import History
from konjunktur.models.base import Model
from konjunktur.models.movements import LONG_RUN_MONTHS, Movements, movement_scale
from konjunktur.models.pooled.common import HALF_LIFE, reach
from konjunktur.models.pooled.huber import huber_ridge

# A series' state is this much the panel's, and the rest its own.
COMMON_SHARE = 0.7
MOMENTUM_DECAY = 0.8
# In typical surprises a period: the pace at which a rise or a fall is plain.
PLAIN_PACE = 0.3
# The rule of thumb toward which it is drawn: so much of each input carries on.
CARRIED_ON = {"recent": 0.35, "drift": 0.3}
MOST_SERIES = 100


class Cycle(Model):
    """One robust regression a horizon, whose slopes differ between a rise and a fall.

    The pooled regression learns the common movement from the panel's mean, which has seen few
    recessions. Here each series' own booms and busts count too.
    """

    family = "cycle"
    refit_every: int = Field(12, ge=1)
    prior_months: float = Field(4, gt=0)

    _scale: Floats
    _names: list[str]
    _coefficients: Floats  # step x input

    @property
    def damps_shocks(self) -> bool:
        return True

    def min_months(self, horizon: int) -> int:
        return 3 * YEAR + horizon

    def fit(self, history: History, horizon: int) -> None:
        self._scale, calendar = movement_scale(history), history.calendar
        movements = Movements.of(history, self._scale)
        rows = even_sample(len(self._scale), MOST_SERIES)
        columns = inputs(movements, rows, slice(None))
        table = np.stack(list(columns.values()), axis=-1)
        discount = calendar.discount(history.origin - history.periods, HALF_LIFE)
        carried, found = np.array([CARRIED_ON.get(name, 0.0) for name in columns]), []
        for step in range(1, horizon + 1):
            outcome, prior = movements.outcome(step)[rows], reach(step, calendar) * carried
            known = np.isfinite(outcome)
            shrinkage = self.prior_months * step / known.any(axis=0).sum()
            rest, weights = outcome[known] - table[known] @ prior, discount[np.nonzero(known)[1]]
            found.append(
                prior + huber_ridge(table[known], rest, weights, shrinkage, rounds=4).coefficients
            )
        self._names, self._coefficients = list(columns), np.array(found)

    def predict(self, history: History, horizon: int) -> Floats:
        movements = Movements.of(history, self._scale)
        last = np.hstack(list(inputs(movements, slice(None), slice(-1, None)).values()))
        return movements.forecasts(last @ self._coefficients[:horizon].T)

    def tables(self) -> Tables:
        steps = pd.RangeIndex(1, len(self._coefficients) + 1, name="horizon")
        wide = pd.DataFrame(self._coefficients, steps, pd.Index(self._names, name="input"))
        return {"coefficients": wide.stack().rename("coefficient").reset_index()}


def inputs(movements: Movements, rows: slice, at: slice) -> dict[str, Floats]:
    """Named arrays of the series `rows` x the origins `at`."""

    def apart(values: Floats) -> Floats:
        return values[rows, at] - values[:, at].mean(axis=0)

    def state(values: Floats) -> Floats:
        return values[rows, at] - COMMON_SHARE * apart(values)

    surprises, calendar = movements.surprises, movements.calendar
    own = fading_mean(surprises, calendar.decay(MOMENTUM_DECAY))
    # A shock's gap fades apart from the models, so this one is that of the ordinary changes.
    path = np.where(np.isfinite(movements.history.values), movements.path, np.nan)
    gap = state(or_zero(path - trailing_mean(path, calendar.periods(LONG_RUN_MONTHS))))
    recent, drift = state(own), state(movements.drift)
    rising = np.tanh((recent + drift) / (2 * PLAIN_PACE))
    return {
        "constant": np.ones_like(recent),
        "rising": rising,
        "recent": recent,
        "drift": drift,
        "gap": gap,
        "recent_by_rising": recent * rising,
        "gap_by_rising": gap * rising,
        "common_surprise": surprises[rows, at] - apart(surprises),
        "own_surprise": apart(surprises),
        "own_recent": apart(own),
    }

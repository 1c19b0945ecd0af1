"""The forecast of a panel's common movement, which is the whole forecast of a single series."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from konjunktur.arrays import Floats, Ints, known_mean
from konjunktur.calendar import Calendar
from konjunktur.filters import typical_size
from konjunktur.models.movements import Movements
from konjunktur.models.pooled.huber import huber_ridge
from konjunktur.models.pooled.inputs import Momentum
from konjunktur.models.regressors import Columns
from konjunktur.models.shocks import OWN_LIMIT

# The mean has one observation a period, so it is drawn toward a rule of thumb: this share of the
# recent surprises, of the year's drift and of their direction carries on, and fades by DAMPING a
# month.
CARRIED_ON = {"recent": 0.25, "drift": 0.15, "direction": 0.5}
DAMPING = 0.9
# Momentum beyond this many times its usual size is not believed.
MOMENTUM_LIMIT = 3.5
HALF_LIFE, PRIOR_MONTHS = 300.0, 11.0
# The inputs that are no momentum need so many times the evidence. Most covariates add little.
PENALTIES = {"covariate": 4, "calendar": 4, "season": 2}


def reach(steps: int | Ints, calendar: Calendar) -> Floats:
    """How far one period's fading movement carries over so many periods."""
    damping = calendar.decay(DAMPING)
    return (1 - np.power(damping, steps)) / (1 - damping)


@dataclass(frozen=True)
class CommonRule:
    names: list[str]
    limits: Floats
    coefficients: Floats
    carried: float  # what a trend of 1 adds up to by this step

    @classmethod
    def fit(cls, inputs: Momentum, step: int, half_life: float, prior_months: float) -> Self:
        history, columns = inputs.movements.history, inputs.common(step)
        outcome = known_mean(inputs.movements.outcome(step), 0, np.nan)
        known, calendar = np.isfinite(outcome), history.calendar
        weights = calendar.discount(history.origin - history.periods, half_life)[known]
        rows = np.column_stack(list(columns.values()))[known]
        kinds = [name.split("_")[0] for name in columns]
        limits = np.where(
            np.isin(kinds, list(PENALTIES)), np.inf, MOMENTUM_LIMIT * typical_size(rows.T)
        )
        rows = np.clip(rows, -limits, limits)
        prior = reach(step, calendar) * np.array([CARRIED_ON.get(name, 0.0) for name in columns])
        rest = outcome[known] - rows @ prior
        # Outcomes over `step` periods overlap, and so say less than their number suggests.
        penalties = np.array([PENALTIES.get(kind, 1) for kind in kinds])
        periods = prior_months * step * penalties
        learnt = huber_ridge(rows, rest, weights, periods / known.sum(), rounds=5).coefficients
        return cls(
            list(columns),
            limits,
            prior + learnt,
            calendar.decay(DAMPING) * float(reach(step, calendar)),
        )

    def predict(self, columns: Columns) -> Floats:
        """A surprise beyond the limits that has lasted three periods is a trend, and fades."""
        inputs = np.column_stack(list(columns.values()))
        usual = np.clip(inputs, -self.limits, self.limits) @ self.coefficients
        last = np.array([columns[name] for name in ("surprise", "surprise_1", "surprise_2")])
        lasting = np.maximum(last.min(axis=0), 0) + np.minimum(last.max(axis=0), 0)
        return np.where(np.abs(lasting) > OWN_LIMIT, self.carried * lasting, usual)


def fit_common(
    movements: Movements,
    horizon: int,
    half_life: float = HALF_LIFE,
    prior_months: float = PRIOR_MONTHS,
) -> list[CommonRule]:
    """One rule for each step."""
    inputs = Momentum(movements, slice(None))
    return [CommonRule.fit(inputs, step, half_life, prior_months) for step in range(1, horizon + 1)]


def predict_common(rules: list[CommonRule], movements: Movements, origin: int = -1) -> Floats:
    """Each step's common outcome, from the period with index `origin`."""
    inputs = Momentum(movements, slice(origin, origin + 1 or None))
    return np.concatenate([rule.predict(inputs.common(step)) for step, rule in enumerate(rules, 1)])

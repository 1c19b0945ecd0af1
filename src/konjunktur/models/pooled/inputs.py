"""What the pooled models know about a series at an origin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from konjunktur.arrays import Floats, group_mean, lagged, or_zero, ratio
from konjunktur.calendar import QUARTER, YEAR
from konjunktur.filters import fading_mean, running_sum, trailing_mean
from konjunktur.models.movements import LONG_RUN_MONTHS, Movements
from konjunktur.models.regressors import Columns, Regressors

NEIGHBOURS = 10
SEARCH_BATCH = 200
LIKENESS_MONTHS = 8 * YEAR
# What a month keeps of each fading mean.
MOMENTUM_DECAY, CLARITY_DECAY, EXCESS_DECAY = 0.7, 0.95, 0.93
# Squared surprises and squared seasons, added to a denominator to shrink a young ratio toward 0.
PERSISTENCE_PRIOR, EXCESS_PRIOR = 20, 0.5
STANDING_LIMIT = 3
# In typical surprises a period: the drifts at which a turn, and then its direction, are plain.
TURN_PACE, CLEAR_PACE = 0.07, 0.2
LOADING_DECAY, LOADING_PRIOR = 0.995, 0.02


def nearest_neighbours(movements: Movements) -> sparse.csr_array:
    """The matrix that averages, for each series, those whose surprises resemble its own."""
    recent = movements.surprises[:, -movements.calendar.periods(LIKENESS_MONTHS) :]
    own = recent - recent.mean(axis=0)
    own = own - own.mean(axis=1, keepdims=True)
    own = ratio(own, np.linalg.norm(own, axis=1, keepdims=True)).astype(np.float32)
    count = len(own)
    wanted, nearest = min(NEIGHBOURS, max(count // 3, 1)), []
    for rows in np.array_split(np.arange(count), -(-count // SEARCH_BATCH)):
        distance = -own[rows] @ own.T
        distance[np.arange(len(rows)), rows] = np.inf
        nearest.append(np.argpartition(distance, wanted - 1)[:, :wanted].copy())
    cells = (np.repeat(np.arange(count), wanted), np.concatenate(nearest).ravel())
    return sparse.csr_array((np.full(count * wanted, 1 / wanted), cells), shape=(count, count))


@dataclass
class Momentum:
    """Named inputs of series x origin, for the origins `at`, that need no other series."""

    movements: Movements
    at: slice

    def back(self, values: Floats, *lags: int) -> Floats:
        """The sum of what `values` held so many periods before each origin."""
        origins = range(self.movements.length)[self.at]
        found = np.zeros((len(values), len(origins)))
        for lag in lags:
            known = values[:, max(origins.start - lag, 0) : max(origins.stop - lag, 0)]
            found[:, len(origins) - known.shape[1] :] += known
        return found

    def fading_mean(self, values: Floats, decay_a_month: float) -> Floats:
        return fading_mean(values, self.movements.calendar.decay(decay_a_month))[:, self.at]

    @cached_property
    def regressors(self) -> Regressors:
        return Regressors(self.movements)

    @cached_property
    def momentum(self) -> Columns:
        moves, surprises = self.movements, self.movements.surprises
        return {
            "surprise": surprises[:, self.at],
            "surprise_1": self.back(surprises, 1),
            "surprise_2": self.back(surprises, 2),
            "recent": self.fading_mean(surprises, MOMENTUM_DECAY),
            "drift": moves.drift[:, self.at],
            "gap": moves.gap(LONG_RUN_MONTHS, self.at),
        }

    @cached_property
    def common_momentum(self) -> Columns:
        return {name: column.mean(axis=0) for name, column in self.momentum.items()}

    def common(self, step: int) -> Columns:
        """One value an origin: the panel's means, and the covariates."""
        shared = {
            "season": self.movements.season.common.ahead(step, self.at),
            "season_shift": self.movements.season_shift.common.ahead(step, self.at),
            **self.regressors.columns(step, self.at),
        }
        means = self.common_momentum | {name: each.mean(axis=0) for name, each in shared.items()}
        gap, drift = means.pop("gap"), means["drift"]
        # A recession runs on, however far it has gone. Only once it turns does the gap close.
        leaving = (1 + np.tanh(np.sign(gap) * drift / TURN_PACE)) / 2
        cycle = {
            "closing_gap": gap * (1 - leaving),
            "widening_drift": drift * leaving,
            "direction": np.tanh((means["recent"] + drift) / (2 * CLEAR_PACE)) * CLEAR_PACE,
        }
        return means | cycle | self.covariates

    @cached_property
    def covariates(self) -> Columns:
        """Each covariate's latest value and its recent means, which are 0 before it starts."""
        history = self.movements.history
        windows = dict.fromkeys(map(history.calendar.periods, (1, QUARTER, YEAR)))
        return {
            f"covariate_{name}_mean_{window}": row[self.at]
            for window in windows
            for name, row in zip(
                history.covariate_names, trailing_mean(history.covariates, window), strict=True
            )
        }


@dataclass
class Inputs(Momentum):
    """All inputs, with those that set a series beside its peers."""

    neighbours: sparse.csr_array

    def at_step(self, step: int) -> Columns:
        """Those that tell one series from another, and depend on the step."""
        moves, season = self.movements, self.movements.season.ahead(step, self.at)
        return {
            "season": season,
            "season_shift": moves.season_shift.ahead(step, self.at),
            "season_last_year": moves.last_year.ahead(step, self.at),
            **self.peers(season=season),
            **self.regressors.columns(step, self.at),
            "season_beyond": moves.season.ahead(step + 1, self.at),
            "season_by_excess": season * self.season_excess,
            "season_by_clarity": season * self.clarity,
            "season_by_standing": season.mean(axis=0) * self.standing,
        }

    @cached_property
    def at_any_step(self) -> Columns:
        """The others that tell one series from another."""
        moves, momentum, year = self.movements, self.momentum, self.movements.calendar.year
        season, shift, at = moves.season.past, moves.season_shift.past, self.at
        apart = moves.surprises - moves.surprises.mean(axis=0)
        # A noisy series reverses its surprises, and a smooth one carries them on.
        products, squares = (running_sum(apart * x)[:, at] for x in (lagged(apart, 1), apart))
        persistence = products / (squares + PERSISTENCE_PRIOR)
        persistence -= persistence.mean(axis=0)
        return {
            **momentum,
            "surprise_3_to_5": self.back(moves.surprises, 3, 4, 5),
            "small_surprise": np.clip(momentum["surprise"], -1, 1),
            "gap_1_year": moves.gap(YEAR, at),
            "gap_3_years": moves.gap(3 * YEAR, at),
            "surprise_12": self.back(moves.surprises, year),
            "drift_12": self.back(moves.drift, year),
            "season_now": season[:, at],
            "season_before": self.back(season, 1, 2),
            "shift_now": shift[:, at],
            "shift_before": self.back(shift, 1, 2),
            "above_year": moves.path[:, at] - trailing_mean(moves.path, year)[:, at],
            "surprise_by_persistence": persistence * apart[:, at],
            "surprise_1_by_persistence": persistence * self.back(apart, 1),
            "drift_by_persistence": persistence * momentum["drift"],
            **self.peers(
                surprise=momentum["surprise"],
                earlier=momentum["surprise_1"] + momentum["surprise_2"],
                drift=momentum["drift"],
            ),
            "standing": self.standing,
            "drift_by_standing": self.standing * self.common_momentum["drift"],
            **{
                f"{name}_by_loading": self.loading * self.common_momentum[name]
                for name in ("recent", "drift", "gap")
            },
        }

    @cached_property
    def loading(self) -> Floats:
        """By what share a series has swung further than the panel over its cycles."""
        common = self.movements.drift.mean(axis=0, keepdims=True)
        shared = self.fading_mean((self.movements.drift - common) * common, LOADING_DECAY)
        return shared / (self.fading_mean(common**2, LOADING_DECAY) + LOADING_PRIOR)

    @cached_property
    def standing(self) -> Floats:
        """Where a series stands among the others, in standard deviations: by its level where
        levels compare, and else by how much it moves for its size."""
        history = self.movements.history
        values = history.values[:, self.at]
        if not history.comparable:
            values = np.where(np.isfinite(values), np.log(self.movements.scale), np.nan)
        known = np.isfinite(values)
        apart = or_zero(values - ratio(np.nansum(values, axis=0), known.sum(axis=0)))
        return np.clip(
            ratio(apart, np.sqrt(np.mean(apart**2, axis=0))), -STANDING_LIMIT, STANDING_LIMIT
        )

    @cached_property
    def clarity(self) -> Floats:
        """How far the season stands out from the noise, from 0 to 1, less the panel's mean."""
        moves = self.movements
        signal = self.fading_mean(moves.season.past**2, CLARITY_DECAY)
        noise = self.fading_mean(moves.surprises**2, CLARITY_DECAY)
        clarity = ratio(signal, signal + 2 * noise)
        return clarity - clarity.mean(axis=0)

    @cached_property
    def season_excess(self) -> Floats:
        """By what share the season has lately been stronger than expected."""
        moves = self.movements
        season = moves.season.past
        excess = self.fading_mean(season * moves.surprises, EXCESS_DECAY)
        return excess / (self.fading_mean(season**2, EXCESS_DECAY) + EXCESS_PRIOR)

    def peers(self, **columns: Floats) -> Columns:
        groups = self.movements.history.groups
        return {f"group_{name}": group_mean(x, groups) for name, x in columns.items()} | {
            f"neighbours_{name}": self.neighbours @ x for name, x in columns.items()
        }

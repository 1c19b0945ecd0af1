"""Put covariates on one scale, learnt once."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from konjunktur.arrays import Bools, Floats, known_mean, known_median, or_zero, ratio
from konjunktur.filters import typical_size
from konjunktur.history import History

# In mean absolute deviations: beyond this a value counts by its logarithm. Payrolls fell by about a
# hundred of them in one month of a pandemic.
LIMIT = 5.0


class Scale(NamedTuple):
    """Columns, with a row for each row of the values."""

    centre: Floats
    size: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        centre = known_median(values)[:, None]
        return cls(centre, typical_size(values - centre)[:, None])

    @classmethod
    def of_calendar(cls, values: Floats) -> Self:
        """A rare event is no outlier, so here the unit is the standard deviation."""
        centre = known_mean(values, 1)[:, None]
        return cls(centre, np.sqrt(known_mean((values - centre) ** 2, 1))[:, None])

    def apply(self, values: Floats) -> Floats:
        """What is unknown counts as usual."""
        return LIMIT * np.arcsinh(or_zero(ratio(values - self.centre, self.size)) / LIMIT)


@dataclass(frozen=True)
class Standardiser:
    used: Bools
    shared: Scale
    regressors: dict[str, Scale]

    @classmethod
    def fit(cls, history: History, wanted: bool, periods: Bools | slice = slice(None)) -> Self:
        """Learn from `periods`. A covariate that has not started, or has stopped, is left out."""
        covariates, length = history.covariates[:, periods], len(history.periods)
        used = np.isfinite(covariates).any(axis=1) & np.isfinite(history.covariates[:, -1]) & wanted
        regressors = {
            name: (Scale.of_calendar if each.shape[1] > length else Scale.of)(
                each[:, :length][:, periods]
            )
            for name, each in history.regressors.items()
            if wanted and np.isfinite(each[:, length - 1]).any()
        }
        return cls(used, Scale.of(covariates[used]), regressors)

    def apply(self, history: History) -> History:
        names = compress(history.covariate_names, self.used)
        shared = self.shared.apply(history.covariates[self.used])
        regressors = {
            name: scale.apply(history.regressors[name]) for name, scale in self.regressors.items()
        }
        return replace(history, regressors=regressors).with_covariates(
            dict(zip(names, shared, strict=True))
        )

"""Put covariates on one scale, learnt once."""

from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from konjunktur.arrays import Bools, Floats, known_median, typical_size
from konjunktur.history import History

# In mean absolute deviations. Payrolls fell by about a hundred of them in one month of a pandemic.
LIMIT = 5.0


@dataclass(frozen=True)
class Standardiser:
    used: Bools
    centre: Floats
    size: Floats

    @classmethod
    def fit(cls, history: History, wanted: bool, periods: Bools | slice = slice(None)) -> Self:
        """Learn from `periods`. A covariate that has not started by then is left out."""
        covariates = history.covariates[:, periods]
        used = np.isfinite(covariates).any(axis=1) & wanted
        centre = known_median(covariates[used])[:, None]
        return cls(used, centre, typical_size(covariates[used] - centre)[:, None])

    def apply(self, history: History) -> History:
        standard = np.nan_to_num((history.covariates[self.used] - self.centre) / self.size)
        names = compress(history.covariate_names, self.used)
        return history.with_covariates(dict(zip(names, standard.clip(-LIMIT, LIMIT), strict=True)))

"""Put covariates on one scale, learnt once."""

from dataclasses import dataclass, replace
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
    def fit(cls, history: History, wanted: bool, months: Bools | slice = slice(None)) -> Self:
        """Learn from `months`. A covariate that has not started by then is left out."""
        covariates = history.covariates[:, months]
        used = np.isfinite(covariates).any(axis=1) & wanted
        centre = known_median(covariates[used])[:, None]
        return cls(used, centre, typical_size(covariates[used] - centre)[:, None])

    def apply(self, history: History) -> History:
        standard = np.nan_to_num((history.covariates[self.used] - self.centre) / self.size)
        return replace(history, covariates=np.clip(standard, -LIMIT, LIMIT))

"""One shrunk vector autoregression a cluster."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from konjunktur.arrays import Floats, Tables, ratio
from konjunktur.calendar import Calendar
from konjunktur.models.systems import SystemModel, lag_windows

CRITERIA = ("aic", "bic", "hqic", "fpe")
# The criteria need a covariance of full rank, so a larger system is judged by its components.
LARGEST_FULL_SYSTEM = 12
COMPONENTS = 3
FEWEST_MONTHS = 30
PENALTIES = np.logspace(-2, 3, 16)


@dataclass(frozen=True)
class Autoregression:
    lags: int
    own: Floats  # lag x variable
    # The dual form keeps periods x variables where the primal would need variables squared.
    regressors: Floats
    decay: Floats
    dual: Floats
    centre: Floats
    intercept: Floats
    tables: Tables

    def step(self, window: Floats) -> Floats:
        likeness = self.regressors @ ((window * self.decay).ravel() - self.centre)
        return self.intercept + (window * self.own).sum(axis=0) + likeness @ self.dual


class Var(SystemModel):
    """A VAR with a prior in the spirit of Litterman's (1986) Minnesota prior.

    It is centred on one autoregression that the cluster's series share, and is tighter at longer
    lags. `shrinkage: auto` takes the penalty with the least leave-one-out error, and 0 gives
    ordinary least squares.
    """

    family = "var"
    lags: Annotated[int, Field(ge=1)] | Literal["aic", "bic", "hqic", "fpe"] = 6
    max_lags: int = Field(12, ge=1)
    shrinkage: Annotated[float, Field(ge=0)] | Literal["auto"] = "auto"

    def min_months(self, horizon: int) -> int:
        return FEWEST_MONTHS

    def min_periods(self, horizon: int, calendar: Calendar) -> int:
        lags = self.lags if isinstance(self.lags, int) else 0
        return super().min_periods(horizon, calendar) + lags

    def fit_system(self, system: Floats, series_count: int, calendar: Calendar) -> Autoregression:
        tables = {}
        if isinstance(self.lags, int):
            lags = self.lags
        else:
            tables["lag_selection"] = criteria = lag_criteria(system, self.max_lags)
            lags = int(criteria["lags"][criteria[self.lags].idxmin()])
        windows, targets = lag_windows(system, lags)[:-1], system[lags:]
        own = own_lags(windows, targets, series_count)
        rest = targets - (windows * own).sum(axis=1)
        decay = ratio(1 / np.arange(1.0, lags + 1)[:, None], system.std(axis=0))
        regressors = (windows * decay).reshape(len(windows), -1)
        centre, intercept = regressors.mean(axis=0), rest.mean(axis=0)
        dual, penalty = self.solve(regressors - centre, rest - intercept, series_count)
        tables["systems"] = pd.DataFrame(
            {"series": [series_count], "lags": lags, "shrinkage": penalty}
        )
        return Autoregression(
            lags, own, regressors - centre, decay, dual, centre, intercept, tables
        )

    def solve(self, regressors: Floats, rest: Floats, series_count: int) -> tuple[Floats, float]:
        """Kernel ridge by one decomposition, which serves every penalty."""
        basis, singular, _ = np.linalg.svd(regressors, full_matrices=False)
        kept = singular > 1e-7 * singular[0]
        basis, strength = basis[:, kept], singular[kept] ** 2
        unit, projected = strength.sum() / len(regressors), basis.T @ rest

        def left_out_error(penalty: float) -> float:
            share = strength / (strength + penalty * unit)
            leverage = basis**2 @ share + 1 / len(basis)
            errors = rest[:, :series_count] - (basis * share) @ projected[:, :series_count]
            return float(np.abs(errors / (1 - leverage[:, None])).mean())

        penalty = min(PENALTIES, key=left_out_error) if self.shrinkage == "auto" else self.shrinkage
        return (basis / (strength + penalty * unit)) @ projected, float(penalty)


def own_lags(windows: Floats, targets: Floats, series_count: int) -> Floats:
    """The prior's centre: one autoregression for all series, and one for each covariate."""
    windows, targets = windows - windows.mean(axis=0), targets - targets.mean(axis=0)
    own = np.empty(windows.shape[1:])
    covariates = [slice(column, column + 1) for column in range(series_count, own.shape[1])]
    for columns in [slice(series_count), *covariates]:
        stacked = windows[:, :, columns].transpose(0, 2, 1).reshape(-1, len(own))
        own[:, columns] = np.linalg.lstsq(stacked, targets[:, columns].ravel())[0][:, None]
    return own


def lag_criteria(system: Floats, max_lags: int) -> pd.DataFrame:
    """Lütkepohl's (2005) four criteria for each lag order, on one sample, from statsmodels."""
    from statsmodels.tsa.api import VAR

    centred = system - system.mean(axis=0)
    rank = np.linalg.matrix_rank(centred, rtol=1e-6)
    if system.shape[1] > min(LARGEST_FULL_SYSTEM, rank):
        directions = np.linalg.svd(centred, full_matrices=False)[2]
        system = centred @ directions[: min(COMPONENTS, rank)].T
    if system.shape[1] == 1:
        # statsmodels refuses a VAR of one variable.
        return autoregression_criteria(system[:, 0], min(max_lags, len(system) // 4))
    max_lags = max(1, min(max_lags, len(system) // (2 * (system.shape[1] + 1))))
    criteria = pd.DataFrame(VAR(system).select_order(max_lags).ics)[list(CRITERIA)]
    return criteria.rename_axis("lags").reset_index().iloc[1:]


def autoregression_criteria(series: Floats, max_lags: int) -> pd.DataFrame:
    from statsmodels.tsa.ar_model import AutoReg

    fits = {
        lags: AutoReg(series, lags, hold_back=max_lags).fit() for lags in range(1, max_lags + 1)
    }
    rows = [(lags, *(getattr(fit, name) for name in CRITERIA)) for lags, fit in fits.items()]
    return pd.DataFrame(rows, columns=["lags", *CRITERIA])

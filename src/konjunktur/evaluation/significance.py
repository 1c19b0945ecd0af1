"""Tests on the loss averaged over series, which are not independent."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from konjunktur.arrays import Floats
from konjunktur.evaluation.confidence_set import confidence_set
from konjunktur.timeseries.correlation import autocovariances

BASELINES = ("naive", "seasonal_step")


def diebold_mariano(differences: Floats, overlap: int) -> tuple[Floats, Floats]:
    """Statistics and two-sided p-values for rows of loss differences, one column an origin.

    Forecasts `overlap` origins apart no longer share a period. The variance and its small-sample
    correction are those of Harvey, Leybourne and Newbold (1997). Their variance can come out
    near zero by chance, so the one with Bartlett's weights is its floor.
    """
    count = differences.shape[1]
    if count < 2 * overlap + 2:
        return np.full(len(differences), np.nan), np.full(len(differences), np.nan)
    covariances = autocovariances(differences, overlap - 1)
    flat = np.r_[1, np.full(overlap - 1, 2.0)]
    bartlett = flat * (1 - np.arange(overlap) / overlap)
    variance = np.maximum(covariances @ flat, covariances @ bartlett)
    correction = (count + 1 - 2 * overlap + overlap * (overlap - 1) / count) / count
    spread = np.sqrt(np.where(variance > 1e-24, variance, np.nan) / count / correction)
    statistics = differences.mean(axis=1) / spread
    return statistics, 2 * stdtr(count - 1, -np.abs(statistics))


def significance(losses: pd.DataFrame, spacing: int) -> pd.DataFrame:
    """Test each model against the better baseline and against all others, by level and horizon.

    `losses` has model, level, horizon, origin and mae. Horizon 0 stands for their mean.
    Origins are `spacing` periods apart.
    """
    longest = int(losses["horizon"].max())
    overall = losses.groupby(["model", "level", "origin"], as_index=False)["mae"].mean()
    tables = []
    for (level, horizon), rows in pd.concat([losses, overall.assign(horizon=0)]).groupby(
        ["level", "horizon"]
    ):
        wide = rows.pivot(index="model", columns="origin", values="mae").sort_index(axis=1)
        means = wide.mean(axis=1)
        baselines = means[means.index.str.startswith(BASELINES)]
        overlap = -(-(horizon or longest) // spacing)
        rival = baselines.idxmin() if len(baselines) else ""
        differences = wide - (wide.loc[rival] if rival else np.nan)
        statistics, p_values = diebold_mariano(differences.to_numpy(), overlap)
        tables.append(
            pd.DataFrame({"model": wide.index, "level": level, "horizon": horizon}).assign(
                baseline=rival,
                dm_baseline=statistics,
                p_baseline=p_values,
                best=means.idxmin(),
                p_best=confidence_set(wide.dropna(axis=1).to_numpy(), overlap),
            )
        )
    return pd.concat(tables, ignore_index=True)

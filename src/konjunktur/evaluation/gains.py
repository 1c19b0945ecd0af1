"""What each covariate gained in the backtest: one model's error with it, and without it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from konjunktur.arrays import Tables, known_mean, ratio
from konjunktur.evaluation.metrics import mase_scale
from konjunktur.forecasts import ByModel
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.backtest.training import train
from konjunktur.panel import Panel
from konjunktur.study.methods import Training
from konjunktur.study.running import Compute

COLUMNS = ["covariate", "model", "mae_with", "mae_without", "gain"]


def covariate_gains(
    panel: Panel,
    schedule: Schedule,
    training: Training,
    compute: Compute,
    predictions: ByModel,
    *clusters: Tables,
) -> pd.DataFrame:
    """The gain is the share by which the series' errors fall, each in its own scale."""
    series, scored = panel.hierarchy.series, schedule.scored
    outcomes = panel.outcomes(scored, schedule.horizon)[: len(series)]
    scales = np.nan_to_num(mase_scale(panel, int(scored[0]))[: len(series), None, None], nan=1.0)

    def errors(given: ByModel) -> tuple[float, float]:
        sizes = np.abs(given[training.name].select(series).at(scored).values - outcomes)
        plain, scaled = (
            float(known_mean(x, (0, 1, 2))) for x in (sizes, ratio(sizes, scales, np.nan))
        )
        return plain, scaled

    # The first origin settles the pools and the tuning.
    fewer = replace(schedule, origins=np.union1d(schedule.origins[:1], scored))
    (mae, scaled), rows = errors(predictions), []
    for name in panel.covariates["name"].unique():
        others = replace(panel, covariates=panel.covariates[panel.covariates["name"] != name])
        trial = training._replace(label=f"{training.label} without {name}")
        mae_without, scaled_without = errors(train(others, fewer, trial, compute, *clusters)[0])
        gain = 1 - scaled / scaled_without if scaled_without else 0.0
        rows.append((name, training.name, mae, mae_without, gain))
    return pd.DataFrame(rows, columns=COLUMNS)

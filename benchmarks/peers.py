"""Backtest one peer on one panel. Runs in the peers' own environment.

    python peers.py PEER PANEL.parquet ORIGINS HORIZON OUT.parquet

The panel is long (`unique_id, ds, y`), complete, and ends with the last origin's last outcome.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

QUANTILES = {"forecast": 0.5, "lo_80": 0.1, "hi_80": 0.9, "lo_95": 0.025, "hi_95": 0.975}
CHRONOS = "amazon/chronos-2"


def statsforecast_model(name: str) -> Any:
    from statsforecast import models

    if name == "sarima":
        return models.ARIMA((1, 1, 1), season_length=12, seasonal_order=(1, 0, 1), alias="peer")
    return {"auto_arima": models.AutoARIMA, "auto_ets": models.AutoETS}[name](
        season_length=12, alias="peer"
    )


def statsforecast(
    name: str, refit: int | bool, panel: pd.DataFrame, origins: int, horizon: int
) -> pd.DataFrame:
    from statsforecast import StatsForecast
    from statsforecast.models import Naive

    engine = StatsForecast([statsforecast_model(name)], "MS", n_jobs=-1, fallback_model=Naive())
    result = engine.cross_validation(horizon, panel, n_windows=origins, refit=refit)
    return result.rename(columns={"peer": "forecast"})


def lightgbm(panel: pd.DataFrame, origins: int, horizon: int) -> pd.DataFrame:
    from lightgbm import LGBMRegressor
    from mlforecast import MLForecast
    from mlforecast.lag_transforms import RollingMean, SeasonalRollingMean
    from mlforecast.target_transforms import Differences, GlobalSklearnTransformer
    from sklearn.preprocessing import FunctionTransformer

    engine = MLForecast(
        {"forecast": LGBMRegressor(objective="l1", n_estimators=300, verbosity=-1)},
        freq="MS",
        lags=[*range(1, 14), 24],
        lag_transforms={
            1: [RollingMean(3), RollingMean(12)],
            12: [SeasonalRollingMean(12, 4, min_samples=1)],
        },
        date_features=["month"],
        target_transforms=[
            GlobalSklearnTransformer(FunctionTransformer(np.log, np.exp)),
            Differences([1]),
        ],
    )
    return engine.cross_validation(panel, n_windows=origins, h=horizon, step_size=1, refit=3)


def each_origin(
    panel: pd.DataFrame, origins: int, horizon: int, forecast: Callable
) -> pd.DataFrame:
    """Call `forecast(series x month)`, which gives named arrays of series x horizon."""
    wide = panel.pivot(index="unique_id", columns="ds", values="y")
    tables = []
    for known in range(wide.shape[1] - horizon - origins + 1, wide.shape[1] - horizon + 1):
        cells = pd.MultiIndex.from_product([wide.index, wide.columns[known : known + horizon]])
        arrays = forecast(wide.to_numpy()[:, :known])
        table = pd.DataFrame({name: array.ravel() for name, array in arrays.items()}, cells)
        tables.append(table.assign(cutoff=wide.columns[known - 1]).reset_index())
    return pd.concat(tables)


def chronos(panel: pd.DataFrame, origins: int, horizon: int) -> pd.DataFrame:
    from chronos import BaseChronosPipeline

    pipeline = BaseChronosPipeline.from_pretrained(CHRONOS, device_map="cpu")

    def forecast(history: np.ndarray) -> dict[str, np.ndarray]:
        # Its authors advise batches of about 100 series for cross-learning.
        quantiles, _ = pipeline.predict_quantiles(
            history[:, None, :], horizon, [*QUANTILES.values()], cross_learning=True, batch_size=100
        )
        stacked = np.concatenate([series.numpy() for series in quantiles])
        return dict(zip(QUANTILES, stacked.transpose(2, 0, 1), strict=True))

    return each_origin(panel, origins, horizon, forecast)


def autogluon(panel: pd.DataFrame, origins: int, horizon: int) -> pd.DataFrame:
    """An ensemble of seven models, fitted once, at the first origin."""
    from autogluon.timeseries import TimeSeriesDataFrame, TimeSeriesPredictor

    data = TimeSeriesDataFrame.from_data_frame(panel, "unique_id", "ds")
    local = ["SeasonalNaive", "ETS", "Theta", "RecursiveTabular", "DirectTabular"]
    models = {name: {} for name in [*local, "TemporalFusionTransformer"]}
    predictor = TimeSeriesPredictor(
        "y", prediction_length=horizon, eval_metric="MAE", quantile_levels=[*QUANTILES.values()]
    )
    predictor.fit(
        data.slice_by_timestep(None, 1 - horizon - origins),
        hyperparameters=models | {"Chronos2": {"model_path": CHRONOS}},
        time_limit=600,
    )

    def forecast(history: np.ndarray) -> dict[str, np.ndarray]:
        found = predictor.predict(data.slice_by_timestep(None, history.shape[1])).sort_index()
        return {name: found[str(level)].to_numpy() for name, level in QUANTILES.items()}

    return each_origin(panel, origins, horizon, forecast)


def sarimax(series: np.ndarray) -> Any:
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    return SARIMAX(series, order=(1, 1, 1), seasonal_order=(1, 0, 1, 12))


def statsmodels(panel: pd.DataFrame, origins: int, horizon: int) -> pd.DataFrame:
    parameters: list[np.ndarray] = []

    def forecast(history: np.ndarray) -> dict[str, np.ndarray]:
        if not parameters:
            parameters.extend(sarimax(y).fit(disp=False, return_params=True) for y in history)
        pairs = zip(history, parameters, strict=True)
        paths = [sarimax(y).filter(p, cov_type="none").forecast(horizon) for y, p in pairs]
        return {"forecast": np.array(paths)}

    return each_origin(panel, origins, horizon, forecast)


def fit_times(panel: pd.DataFrame, *_: int) -> pd.DataFrame:
    """Seconds for one fit on one core, after a first fit that is not counted."""
    series = panel.pivot(index="unique_id", columns="ds", values="y").to_numpy()
    fits = {
        "statsforecast SARIMA": statsforecast_model("sarima").fit,
        "statsforecast AutoARIMA": statsforecast_model("auto_arima").fit,
        "statsmodels SARIMA": lambda y: sarimax(y).fit(disp=False, return_params=True),
    }
    seconds = {}
    for name, fit in fits.items():
        fit(series[0])
        start = time.perf_counter()
        for y in series:
            fit(y)
        seconds[name] = [(time.perf_counter() - start) / len(series)]
    return pd.DataFrame(seconds)


PEERS = {
    "statsforecast_sarima": partial(statsforecast, "sarima", 6),
    "statsforecast_auto_ets": partial(statsforecast, "auto_ets", 12),
    "statsforecast_auto_arima": partial(statsforecast, "auto_arima", False),
    "mlforecast_lightgbm": lightgbm,
    "statsmodels_sarima": statsmodels,
    "chronos_2": chronos,
    "autogluon": autogluon,
    "fit_times": fit_times,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peer, source, origins, horizon, out = sys.argv[1:]
    PEERS[peer](pd.read_parquet(source), int(origins), int(horizon)).to_parquet(Path(out))

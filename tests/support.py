"""Simulated panels, and studies run on them."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import forked
import numpy as np
import pandas as pd
import pytest
import yaml

from konjunktur.covariates import covariate_table
from konjunktur.history import History
from konjunktur.methods.backtest.fitting import Fit
from konjunktur.models import family_of
from konjunktur.panel import Panel, Structure
from konjunktur.project.running import run_studies
from konjunktur.study import parse_study

ROOT = Path(__file__).parents[1]
MIRROR = Path(os.environ.get("KONJUNKTUR_DATA_MIRROR", ROOT.parent / "shared" / "data")).absolute()
needs_real_data = pytest.mark.skipif(not MIRROR.is_dir(), reason=f"no public data in {MIRROR}")
BOUNDS = ["lo_95", "lo_80", "forecast", "hi_80", "hi_95"]
KONJUNKTUR = [sys.executable, "-m", "konjunktur"]


def simulated(count=8, months=84, seed=0, noise=0.05):
    """Rates with a season, a common cycle and their own noise, as series x month."""
    random = np.random.default_rng(seed)
    season = np.sin(2 * np.pi * np.arange(months) / 12 + random.normal(0, 0.3, (count, 1)))
    common = np.convolve(random.normal(0, 0.015, months), 0.7 ** np.arange(12))[:months].cumsum()
    own = random.normal(0, noise, (count, months)).cumsum(axis=1)
    level, swing = random.uniform(6, 12, (count, 1)), random.uniform(0.3, 0.9, (count, 1))
    return np.round(level + swing * season + common + own, 3)


def wide(values, first="2012-01", freq="M"):
    months = pd.period_range(first, periods=values.shape[1], freq=freq).astype(str)
    ids = pd.Index([f"{row + 1:03d}" for row in range(len(values))], name="id")
    return pd.DataFrame(values, ids, months)


def quarterly(values):
    """The quarters' averages of series x month."""
    return values.reshape(len(values), -1, 3).mean(axis=2)


def panel_of(values, series=None, **structure):
    """A panel of series x period that starts at period 0. `series` gives it a hierarchy."""
    if series is None:
        series = series_table(wide(values).index).drop(columns="region")
    else:
        structure = {"levels": ("series", "region"), "total": "Total"} | structure
    return Panel(values, values.shape[1] - 1, series, covariate_table([]), Structure(**structure))


def series_table(ids):
    count = len(ids)
    return pd.DataFrame(
        {
            "id": list(ids),
            "name": [f"Place {key}" for key in ids],
            "weight": 10.0 + 7 * np.arange(count) ** 2,
            "region": [f"R{row * 3 // count}" for row in range(count)],
        }
    )


def fitted(name, values, horizon=3, **settings):
    history = values if isinstance(values, History) else History.of(values)
    return Fit.of(family_of(name)(**settings), history, horizon)


def forecast(name, values, horizon=3, **settings):
    history = values if isinstance(values, History) else History.of(values)
    return fitted(name, history, horizon, **settings).forecast(history, horizon)


@dataclass
class Output:
    folder: Path

    @cached_property
    def forecasts(self):
        return pd.read_csv(self.folder / "forecasts.csv", dtype={"id": str}, keep_default_na=False)

    @cached_property
    def backtest(self):
        return pd.read_parquet(self.folder / "backtest.parquet")

    @cached_property
    def leaderboard(self):
        return pd.read_csv(self.folder / "leaderboard.csv")

    @cached_property
    def manifest(self):
        return json.loads((self.folder / "manifest.json").read_bytes())

    def dataset(self, name):
        """The newest version of a table in the catalog."""
        versions = self.folder.parents[1] / "07_model_output" / "trial" / f"{name}.parquet"
        return pd.read_parquet(max(versions.glob("2*/*.parquet")))


def study_settings(folder, values, series=None, data=(), **settings):
    """Write the data into `folder`, and give a quick study of it."""
    folder.mkdir(parents=True, exist_ok=True)
    values.to_csv(folder / "values.csv")
    data = {"file": "values.csv", **dict(data)}
    if series is not None:
        series.to_csv(folder / "series.csv", index=False)
        data["series"] = "series.csv"
    models = {"naive": {}, "seasonal_step": {}, "sarima": {}, "pooled": {}}
    defaults = {"models": models, "backtest": {"origins": 6}, "compute": {"workers": 1}}
    if values.shape[1] >= 48:
        defaults["backtest"]["start"] = values.columns[-16]
    return {"data": data, **defaults, **settings}


def run_settings(folder, settings):
    with chdir(folder):
        run_studies({"trial": parse_study("trial", settings)}, env=None)
    return Output(folder / "data" / "08_reporting" / "trial")


def run_study(folder, values, series=None, **settings):
    return run_settings(folder, study_settings(folder, values, series, **settings))


def write_study(folder, values, series=None, name="study.yml", **settings):
    text = yaml.safe_dump({"trial": study_settings(folder, values, series, **settings)})
    (folder / name).write_text(text)


def command(folder, *arguments, program=KONJUNKTUR, **environment):
    if (
        forked.AVAILABLE
        and program[1:] in (["-m", "konjunktur"], ["-m", "kedro"])
        and not environment
    ):
        return forked.run_module(folder, program[2], *map(str, arguments))
    return subprocess.run(
        [*program, *map(str, arguments)],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def kedro(folder, *arguments):
    return command(folder, *arguments, program=[sys.executable, "-m", "kedro"])

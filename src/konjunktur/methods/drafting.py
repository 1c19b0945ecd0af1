"""Draft a study for a user's file: the models, transforms and backtest that suit it."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from konjunktur.errors import UserError
from konjunktur.methods.backtest.schedule import USUAL_ORIGINS, Schedule
from konjunktur.months import YEAR, month_text
from konjunktur.runtime.cache import digest
from konjunktur.sources.raw import Raw, panel_inputs
from konjunktur.sources.target import read_target
from konjunktur.study import parse_study
from konjunktur.study.methods import Backtest

# Below this many series, clusters say little and a net has too little to learn from.
FEWEST_TO_CLUSTER, FEWEST_FOR_NETS = 8, 30


def study_name(file: Path) -> str:
    letters = unicodedata.normalize("NFKD", file.stem).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "_", letters.lower()).strip("_")[:60]
    # Lost letters must not give two files one name.
    if sum(map(str.isalnum, file.stem)) > sum(map(str.isalnum, name)):
        name = f"{name}_{digest(file.stem)[:6]}".lstrip("_")
    # The prefix keeps a file called de_kreise.csv out of that study's results.
    return f"my_{name or 'file'}"


def suitable_models(count: int, months: int, positive: bool, horizon: int) -> dict[str, Any]:
    """The ensemble weighs the transforms by their past errors, since none wins everywhere."""
    models: dict[str, Any] = {"naive": {}}
    if months > YEAR + horizon:
        models["seasonal_step"] = {}
    if months < 2 * YEAR + horizon:
        return models
    models |= {"pooled": {}, "pooled_level": {"transform": "level"}, "sarima": {}}
    if positive:
        models |= {"pooled_log": {"transform": "log"}, "sarima_log": {"transform": "log"}}
    if months >= 5 * YEAR:
        models["var"] = {"clustering": "comovement"} if count >= FEWEST_TO_CLUSTER else {}
        models["mlp" if count >= FEWEST_FOR_NETS else "auto_arima"] = {}
    return models


def draft_study(
    name: str, data: dict[str, Any], horizon: int, origins: int | None, models: list[str] | None
) -> dict[str, Any]:
    """The settings as a study file holds them. Reading the file refuses it if it is unfit."""
    data = {key: value for key, value in data.items() if value not in (None, {})}
    given: dict[str, Any] = {model: {} for model in models or []}
    study = parse_study(name, {"data": data, "models": given or {"naive": {}}})
    raw = Raw.gather(*panel_inputs(study), fred=None)
    target = read_target(raw, study.data)
    count, months = target.values.shape
    if months < horizon + 2:
        raise UserError(
            f"{data['file']}: {months} months are too few to forecast {horizon} and to check it. "
            f"At least {horizon + 2} are needed."
        )
    positive = bool(np.mean(target.values.min(axis=1) > 0) >= 0.5)
    models_used = given or suitable_models(count, months, positive, horizon)

    panel = target.panel(covariates=pd.DataFrame())
    # Scoring starts once the models have three years to learn from, if the file is that long.
    origins = origins or int(
        np.clip(months - horizon - 3 * YEAR, min(6, months // 3), USUAL_ORIGINS)
    )
    schedule = Schedule.of(panel, Backtest(origins=max(origins, 1)), horizon)
    if len(schedule.scored) < origins:
        raise UserError(f"{data['file']}: it has only {len(schedule.scored)} origins to score.")
    settings = {
        "horizon": horizon,
        "data": data,
        "backtest": {"start": month_text(schedule.origins[0]), "origins": len(schedule.scored)},
        "models": models_used,
    }
    if any(model.get("clustering") for model in models_used.values()):
        settings["clusterings"] = {"comovement": {"method": "comovement"}}
    return settings

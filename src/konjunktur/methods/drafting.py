"""Draft a study for a user's data: the models, transforms and backtest that suit it."""

from typing import Any

import numpy as np

from konjunktur.calendar import YEAR
from konjunktur.errors import UserError
from konjunktur.methods.backtest.schedule import USUAL_ORIGINS, plan_backtest
from konjunktur.panel import Panel
from konjunktur.sources.files import Files
from konjunktur.sources.raw import Raw
from konjunktur.sources.target import read_target
from konjunktur.study import parse_study
from konjunktur.study.methods import Backtest

# Below this many series, clusters say little and a net has too little to learn from.
FEWEST_TO_CLUSTER, FEWEST_FOR_NETS = 8, 30
# Scoring starts once the models have this long to learn from, unless too few origins are left.
LEARNING_MONTHS, FEWEST_ORIGINS = 3 * YEAR, 6
# In so large a panel, a VAR or a SARIMA gains next to nothing from more refits or a closer optimum.
MANY_SERIES, LONG_MONTHS = 100, 8 * YEAR
YEARLY, LOOSELY = {"refit_every": 12}, {"tolerance": 0.03}


def suitable_models(panel: Panel, horizon: int) -> dict[str, Any]:
    """The ensemble weighs the transforms by their past errors, since none wins everywhere."""
    (count, length), year = panel.values.shape, panel.calendar.year
    models: dict[str, Any] = {"naive": {}}
    if length > year + horizon:
        models["seasonal_step"] = {}
    if length < 2 * year + horizon:
        return models
    is_large = count >= MANY_SERIES and length >= panel.calendar.periods(LONG_MONTHS)
    var, sarima = (YEARLY, YEARLY | LOOSELY) if is_large else ({}, {})
    level, log = {"transform": "level"}, {"transform": "log"}
    models |= {"pooled": {}, "pooled_level": level, "sarima": {**sarima}}
    if np.mean(np.nanmin(panel.believed, axis=1) > 0) >= 0.5:
        models |= {"pooled_log": log, "sarima_log": log | sarima}
    if length >= 5 * year:
        models["cycle"] = {}
        models["var"] = var | ({"clustering": "comovement"} if count >= FEWEST_TO_CLUSTER else {})
        models["mlp" if count >= FEWEST_FOR_NETS else "auto_arima"] = {}
    return models


def suitable_backtest(panel: Panel, source: str, horizon: int, origins: int | None) -> dict:
    """With a fixed start, so that a new period changes no earlier figure."""
    calendar, length = panel.calendar, len(panel.periods)
    if length < horizon + 2:
        raise UserError(
            f"{source}: {length} {calendar.unit}s are too few to forecast {horizon} and to check "
            f"it. At least {horizon + 2} are needed."
        )
    spare = length - horizon - calendar.periods(LEARNING_MONTHS)
    usual = int(np.clip(spare, min(FEWEST_ORIGINS, length // 3), USUAL_ORIGINS))
    schedule = plan_backtest(panel, Backtest(origins=origins or usual), horizon)
    if origins and len(schedule.scored) < origins:
        raise UserError(f"{source}: it has only {len(schedule.scored)} origins to score.")
    return {"start": calendar.text(schedule.origins[0]), "origins": len(schedule.scored)}


def draft_study(name: str, given: dict[str, Any], files: Files) -> dict[str, Any]:
    """The settings as a study file holds them: those given, and those that suit the data."""
    # What names a model can be checked only once the models are chosen.
    early = {key: value for key, value in given.items() if key not in ("reconcile", "ensemble")}
    study = parse_study(name, early | {"models": given.get("models") or {"naive": {}}})
    panel = read_target(Raw.of_panel(study, files), study.data).panel
    settings: dict[str, Any] = {"horizon": study.horizon} | given
    if study.backtest.model_fields_set <= {"origins"}:
        source, origins = str(study.data.file), study.backtest.origins
        settings["backtest"] = suitable_backtest(panel, source, study.horizon, origins)
    if not given.get("models"):
        settings["models"] = suitable_models(panel, study.horizon)
        if settings["models"].get("var", {}).get("clustering"):
            clusterings = {"comovement": {"method": "comovement"}}
            settings["clusterings"] = clusterings | given.get("clusterings", {})
    return settings

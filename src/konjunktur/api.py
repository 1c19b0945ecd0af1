"""`konjunktur.forecast`: the stages that Kedro runs, called one after the other in memory."""

from collections.abc import Mapping, Sequence
from contextvars import copy_context
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from konjunktur.errors import UserError, suggestion
from konjunktur.evaluation.calibration import calibrate
from konjunktur.evaluation.cells import collect_backtest
from konjunktur.evaluation.gains import covariate_gains
from konjunktur.evaluation.outside import compare_outside
from konjunktur.evaluation.scoring import score
from konjunktur.evaluation.spf import compare_spf
from konjunktur.forecasts import ByModel
from konjunktur.methods.backtest.schedule import plan_backtest
from konjunktur.methods.backtest.training import forecast_parents, train
from konjunktur.methods.clustering import cluster_series
from konjunktur.methods.distribution.intervals import add_intervals
from konjunktur.methods.drafting import draft_study
from konjunktur.methods.ensemble.combine import combine_members
from konjunktur.methods.ensemble.parents import meet_parents
from konjunktur.methods.judgement.assumptions import settle_assumptions
from konjunktur.methods.judgement.scenarios import live_forecasts
from konjunktur.methods.reconciliation import reconcile
from konjunktur.models.base import Model
from konjunktur.result import Result
from konjunktur.runtime.locations import user_folder
from konjunktur.runtime.terminal import silenced
from konjunktur.sources.files import Files
from konjunktur.sources.frames import with_frames_as_files
from konjunktur.sources.ingestion import ingest, read_map, read_outside_forecasts, read_survey
from konjunktur.sources.raw import Raw
from konjunktur.study import Study, parse_study
from konjunktur.study.inputs import Data

NAME = "forecast"
# Keywords that stand for a setting inside one of a study's sections.
SECTIONS = dict.fromkeys(
    Data.model_fields.keys() - {"file", "fred", "url", "bundesagentur"}, "data"
) | {
    "origins": "backtest",
    "title": "report",
    "unit": "report",
}
Table: TypeAlias = pd.DataFrame | str | PathLike[str]
Models = Sequence[str | Model] | Mapping[str, Model | Mapping[str, Any] | None]


def forecast(
    frame: Table | pd.Series,
    horizon: int = 3,
    *,
    series: Table | None = None,
    origins: int | None = None,
    models: Models | None = None,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Forecast monthly or quarterly series, with intervals and a backtest.

    It gives the numbers of `konjunktur forecast`, and writes nothing in the working folder. Fits
    are cached in the user's cache folder, unless `compute={"cache": None}`.

    Args:
        frame: The data: long (`id, date, value` or `unique_id, ds, y`), wide with the dates as its
            index, a Series, or the path of a file.
        horizon: How many months or quarters ahead, from 1 to 60.
        series: The hierarchy: a table of `id` and, optionally, `name`, `weight`, parents and
            features. With it the parents and the total are forecast too, and add up.
        origins: How many past origins to score. By default up to 24.
        models: Names or `Model` objects, as a list or by name with their settings. By default,
            those that suit the data.
        progress: Whether to print what was read, and a bar for each model.
        **settings: Any section of a study, such as `covariates`, `judgement`, `scenarios` or
            `compute`; any setting of its `data`, such as `aggregate`, `parents` or `upper_limit`;
            and the report's `title` and `unit`. A DataFrame stands wherever a study names a file.

    Returns:
        The forecasts, the backtest and the leaderboard, with `plot` and `save`.

    Raises:
        UserError: The data or a setting is unfit. The message says what settles it.

    Examples:
        >>> import konjunktur, pandas as pd
        >>> quarters = pd.period_range("2020Q1", "2026Q4", freq="Q")
        >>> sales = pd.Series([10, 12, 15, 11] * 7, quarters, name="sales")
        >>> result = konjunktur.forecast(sales, horizon=2, models=["seasonal_step"], progress=False)
        >>> result.forecasts[["id", "quarter", "forecast"]]
              id  quarter  forecast
        0  sales  2027-Q1      10.0
        1  sales  2027-Q2      12.0
    """
    keywords = {"horizon": horizon, "series": series, "origins": origins, **settings}
    given = as_sections(keywords) | {"models": named_models(models)}
    given["data"] = given.get("data", {}) | {"file": frame}
    given["report"] = {"title": "Forecast"} | given.get("report", {})
    given["compute"] = {"cache": str(user_folder() / "fits")} | given.get("compute", {})
    files = Files(downloads=user_folder() / "downloads")
    study = parse_study(NAME, draft_study(NAME, with_frames_as_files(given, files), files))
    with silenced(not progress):
        # In a context of its own, so that no call inherits another's count of time.
        return Result(NAME, study, copy_context().run(run_stages, study, files))


def as_sections(keywords: dict[str, Any]) -> dict[str, Any]:
    """Keywords as a study's settings. One that is None keeps its default."""
    known = [*Study.model_fields, *SECTIONS]
    for key in keywords.keys() - set(known):
        raise UserError(f"Unknown setting '{key}'. {suggestion(key, known)}")
    given = {key: value for key, value in keywords.items() if value is not None}
    for key in [key for key in given if key in SECTIONS]:
        given[SECTIONS[key]] = given.get(SECTIONS[key], {}) | {key: given.pop(key)}
    return given


def named_models(models: Models | None) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return dict(models)
    listed = [models] if isinstance(models, str | Model) else models or []
    named: dict[str, Any] = {}
    for model in listed:
        if not isinstance(model, str | Model):
            raise UserError(f"models: {model!r} is neither a name nor an instance of a Model.")
        is_name = isinstance(model, str)
        name = (
            str(model) if is_name else vars(type(model)).get("family", type(model).__name__.lower())
        )
        if name in named:
            raise UserError(f"models: two are called '{name}'. Name them in a dictionary.")
        named[name] = {} if is_name else model
    return named


def run_stages(study: Study, files: Files) -> dict[str, Any]:
    """What the report needs, under the catalog's names. The EDA waits until it is saved."""
    study.check_models()
    raw, references = Raw.of_panel(study, files), Raw.of_references(study, files)
    panel, notes = ingest(raw, study.data, study.covariates)
    schedule = plan_backtest(panel, study.backtest, study.horizon)
    made: dict[str, Any] = {"raw": raw, "raw_references": references}
    made |= {"panel": panel, "ingestion": notes, "schedule": schedule}
    made["raw_judgement"] = paths = Raw.of_judgement(study, files)
    made["assumptions"] = settle_assumptions(paths, panel, study.horizon, study.assumptions)
    if study.map:
        made["shapes"] = read_map(references, panel, study.map, study.data)
    if study.outside:
        made["outside"] = read_outside_forecasts(references, panel, study.outside)
    for name, clustering in study.clusterings.items():
        made[f"clusters_{name}"] = cluster_series(panel, schedule, clustering, study.compute)

    models: ByModel = {}
    reconciled: ByModel = {}
    parents: ByModel = {}
    for training in study.trainings():
        clusters = [made[f"clusters_{name}"] for name in training.clusterings]
        base, made[f"fits_{training.name}"] = train(
            panel, schedule, training, study.compute, *clusters
        )
        models |= base
        if training.name in study.parent_models:
            parents |= forecast_parents(panel, schedule, training, study.compute)
        reconciled |= reconcile(panel, training, base, *clusters)
    models |= reconciled
    if judge := study.covariates_judge:
        clusters = [made[f"clusters_{name}"] for name in judge.clusterings]
        made["covariate_gains"] = covariate_gains(
            panel, schedule, judge, study.compute, models, *clusters
        )
    study.compute.open_cache().trim()

    averages, made["weights"] = combine_members(
        panel, schedule, study.members, study.ensemble, models
    )
    ensembles = meet_parents(panel, averages, parents)
    made["intervals"], chances, years, made["distribution"] = add_intervals(
        panel, schedule, ensembles
    )
    live = live_forecasts(panel, made["distribution"], made["assumptions"])
    made["forecasts"], made["periods"], made["scenarios"], made["judgement"] = live
    made["calibration"] = calibrate(panel, schedule, chances, years)
    made["backtest"] = backtest = collect_backtest(panel, schedule, ensembles, models, chances)
    scores = score(panel, schedule, made["calibration"], study.entries, ensembles, models, chances)
    made["leaderboard"], made["significance"], made["errors"] = scores
    if study.spf:
        survey = read_survey(references, study.spf)
        made["spf_comparison"] = compare_spf(
            panel, survey, study.spf, study.models, ensembles, models
        )
    if study.outside:
        made["outside_comparison"] = compare_outside(backtest, made["outside"])
    return made

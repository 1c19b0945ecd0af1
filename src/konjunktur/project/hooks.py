"""What happens around a run: before its first node, on an error, and at its end."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from konjunktur.errors import UserError
from konjunktur.methods.backtest.rolling import cache_of
from konjunktur.project.boundaries import FredDataset
from konjunktur.project.context import StudyContext
from konjunktur.project.lineage import pin_inputs, stored_datasets
from konjunktur.report.plain_files import published_names
from konjunktur.report.publishing import refuse_foreign_files
from konjunktur.report.summary import print_summary
from konjunktur.sources.raw import panel_inputs, reference_inputs


def studies_in(pipeline: Pipeline) -> list[str]:
    return sorted({node.namespace for node in pipeline.nodes if node.namespace})


class Inputs:
    """Tell the datasets at each study's ends what its settings say."""

    @hook_impl
    def after_context_created(self, context: StudyContext) -> None:
        self.context = context

    @hook_impl
    def after_catalog_created(self, catalog: Any, conf_creds: dict[str, Any]) -> None:
        for name, study in self.context.studies.items():
            for dataset, inputs in (("raw", panel_inputs), ("raw_references", reference_inputs)):
                raw = catalog[f"{name}.{dataset}"]
                raw.inputs = partial(inputs, study)
                if isinstance(raw, FredDataset):
                    raw.api_key = partial(self.fred_key, conf_creds)
            if study.report.out:
                catalog[f"{name}.published"].folder = Path(study.report.out).expanduser()

    def fred_key(self, credentials: dict[str, Any]) -> str:
        """With `--env live` Kedro does not read conf/local, which is where credentials belong."""
        if "fred" not in credentials:
            source = self.context.config_loader.conf_source
            try:
                credentials = OmegaConfigLoader(source, "local", base_env="base")["credentials"]
            except MissingConfigException:
                credentials = {}
        key = credentials.get("fred", {}).get("api_key") or os.environ.get("FRED_API_KEY", "")
        return str(key).strip()


class Guard:
    """Refuse before any node runs what would otherwise fail, or mislead, later."""

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any
    ) -> None:
        for name in studies_in(pipeline):
            study, whole = StudyContext.current_studies()[name], pipelines[name]
            for model in study.models.values():
                model.check()
            pin_inputs(name, whole, pipeline, catalog)
            if f"{name}.published" in pipeline.all_outputs():
                published = catalog[f"{name}.published"]
                refuse_foreign_files(published.folder, published_names(study))
                published.provenance = partial(provenance, run_params["run_id"], whole, catalog)

    @hook_impl
    def on_pipeline_error(self, error: Exception) -> None:
        """Kedro wraps a dataset's error. A full disk or a refused folder needs no traceback."""
        cause: BaseException | None = error
        while cause and not isinstance(cause, UserError | OSError):
            cause = cause.__cause__
        if isinstance(cause, OSError):
            raise UserError(f"{cause}. The files published before are as they were.") from None
        if cause and cause is not error:
            raise cause from None


def provenance(version: str, whole: Pipeline, catalog: DataCatalog) -> dict[str, Any]:
    datasets = stored_datasets(whole, catalog).items()
    return {
        "version": version,
        "dataset_versions": {name: each.pinned for name, each in datasets if each.pinned},
    }


class Closing:
    """Trim the cache, and print what was found."""

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        for name in studies_in(pipeline):
            cache_of(StudyContext.current_studies()[name].compute).trim()
            if f"{name}.published" in pipeline.all_outputs():
                parts = ("manifest", "forecasts", "leaderboard", "published")
                print_summary(*(catalog.load(f"{name}.{part}") for part in parts))

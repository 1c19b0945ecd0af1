"""What happens around a run: before its first node, on an error, and at its end."""

from multiprocessing import parent_process
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline

from konjunktur.pipelines.wiring import studies_in
from konjunktur.project.failures import raise_plain_cause
from konjunktur.project.lineage import refuse_stale_inputs
from konjunktur.project.versions import dataset_folders
from konjunktur.report.plain_files import published_names
from konjunktur.report.summary import print_summary
from konjunktur.runtime.claims import PARTIAL, sweep
from konjunktur.runtime.processes import end_with
from konjunktur.runtime.publishing import check_folder


class Guard:
    """Refuse before any node runs what would otherwise fail, or mislead, later."""

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: Any) -> None:
        for name in studies_in(pipeline):
            study = catalog.load(f"params:{name}")
            study.check_models()
            refuse_stale_inputs(name, pipelines[name], pipeline, catalog)
            if f"{name}.published" in pipeline.all_outputs():
                check_folder(catalog.load(f"{name}.published"), published_names(study))

    @hook_impl
    def before_node_run(self) -> None:
        """ParallelRunner's processes must not outlive a killed run either."""
        if (parent := parent_process()) and parent.pid:
            end_with(parent.pid)

    @hook_impl
    def on_pipeline_error(self, error: Exception) -> None:
        raise_plain_cause(error)


class Closing:
    """Tidy up, also after killed runs, and print what was found."""

    @hook_impl
    def after_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any
    ) -> None:
        for folder in dataset_folders(Path(run_params["project_path"], "data")):
            sweep(folder, PARTIAL)
        for name in studies_in(pipeline):
            catalog.load(f"params:{name}.compute").open_cache().trim()
            if f"{name}.published" in pipeline.all_outputs():
                parts = ("manifest", "forecasts", "leaderboard", "published")
                print_summary(*(catalog.load(f"{name}.{part}") for part in parts))

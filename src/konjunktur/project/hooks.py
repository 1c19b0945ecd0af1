"""What happens around a run: before its first node, on an error, and at its end."""

from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline

from konjunktur.errors import UserError
from konjunktur.pipelines.wiring import studies_in
from konjunktur.project.lineage import refuse_stale_inputs
from konjunktur.project.versions import dataset_folders
from konjunktur.report.plain_files import published_names
from konjunktur.report.publishing import check_folder
from konjunktur.report.summary import print_summary
from konjunktur.runtime.claims import PARTIAL, sweep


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
    def on_pipeline_error(self, error: Exception) -> None:
        """Kedro wraps a dataset's error. A full disk or a refused folder needs no traceback."""
        cause: BaseException | None = error
        while cause and not isinstance(cause, UserError | OSError):
            cause = cause.__cause__
        if isinstance(cause, OSError):
            raise UserError(f"{cause}. The files published before are as they were.") from None
        if cause and cause is not error:
            raise cause from None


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

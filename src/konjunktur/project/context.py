"""Parameters as typed studies, and the pipelines and the catalog that follow from them."""

import os
from functools import cached_property
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from pydantic import SecretStr

from konjunktur.pipelines import all_pipelines
from konjunktur.pipelines.wiring import parameters, studies_in
from konjunktur.project.catalog import StudyCatalog
from konjunktur.sources.files import Files
from konjunktur.study import Study, parse_studies

# The key under which a session hands over the files that it has already read.
FILES = "files"


class StudyContext(KedroContext):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.register_pipelines()

    @cached_property
    def studies(self) -> dict[str, Study]:
        return parse_studies(self.config_loader["parameters"])

    @cached_property
    def pipelines(self) -> dict[str, Pipeline]:
        return all_pipelines(self.studies)

    def register_pipelines(self) -> None:
        """Kedro's registry takes no arguments, but `--env` and `--params` can change the nodes."""
        pipelines.configure(None)
        pipelines.update(self.pipelines)

    @property
    def params(self) -> dict[str, Any]:
        each = (parameters(name, study) for name, study in self.studies.items())
        return {key: value for settings in each for key, value in settings.items()}

    def _get_catalog(
        self,
        catalog_class: type = DataCatalog,
        save_version: str | None = None,
        load_versions: dict[str, str] | None = None,
    ) -> Any:
        """Kedro means this to be overridden but keeps it private, so its version is pinned."""
        catalog = super()._get_catalog(catalog_class, save_version, load_versions)
        builder = StudyCatalog(catalog, save_version, load_versions or {})
        files = self.config_loader.data.get(FILES) or Files()
        # Only a run has a version to save. A notebook's catalog reads no input, and loads any.
        requested = (self._pipelines_to_validate or ["__default__"]) if save_version else []
        running = studies_in(Pipeline([self.pipelines[name] for name in requested]))
        for name, study in self.studies.items():
            builder.add_inputs(name, study, files, self.fred_key)
            stored = builder.add_stored(self.pipelines[name]) if name in running else {}
            builder.add_published(name, study, stored)
        return catalog

    @cached_property
    def fred_key(self) -> SecretStr:
        """With `--env live` Kedro does not read conf/local, which is where credentials belong."""
        local = OmegaConfigLoader(self.project_path / "conf", "local", base_env="local")
        for loader in (self.config_loader, local):
            try:
                if key := loader["credentials"].get("fred", {}).get("api_key"):
                    return SecretStr(str(key).strip())
            except MissingConfigException:
                continue
        return SecretStr(os.environ.get("FRED_API_KEY", "").strip())

"""Parameters as typed studies, and the pipelines and the catalog that follow from them."""

import os
from functools import cached_property
from typing import Any

from kedro.config import MissingConfigException
from kedro.framework.context import CatalogCommandsMixin, KedroContext
from kedro.framework.project import pipelines
from kedro.io import DataCatalog, SharedMemoryDataCatalog
from kedro.io.core import generate_timestamp
from kedro.pipeline import Pipeline
from pydantic import SecretStr

from konjunktur.errors import UserError, listing
from konjunktur.pipelines import all_pipelines
from konjunktur.pipelines.wiring import parameters, studies_in
from konjunktur.project.catalog import StudyCatalog
from konjunktur.project.config import LOCAL, ConfigLoader, ProjectResolver
from konjunktur.project.failures import ParallelCatalog
from konjunktur.sources.files import Files
from konjunktur.study import Study, parse_studies

# The key under which a session hands over the files that it has already read.
FILES = "files"


class CommandCatalog(DataCatalog, CatalogCommandsMixin):
    """What `kedro catalog` expects."""


CATALOGS: dict[type, type] = {DataCatalog: CommandCatalog, SharedMemoryDataCatalog: ParallelCatalog}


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
        catalog = self.configured_catalog(catalog_class, save_version, load_versions or {})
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

    def configured_catalog(
        self, catalog_class: Any, save_version: str | None, load_versions: dict[str, str]
    ) -> Any:
        """As Kedro builds it, which offers no way to choose the resolver."""
        entries, credentials = self.config_loader["catalog"], self._get_config_credentials()
        resolver = ProjectResolver(
            self.project_path, entries, credentials, catalog_class.default_runtime_patterns
        )
        catalog = CATALOGS.get(catalog_class, catalog_class)(
            config_resolver=resolver,
            load_versions=load_versions,
            save_version=save_version or generate_timestamp(),
        )
        if unknown := [name for name in load_versions if name not in catalog]:
            raise UserError(f"There is no dataset {listing(unknown)} to load a version of.")
        for name, value in (settings := self._get_parameters()).items():
            catalog[name] = value
        self._configure_dataset_validation(catalog, entries)
        self._hook_manager.hook.after_catalog_created(
            catalog=catalog,
            conf_catalog=entries,
            conf_creds=credentials,
            parameters=settings,
            save_version=save_version,
            load_versions=load_versions,
        )
        return catalog

    @cached_property
    def fred_key(self) -> SecretStr:
        """Credentials belong in conf/local, whatever the environment."""
        local = ConfigLoader(self.project_path / "conf", LOCAL, base_env=LOCAL)
        for loader in (self.config_loader, local):
            try:
                if key := loader["credentials"].get("fred", {}).get("api_key"):
                    return SecretStr(str(key).strip())
            except MissingConfigException:
                continue
        return SecretStr(os.environ.get("FRED_API_KEY", "").strip())

"""A Kedro session that finds any study's nodes, and can run studies from outside conf/."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from kedro.config import AbstractConfigLoader
from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io.core import generate_timestamp
from kedro.pipeline import Pipeline

from konjunktur.errors import UserError, suggestion
from konjunktur.project.context import FILES, StudyContext
from konjunktur.project.pruning import pruning_held_off
from konjunktur.runtime.locations import CONF
from konjunktur.runtime.processes import sigterm_as_interrupt
from konjunktur.sources.files import Files
from konjunktur.study import Study

SELECTORS = "node_names", "from_nodes", "to_nodes", "from_inputs", "to_outputs", "namespaces"


class StudySession(KedroSession):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.given: dict[str, Any] = {}

    @classmethod
    def in_folder(cls, project: Path, env: str | None) -> Self:
        """`create` would call `git status`, which runs what the folder's .git/config names."""
        session = cls(generate_timestamp(), project_path=project, conf_source=str(CONF))
        session._store.update(session_id=session.session_id, env=env or os.getenv("KEDRO_ENV"))
        return session

    def with_studies(self, studies: dict[str, Study], files: Files) -> Self:
        """In this session, and no other, these take the place of the configured studies."""
        self.given = {"parameters": studies, FILES: files}
        return self

    def _get_config_loader(self) -> AbstractConfigLoader:
        loader = super()._get_config_loader()
        loader.update(self.given)
        return loader

    @cached_property
    def context(self) -> StudyContext:
        context = super().load_context()
        assert isinstance(context, StudyContext)
        return context

    def load_context(self) -> StudyContext:
        self.context.register_pipelines()
        return self.context

    def close(self) -> None:
        pipelines.configure("konjunktur.pipeline_registry")
        super().close()

    def run(  # type: ignore[override]
        self,
        pipeline_name: str | None = None,
        pipeline_names: list[str] | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Without a pipeline, nodes and datasets are looked for in all studies. Kedro would look
        in the default ones alone."""
        known = self.context.pipelines
        names = [pipeline_name] if pipeline_name else list(pipeline_names or [])
        for name in names:
            if name not in known:
                raise UserError(f"There is no pipeline '{name}'. {suggestion(name, known)}")
        homes = {
            selectable: name
            for name in names or self.context.studies
            for selectable in selectable_names(known[name])
        }
        wanted = [each for selector in SELECTORS for each in options.get(selector) or ()]
        for each in wanted:
            if each not in homes:
                raise UserError(f"There is no node or dataset '{each}'. {suggestion(each, homes)}")
        names = names or sorted({homes[each] for each in wanted}) or ["__default__"]
        with sigterm_as_interrupt(), pruning_held_off(self.context.project_path / "data") as claim:
            self._store["session_id"] = self.session_id = own_version(claim)
            return super().run(pipeline_names=self.without_default(names), **options)

    def without_default(self, names: list[str]) -> list[str]:
        defaults = [name for name, study in self.context.studies.items() if study.by_default]
        return [each for name in names for each in (defaults if name == "__default__" else [name])]


def own_version(claim: Path) -> str:
    """A timestamp that no other run in the folder has, though it starts in the same millisecond."""
    while True:
        (claim / (version := generate_timestamp())).mkdir(parents=True, exist_ok=True)
        if len(list(claim.parent.glob(f".*/{version}"))) == 1:
            return version


def selectable_names(pipeline: Pipeline) -> set[str]:
    nodes = {name for node in pipeline.nodes for name in (node.name, node.namespace) if name}
    return nodes | pipeline.datasets()

"""Parameters as typed studies, which the pipelines' shapes follow."""

from functools import cached_property
from typing import Any, ClassVar

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines, settings

from konjunktur.study import Study, parse_study


def parse_studies(parameters: dict[str, Any]) -> dict[str, Study]:
    return {name: parse_study(str(name), study) for name, study in parameters.items()}


class StudyContext(KedroContext):
    """Kedro calls `register_pipelines` without arguments. It asks the latest context, so that
    `--env` and `--params` can change a study's models."""

    latest: ClassVar["StudyContext | None"] = None
    # Studies from outside the configuration, which take its place.
    given: ClassVar[dict[str, Study] | None] = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        StudyContext.latest = self
        pipelines.configure("konjunktur.pipeline_registry")

    @cached_property
    def studies(self) -> dict[str, Study]:
        return self.given or parse_studies(self.config_loader["parameters"])

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.studies)

    @classmethod
    def current_studies(cls) -> dict[str, Study]:
        if cls.latest:
            return cls.latest.studies
        loader = settings.CONFIG_LOADER_CLASS(settings.CONF_SOURCE, **settings.CONFIG_LOADER_ARGS)
        return parse_studies(loader["parameters"])

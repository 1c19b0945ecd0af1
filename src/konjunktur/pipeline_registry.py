"""One pipeline a study, and one for each of its stages."""

from kedro.framework.project import settings
from kedro.pipeline import Pipeline

from konjunktur.pipelines import all_pipelines
from konjunktur.study import parse_studies


def register_pipelines() -> dict[str, Pipeline]:
    """Those of the default configuration. A context registers its own in their place."""
    loader = settings.CONFIG_LOADER_CLASS(settings.CONF_SOURCE, **settings.CONFIG_LOADER_ARGS)
    return all_pipelines(parse_studies(loader["parameters"]))

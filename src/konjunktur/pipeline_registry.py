"""One pipeline a study, and one for each of its stages."""

from importlib import import_module

from kedro.pipeline import Pipeline

from konjunktur.pipelines import STAGES
from konjunktur.project.context import StudyContext
from konjunktur.study import Study

SHIPPED_STUDIES = ("us_industries", "us_unemployment")


def study_pipelines(name: str, study: Study) -> dict[str, Pipeline]:
    """A stage that the study has no use for is left out."""
    stages = {}
    for stage in STAGES:
        if nodes := import_module(f"konjunktur.pipelines.{stage}.pipeline").create_nodes(
            name, study
        ):
            stages[f"{name}.{stage}"] = Pipeline(nodes, namespace=name, tags=stage)
    return {name: Pipeline(list(stages.values())), **stages}


def register_pipelines() -> dict[str, Pipeline]:
    pipelines: dict[str, Pipeline] = {}
    for name, study in StudyContext.current_studies().items():
        pipelines |= study_pipelines(name, study)
    shipped = [pipelines[name] for name in SHIPPED_STUDIES if name in pipelines]
    return {"__default__": Pipeline(shipped), **pipelines}

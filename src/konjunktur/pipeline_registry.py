"""One pipeline a study, and one for each of its stages."""

from importlib import import_module

from kedro.pipeline import Pipeline

from konjunktur.pipelines import STAGES
from konjunktur.project.context import StudyContext
from konjunktur.study import Study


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
    studies = StudyContext.current_studies()
    for name, study in studies.items():
        pipelines |= study_pipelines(name, study)
    defaults = [pipelines[name] for name, study in studies.items() if study.by_default]
    return {"__default__": Pipeline(defaults), **pipelines}

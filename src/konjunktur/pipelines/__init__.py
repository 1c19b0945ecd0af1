"""The eight stages as Kedro pipelines. Each file only wires library functions to datasets."""

from kedro.pipeline import Pipeline

from konjunktur.pipelines import (
    clustering,
    eda,
    ensemble,
    evaluation,
    ingestion,
    reconciliation,
    reporting,
    training,
)
from konjunktur.pipelines.wiring import StudyNode
from konjunktur.study import Study

STAGES = {
    "ingestion": ingestion.steps,
    "eda": eda.steps,
    "clustering": clustering.steps,
    "training": training.steps,
    "reconciliation": reconciliation.steps,
    "ensemble": ensemble.steps,
    "evaluation": evaluation.steps,
    "reporting": reporting.steps,
}


def study_pipelines(name: str, study: Study) -> dict[str, Pipeline]:
    """The whole study, and each stage that it has a use for."""
    stages = {
        f"{name}.{stage}": Pipeline(nodes)
        for stage, steps in STAGES.items()
        if (nodes := [StudyNode(name, stage, step) for step in steps(study)])
    }
    return {name: Pipeline(list(stages.values())), **stages}


def all_pipelines(studies: dict[str, Study]) -> dict[str, Pipeline]:
    pipelines: dict[str, Pipeline] = {}
    for name, study in studies.items():
        pipelines |= study_pipelines(name, study)
    defaults = [pipelines[name] for name, study in studies.items() if study.by_default]
    return {"__default__": Pipeline(defaults), **pipelines}

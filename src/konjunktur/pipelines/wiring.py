"""What the stages' wiring shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

from kedro.pipeline import Node, Pipeline

from konjunktur.study import Study
from konjunktur.study.methods import Training

PARAMS = "params:"
# Alone, the prefix stands for all of a study's settings.
WHOLE_STUDY = PARAMS
Names = list[str] | dict[str, str]


class Step(NamedTuple):
    """A library function and its datasets, named without their study."""

    function: Callable[..., Any]
    inputs: Names
    outputs: str | Names
    name: str = ""  # by default, the function's


class StudyNode(Node):
    """A node's namespace is its stage, which kedro-viz draws as a box. Its name, like those of its
    datasets, starts with the study alone."""

    def __init__(self, study: str, stage: str, step: Step) -> None:
        self.study, self.stage = study, stage
        super().__init__(
            step.function,
            qualified(study, step.inputs),
            qualified(study, step.outputs),
            name=step.name or step.function.__name__,
            tags=stage,
            namespace=f"{study}_{stage}",
        )

    @property
    def name(self) -> str:
        return f"{self.study}.{self.short_name}"


def study_nodes(pipeline: Pipeline) -> list[StudyNode]:
    return [node for node in pipeline.nodes if isinstance(node, StudyNode)]


def studies_in(pipeline: Pipeline) -> list[str]:
    return sorted({node.study for node in study_nodes(pipeline)})


def qualified(study: str, names: str | Names) -> Any:
    if isinstance(names, dict):
        return {argument: qualified(study, name) for argument, name in names.items()}
    if isinstance(names, list):
        return [qualified(study, name) for name in names]
    if names.startswith(PARAMS):
        return f"{PARAMS}{study}.{names.removeprefix(PARAMS)}".removesuffix(".")
    return f"{study}.{names}"


def parameters(name: str, study: Study) -> dict[str, Any]:
    """A study's settings, and what nodes take that follows from them."""
    derived = {
        "name": name,
        "members": study.members,
        "entries": study.entries,
        "assumptions": study.assumptions,
    }
    trainings = {f"training.{each.name}": each for each in study.trainings(f"{name}: ")}
    return {name: study} | {f"{name}.{key}": value for key, value in (derived | trainings).items()}


def by_keyword(*names: str) -> dict[str, str]:
    return {name: name for name in names}


def forecast_datasets(study: Study) -> list[str]:
    """The datasets that hold base and reconciled forecasts."""
    base = [f"predictions_{model}" for model in study.models]
    return base + [f"reconciled_{model}" for model in study.reconcile]


def cluster_datasets(training: Training) -> list[str]:
    return [f"clusters_{name}" for name in training.clusterings]

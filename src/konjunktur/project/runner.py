"""The command's runner, which leaves out what an earlier run has made from the same inputs."""

from typing import Any

from kedro.pipeline import Pipeline
from kedro.runner import SequentialRunner

from konjunktur.pipelines.wiring import StudyNode, studies_in, study_nodes
from konjunktur.runtime.terminal import cached

# These tell the user what was read, or depend on the editions, which anyone may have changed.
ALWAYS = "ingestion", "reporting"


class ReusingRunner(SequentialRunner):
    def run(self, pipeline: Pipeline, catalog: Any, *args: Any, **options: Any) -> dict[str, Any]:
        due = Pipeline([node for node in study_nodes(pipeline) if is_due(node, catalog)])
        for study in studies_in(pipeline):
            for training in catalog.load(f"params:{study}").trainings(f"{study}: "):
                if f"{study}.predictions_{training.name}" not in due.all_outputs():
                    cached(training.label)
        return super().run(due, catalog, *args, **options)


def is_due(node: StudyNode, catalog: Any) -> bool:
    """A dataset exists only with today's fingerprint. Each run has its own forecasts' version."""
    if node.stage in ALWAYS or not catalog.load(f"params:{node.study}.compute").cache:
        return True
    return f"{node.study}.forecasts" in node.outputs or not all(map(catalog.exists, node.outputs))

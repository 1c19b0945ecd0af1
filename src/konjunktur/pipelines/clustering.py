from konjunktur.methods.clustering import cluster_series
from konjunktur.pipelines.wiring import Step
from konjunktur.study import Study


def steps(study: Study) -> list[Step]:
    return [
        Step(
            cluster_series,
            ["panel", "schedule", f"params:clusterings.{name}", "params:compute"],
            f"clusters_{name}",
            f"cluster_{name}",
        )
        for name in study.clusterings
    ]

from kedro.pipeline import Node

from konjunktur.pipelines.clustering import nodes
from konjunktur.study import Study


def create_nodes(name: str, study: Study) -> list[Node]:
    shared = ["params:backtest", "params:horizon", "params:compute"]
    return [
        Node(
            nodes.cluster_series,
            ["panel", f"params:clusterings.{clustering}", *shared],
            f"clusters_{clustering}",
            name=f"cluster_{clustering}",
        )
        for clustering in study.clusterings
    ]

from kedro.pipeline import Node

from konjunktur.pipelines.reconciliation import nodes
from konjunktur.pipelines.wiring import bound, cluster_inputs
from konjunktur.study import Study


def create_nodes(name: str, study: Study) -> list[Node]:
    return [
        Node(
            bound(nodes.reconcile, model),
            {
                "panel": "panel",
                "predictions": f"predictions_{model}",
                "settings": f"params:reconcile.{model}",
                **cluster_inputs([*settings.clusterings]),
            },
            f"reconciled_{model}",
            name=f"reconcile_{model}",
        )
        for model, settings in study.reconcile.items()
    ]

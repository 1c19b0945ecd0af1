from kedro.pipeline import Node

from konjunktur.pipelines.training import nodes
from konjunktur.pipelines.wiring import bound, cluster_inputs
from konjunktur.study import Study


def create_nodes(name: str, study: Study) -> list[Node]:
    wired = []
    for model, settings in study.models.items():
        inputs = {"panel": "panel", "model": f"params:models.{model}"}
        inputs |= {key: f"params:{key}" for key in ("backtest", "horizon", "compute")}
        inputs |= cluster_inputs([settings.clustering])
        if reconciliation := study.reconcile.get(model):
            inputs |= {"reconciliation": f"params:reconcile.{model}"}
            inputs |= cluster_inputs([*reconciliation.clusterings])
        outputs = [f"predictions_{model}", f"fits_{model}"]
        wired.append(Node(bound(nodes.train, name, model), inputs, outputs, name=f"train_{model}"))
    return wired

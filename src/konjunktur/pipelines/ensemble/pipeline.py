from kedro.pipeline import Node

from konjunktur.pipelines.ensemble import nodes
from konjunktur.pipelines.wiring import bound
from konjunktur.study import Study


def create_nodes(name: str, study: Study) -> list[Node]:
    homes = {model: f"predictions_{model}" for model in study.models}
    homes |= {variant.name: f"reconciled_{variant.model}" for variant in study.variants}
    members = list(dict.fromkeys(homes[member] for member in study.members))
    return [
        Node(
            bound(nodes.combine_members, study.members),
            ["panel", "params:ensemble", *members],
            ["ensembles", "weights"],
            name="combine_members",
        ),
        Node(
            nodes.add_intervals,
            ["panel", "ensembles"],
            ["intervals", "forecasts"],
            name="add_intervals",
        ),
    ]

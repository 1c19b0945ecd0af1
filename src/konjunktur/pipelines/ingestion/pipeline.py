from kedro.pipeline import Node

from konjunktur.pipelines.ingestion import nodes
from konjunktur.study import Study


def create_nodes(name: str, study: Study) -> list[Node]:
    inputs = ["raw", "params:data", "params:covariates"]
    wired = [Node(nodes.ingest, inputs, ["panel", "ingestion"], name="ingest")]
    if study.map:
        inputs = ["raw_references", "panel", "params:map", "params:data"]
        wired.append(Node(nodes.read_map, inputs, "shapes", name="read_map"))
    if study.outside:
        inputs = ["raw_references", "panel", "params:outside"]
        wired.append(Node(nodes.read_outside_forecasts, inputs, "outside", name="read_outside"))
    if study.spf:
        inputs = ["raw_references", "params:spf"]
        wired.append(Node(nodes.read_survey, inputs, "survey", name="read_survey"))
    return wired

from kedro.pipeline import Node

from konjunktur.pipelines.eda import nodes
from konjunktur.study import Study

OUTPUTS = ("stationarity", "decomposition", "correlations")


def create_nodes(name: str, study: Study) -> list[Node]:
    outputs = {table: f"eda_{table}" for table in OUTPUTS}
    wired = [Node(nodes.describe_series, "panel", outputs, name="describe_series")]
    if study.covariates:
        wired.append(Node(nodes.analyse_structure, "panel", "structure", name="analyse_structure"))
    return wired

from kedro.pipeline import Node

from konjunktur.pipelines.evaluation import nodes
from konjunktur.pipelines.wiring import bound, forecast_datasets
from konjunktur.study import Study


def create_nodes(name: str, study: Study) -> list[Node]:
    forecasts = ["ensembles", *forecast_datasets(study)]
    wired = [
        Node(
            nodes.collect_backtest,
            ["panel", "params:backtest", "intervals", *forecasts],
            "backtest",
            name="collect_backtest",
        ),
        Node(
            bound(nodes.score, study),
            ["panel", "backtest"],
            ["leaderboard", "significance", "errors"],
            name="score",
        ),
    ]
    if study.spf:
        inputs = ["panel", "survey", "params:spf", "params:models", *forecasts]
        wired.append(Node(nodes.compare_with_spf, inputs, "spf_comparison", name="compare_spf"))
    if study.outside:
        inputs = ["backtest", "outside"]
        wired.append(
            Node(nodes.compare_with_outside, inputs, "outside_comparison", name="compare_outside")
        )
    return wired

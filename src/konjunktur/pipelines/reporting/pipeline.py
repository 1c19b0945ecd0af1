from kedro.pipeline import Node

from konjunktur.pipelines.reporting import nodes
from konjunktur.pipelines.wiring import bound
from konjunktur.study import Study

ALWAYS = [
    *("panel", "ingestion", "forecasts", "weights", "leaderboard", "significance", "errors"),
    *("eda_stationarity", "eda_decomposition", "eda_correlations"),
]


def create_nodes(name: str, study: Study) -> list[Node]:
    optional = {
        "shapes": study.map,
        "structure": study.covariates,
        "outside": study.outside,
        "outside_comparison": study.outside,
        "spf_comparison": study.spf,
    }
    results = [
        *ALWAYS,
        *(dataset for dataset, wanted in optional.items() if wanted),
        *(f"fits_{model}" for model in study.models),
        *(f"clusters_{clustering}" for clustering in study.clusterings),
    ]
    raw = ["raw", "raw_references"] if study.map or study.outside or study.spf else ["raw"]
    comparisons = [dataset for dataset in results if dataset.endswith("_comparison")]
    files = ["forecasts", "backtest", "leaderboard", "report", "workbook", "manifest", *comparisons]
    return [
        Node(
            bound(nodes.present, name, study),
            {dataset: dataset for dataset in results + raw},
            [
                "report",
                "workbook",
                "manifest",
                "charts_forecast",
                "charts_errors",
                "charts_weights",
            ],
            name="present",
        ),
        Node(nodes.publish, {dataset: dataset for dataset in files}, "published", name="publish"),
    ]

from konjunktur.pipelines import eda
from konjunktur.pipelines.wiring import WHOLE_STUDY, Step, by_keyword
from konjunktur.report.plain_files import csv_tables
from konjunktur.report.stage import gather_files, present
from konjunktur.study import Study

ALWAYS = (
    "raw",
    "panel",
    "ingestion",
    "forecasts",
    "periods",
    "calibration",
    "weights",
    "leaderboard",
    "significance",
    "errors",
)
DOCUMENTS = "report", "workbook", "manifest"
CHARTS = "charts_forecast", "charts_errors", "charts_weights"


def steps(study: Study) -> list[Step]:
    optional = {
        "raw_references": study.map or study.outside or study.spf,
        "shapes": study.map,
        "structure": study.covariates,
        "covariate_gains": study.covariates_judge,
        "outside": study.outside,
        "outside_comparison": study.outside,
        "spf_comparison": study.spf,
    }
    results = by_keyword(
        *ALWAYS,
        *eda.OUTPUTS.values(),
        *(dataset for dataset, wanted in optional.items() if wanted),
        *(f"fits_{model}" for model in study.models),
        *(f"clusters_{clustering}" for clustering in study.clusterings),
    )
    settings = {"name": "params:name", "study": WHOLE_STUDY}
    files = by_keyword("backtest", *DOCUMENTS, *csv_tables(study))
    return [
        Step(present, settings | results, by_keyword(*DOCUMENTS, *CHARTS)),
        Step(gather_files, files, "published", "publish"),
    ]

from konjunktur.editions.review import review_editions
from konjunktur.pipelines import eda
from konjunktur.pipelines.wiring import WHOLE_STUDY, Step, by_keyword
from konjunktur.report.stage import gather_files, present, published_from
from konjunktur.study import Study

ALWAYS = (
    "raw",
    "raw_judgement",
    "panel",
    "ingestion",
    "forecasts",
    "periods",
    "scenarios",
    "judgement",
    "review",
    "calibration",
    "weights",
    "intervals",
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
    clusters = [f"clusters_{clustering}" for clustering in study.clusterings]
    earlier = by_keyword("archive", "panel", "schedule", "forecasts", "weights", *clusters)
    results = by_keyword(
        *ALWAYS,
        *eda.OUTPUTS.values(),
        *(dataset for dataset, wanted in optional.items() if wanted),
        *(f"fits_{model}" for model in study.models),
        *clusters,
    )
    settings = {"name": "params:name", "study": WHOLE_STUDY}
    files = by_keyword(*published_from(study))
    return [
        Step(review_editions, {"study": WHOLE_STUDY} | earlier, "review"),
        Step(present, settings | results, by_keyword(*DOCUMENTS, *CHARTS)),
        Step(gather_files, files, "published", "publish"),
    ]

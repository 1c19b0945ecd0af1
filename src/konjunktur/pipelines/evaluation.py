from konjunktur.evaluation.calibration import calibrate
from konjunktur.evaluation.cells import collect_backtest
from konjunktur.evaluation.gains import covariate_gains
from konjunktur.evaluation.outside import compare_outside
from konjunktur.evaluation.scoring import score
from konjunktur.evaluation.spf import compare_spf
from konjunktur.pipelines.wiring import Step, cluster_datasets, forecast_datasets
from konjunktur.study import Study


def steps(study: Study) -> list[Step]:
    forecasts = ["ensembles", *forecast_datasets(study)]
    wired = [
        Step(collect_backtest, ["panel", "schedule", *forecasts, "chances"], "backtest"),
        Step(calibrate, ["panel", "schedule", "chances", "years"], "calibration"),
        Step(
            score,
            ["panel", "schedule", "calibration", "params:entries", *forecasts, "chances"],
            ["leaderboard", "significance", "errors"],
        ),
    ]
    if judge := study.covariates_judge:
        inputs = ["panel", "schedule", f"params:training.{judge.name}", "params:compute"]
        inputs += [f"predictions_{judge.name}", *cluster_datasets(judge)]
        wired.append(Step(covariate_gains, inputs, "covariate_gains"))
    if study.spf:
        inputs = ["panel", "survey", "params:spf", "params:models", *forecasts]
        wired.append(Step(compare_spf, inputs, "spf_comparison"))
    if study.outside:
        wired.append(Step(compare_outside, ["backtest", "outside"], "outside_comparison"))
    return wired

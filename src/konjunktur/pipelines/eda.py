from konjunktur.methods.diagnostics.eda import describe_series
from konjunktur.methods.diagnostics.structural import analyse_structure
from konjunktur.methods.distribution.live import adjusted_history
from konjunktur.pipelines.wiring import Step
from konjunktur.study import Study

OUTPUTS = {table: f"eda_{table}" for table in ("stationarity", "decomposition", "correlations")}


def steps(study: Study) -> list[Step]:
    wired = [
        Step(describe_series, ["panel"], OUTPUTS),
        Step(adjusted_history, ["panel"], "history"),
    ]
    if study.covariates:
        wired.append(Step(analyse_structure, ["panel"], "structure"))
    return wired

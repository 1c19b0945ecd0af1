from konjunktur.methods.backtest.schedule import plan_backtest
from konjunktur.pipelines.wiring import Step
from konjunktur.sources.ingestion import ingest, read_map, read_outside_forecasts, read_survey
from konjunktur.study import Study


def steps(study: Study) -> list[Step]:
    wired = [
        Step(ingest, ["raw", "params:data", "params:covariates"], ["panel", "ingestion"]),
        Step(plan_backtest, ["panel", "params:backtest", "params:horizon"], "schedule"),
    ]
    if study.map:
        inputs = ["raw_references", "panel", "params:map", "params:data"]
        wired.append(Step(read_map, inputs, "shapes"))
    if study.outside:
        inputs = ["raw_references", "panel", "params:outside"]
        wired.append(Step(read_outside_forecasts, inputs, "outside", "read_outside"))
    if study.spf:
        wired.append(Step(read_survey, ["raw_references", "params:spf"], "survey"))
    return wired

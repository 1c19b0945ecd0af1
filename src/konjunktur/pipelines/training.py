from konjunktur.methods.backtest.training import forecast_parents, train
from konjunktur.pipelines.wiring import Step, cluster_datasets
from konjunktur.study import Study


def steps(study: Study) -> list[Step]:
    wired = []
    for training in study.trainings():
        name, clusters = training.name, cluster_datasets(training)
        inputs = ["panel", "schedule", f"params:training.{name}", "params:compute", *clusters]
        wired.append(Step(train, inputs, [f"predictions_{name}", f"fits_{name}"], f"train_{name}"))
        if name in study.parent_models:
            wired.append(Step(forecast_parents, inputs[:4], f"parents_{name}", f"parents_{name}"))
    return wired

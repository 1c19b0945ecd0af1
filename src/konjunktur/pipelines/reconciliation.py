from konjunktur.methods.reconciliation import reconcile
from konjunktur.pipelines.wiring import Step, cluster_datasets
from konjunktur.study import Study


def steps(study: Study) -> list[Step]:
    wired = []
    for training in study.trainings():
        if training.reconciliation:
            name, clusters = training.name, cluster_datasets(training)
            inputs = ["panel", f"params:training.{name}", f"predictions_{name}", *clusters]
            wired.append(Step(reconcile, inputs, f"reconciled_{name}", f"reconcile_{name}"))
    return wired

from konjunktur.methods.distribution.intervals import add_intervals
from konjunktur.methods.ensemble.combine import combine_members
from konjunktur.pipelines.wiring import Step
from konjunktur.study import Study


def steps(study: Study) -> list[Step]:
    homes = {model: f"predictions_{model}" for model in study.models}
    homes |= {variant.name: f"reconciled_{variant.model}" for variant in study.variants}
    members = dict.fromkeys(homes[member] for member in study.members)
    inputs = ["panel", "schedule", "params:members", "params:ensemble", *members]
    return [
        Step(combine_members, inputs, ["ensembles", "weights"]),
        Step(add_intervals, ["panel", "ensembles"], ["intervals", "forecasts"]),
    ]

from konjunktur.methods.distribution.intervals import add_intervals
from konjunktur.methods.ensemble.combine import combine_members
from konjunktur.methods.ensemble.parents import meet_parents
from konjunktur.methods.judgement.assumptions import settle_assumptions
from konjunktur.methods.judgement.scenarios import live_forecasts
from konjunktur.pipelines.wiring import Step
from konjunktur.study import Study


def steps(study: Study) -> list[Step]:
    homes = {model: f"predictions_{model}" for model in study.models}
    homes |= {variant.name: f"reconciled_{variant.model}" for variant in study.variants}
    members = dict.fromkeys(homes[member] for member in study.members)
    inputs = ["panel", "schedule", "params:members", "params:ensemble", *members]
    parents = [f"parents_{model}" for model in study.parent_models]
    return [
        Step(combine_members, inputs, ["averages", "weights"]),
        Step(meet_parents, ["panel", "averages", *parents], "ensembles"),
        Step(
            add_intervals,
            ["panel", "schedule", "ensembles"],
            ["intervals", "chances", "years", "distribution"],
        ),
        Step(
            settle_assumptions,
            ["raw_judgement", "panel", "params:horizon", "params:assumptions"],
            "assumptions",
        ),
        Step(
            live_forecasts,
            ["panel", "distribution", "assumptions"],
            ["forecasts", "periods", "scenarios", "judgement"],
        ),
    ]

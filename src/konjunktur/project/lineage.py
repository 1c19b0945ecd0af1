"""Keep a partial rerun from mixing datasets that were made from different inputs or code."""

from typing import Any

from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline

from konjunktur import __version__
from konjunktur.editions.archive import Archive
from konjunktur.errors import UserError, listing
from konjunktur.methods.backtest.rolling import model_digest
from konjunktur.pipelines import STAGES
from konjunktur.pipelines.wiring import study_nodes
from konjunktur.project.boundaries import RawDataset
from konjunktur.runtime.digests import code_digest, digest
from konjunktur.study.methods import Training
from konjunktur.study.running import Compute


def input_digest(dataset: Any) -> str:
    if isinstance(dataset, RawDataset):  # Not through `load`, which would wrap a user's error.
        return digest(sorted(dataset.raw.hashes().items()))
    match value := dataset.load():
        case Training():
            return digest(value, model_digest(value.model))
        case Archive():  # Its latest edition is the run's own, and no input.
            return digest(
                str(value.folder),
                [name for name, each in value.filed().items() if each.is_released],
            )
        case Compute():  # Where the work is done changes no number.
            return ""
    return digest(value)


def fingerprints(whole: Pipeline, catalog: CatalogProtocol) -> dict[str, str]:
    """For each dataset that a study makes, a hash of the files, settings and code upstream."""
    found = {name: input_digest(catalog.get(name)) for name in sorted(whole.inputs())}
    for node in whole.nodes:
        code = __version__, code_digest(node.func.__module__)
        made_from = digest(node.name, code, [(name, found[name]) for name in node.inputs])
        found |= dict.fromkeys(node.outputs, made_from)
    return {name: found[name] for name in whole.all_outputs()}


def refuse_stale_inputs(
    study: str, whole: Pipeline, running: Pipeline, catalog: CatalogProtocol
) -> None:
    """In a run, a dataset exists only if a version has today's fingerprint."""
    made = running.all_outputs()
    taken = sorted(running.inputs() & whole.all_outputs())
    if not (stale := [name for name in taken if not catalog.exists(name)]):
        return
    stages = {node.stage for node in study_nodes(running) if node.study == study} | {
        node.stage
        for node in study_nodes(whole.to_outputs(*stale))
        if any(name in made or not catalog.exists(name) for name in node.outputs)
    }
    order = [f"{study}.{stage}" for stage in STAGES if stage in stages]
    raise UserError(
        f"Stale or missing: {listing(stale, 3)}. No saved version was made from today's inputs, "
        f"settings and code. Rerun from the stage {order[0]}:\n"
        f"  kedro run --pipelines {','.join(order)}"
    )

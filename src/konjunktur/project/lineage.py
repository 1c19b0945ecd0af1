"""Keep a partial rerun from mixing datasets that were made from different inputs."""

from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline

from konjunktur.errors import UserError, listing
from konjunktur.pipelines import STAGES
from konjunktur.project.boundaries import RawDataset
from konjunktur.project.datasets import AtomicDataset
from konjunktur.runtime.cache import digest


def fingerprints(whole: Pipeline, catalog: DataCatalog) -> dict[str, str]:
    """For each dataset of a study, a hash of the files and settings upstream of it."""
    found = {}
    for name in sorted(whole.inputs()):
        dataset = catalog[name]
        if isinstance(dataset, RawDataset):
            found[name] = digest(sorted(dataset.raw.hashes().items()))
        else:  # Where the work is done changes no number.
            found[name] = "" if name.endswith(".compute") else digest(dataset.load())
    for node in whole.nodes:
        made_from = digest(node.name, [(name, found[name]) for name in node.inputs])
        found |= dict.fromkeys(node.outputs, made_from)
    return found


def stored_datasets(whole: Pipeline, catalog: DataCatalog) -> dict[str, AtomicDataset]:
    datasets = {name: catalog[name] for name in sorted(whole.all_outputs())}
    return {name: each for name, each in datasets.items() if isinstance(each, AtomicDataset)}


def pin_inputs(study: str, whole: Pipeline, running: Pipeline, catalog: DataCatalog) -> None:
    """Fix the version of each dataset that this run does not make, and refuse a stale one."""
    expected, made, stale = fingerprints(whole, catalog), running.all_outputs(), set()
    for name, dataset in stored_datasets(whole, catalog).items():
        dataset.fingerprint = expected[name]
        if name not in made and not dataset.pin_fresh_version():
            stale.add(name)
    if needed := sorted(stale & running.inputs()):
        upstream = whole.to_outputs(*needed).nodes
        stages = {stage_of(node) for node in upstream if (stale | made) & set(node.outputs)}
        stages |= {stage_of(node) for node in running.nodes if node.namespace == study}
        order = [f"{study}.{stage}" for stage in STAGES if stage in stages]
        raise UserError(
            f"Stale or missing: {listing(needed, 3)}. No saved version was made from today's "
            f"inputs and settings. Rerun from the stage {order[0]}:\n"
            f"  kedro run --pipelines {','.join(order)}"
        )


def stage_of(node: Node) -> str:
    return next(stage for stage in STAGES if stage in node.tags)

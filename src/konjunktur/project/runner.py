"""The command's runner, which leaves out what an earlier run has made from the same inputs."""

from typing import Any

from kedro.pipeline import Pipeline
from kedro.runner import SequentialRunner

from konjunktur.pipelines.wiring import StudyNode, study_nodes
from konjunktur.project.datasets import AtomicDataset
from konjunktur.project.failures import plain_errors
from konjunktur.runtime.cache import Cache
from konjunktur.runtime.digests import digest
from konjunktur.runtime.terminal import cached

# These tell the user what was read, or depend on the editions, which anyone may have changed.
ALWAYS = "ingestion", "reporting"


class ReusingRunner(SequentialRunner):
    """The cache holds each dataset's checksum, so a damaged or a stranger's one is made anew."""

    def run(self, pipeline: Pipeline, catalog: Any, *args: Any, **options: Any) -> dict[str, Any]:
        candidates = [node for node in study_nodes(pipeline) if may_be_reused(node, catalog)]
        reused = [node for node in candidates if is_stored(node, catalog)]
        for node in reused:
            with plain_errors():
                for name in node.outputs:
                    catalog[name].renew()
            if (model := node.short_name.removeprefix("train_")) != node.short_name:
                cached(f"{node.study}: {model}")
        outputs = super().run(pipeline - Pipeline(reused), catalog, *args, **options)
        for node in set(candidates) - set(reused):
            cache_of(node, catalog).put(key_of(node, catalog), checksums(node, catalog))
        return outputs


def may_be_reused(node: StudyNode, catalog: Any) -> bool:
    """A dataset that a user has given another type does not know what it was made from."""
    are_own = all(isinstance(catalog.get(name), AtomicDataset) for name in node.outputs)
    return node.stage not in ALWAYS and are_own and bool(cache_of(node, catalog).folder)


def is_stored(node: StudyNode, catalog: Any) -> bool:
    expected = cache_of(node, catalog).get(key_of(node, catalog))
    exists = expected and all(map(catalog.exists, node.outputs))
    return bool(exists) and checksums(node, catalog) == expected


def cache_of(node: StudyNode, catalog: Any) -> Cache:
    return catalog.load(f"params:{node.study}.compute").open_cache()


def key_of(node: StudyNode, catalog: Any) -> str:
    return digest("outputs", catalog[node.outputs[0]].fingerprint)


def checksums(node: StudyNode, catalog: Any) -> list[str]:
    return [catalog[name].checksum() for name in node.outputs]

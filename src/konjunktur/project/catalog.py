"""Build a study's datasets from their entries in the catalog and from what only a run knows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kedro.io.core import parse_dataset_definition
from kedro.pipeline import Pipeline
from pydantic import SecretStr

from konjunktur.project.boundaries import ArchiveDataset, PublishedDataset, RawDataset
from konjunktur.project.datasets import AtomicDataset
from konjunktur.project.lineage import fingerprints
from konjunktur.sources.files import Files
from konjunktur.sources.raw import Raw
from konjunktur.study import Study

INPUTS: dict[str, Callable[..., Raw]] = {
    "raw": Raw.of_panel,
    "raw_references": Raw.of_references,
    "raw_judgement": Raw.of_judgement,
}


@dataclass(frozen=True)
class StudyCatalog:
    catalog: Any
    save_version: str | None
    load_versions: dict[str, str]

    def add_inputs(self, name: str, study: Study, files: Files, api_key: SecretStr) -> None:
        for dataset, gather in INPUTS.items():
            read = partial(gather, study, files)
            self.add(f"{name}.{dataset}", RawDataset, gather=read, api_key=api_key)
        self.add(f"{name}.archive", ArchiveDataset, folder=self.results_folder(name, study))

    def results_folder(self, name: str, study: Study) -> Path:
        entry = self.catalog.config_resolver.resolve_pattern(f"{name}.published")
        return Path(study.report.out or entry["filepath"]).expanduser()

    def add_stored(self, whole: Pipeline) -> dict[str, AtomicDataset]:
        """This reads the study's inputs, whose hashes go into every fingerprint."""
        added = {
            name: self.add(name, AtomicDataset, fingerprint=fingerprint)
            for name, fingerprint in sorted(fingerprints(whole, self.catalog).items())
        }
        return {name: dataset for name, dataset in added.items() if dataset}

    def add_published(self, name: str, study: Study, stored: dict[str, AtomicDataset]) -> None:
        out = {"filepath": self.results_folder(name, study)}
        provenance = {"run_version": self.save_version, "stored": stored}
        self.add(f"{name}.published", PublishedDataset, **provenance, **out)

    def add(self, name: str, kind: type, **arguments: Any) -> Any:
        """An entry that a user has given another type is left as it is."""
        entry = self.catalog.config_resolver.resolve_pattern(name)
        versions = self.load_versions.get(name), self.save_version
        dataset_class, settings = parse_dataset_definition(entry, *versions)
        if not issubclass(dataset_class, kind):
            return None
        self.catalog[name] = dataset = dataset_class(**settings | arguments)
        return dataset

"""The datasets at a study's two ends. Its settings say what they read and where they write."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError
from pydantic import SecretStr

from konjunktur.editions.archive import Archive
from konjunktur.editions.filing import Run, publish_edition
from konjunktur.project.datasets import AtomicDataset
from konjunktur.sources.raw import Publishers, Raw


class ReadOnlyDataset(AbstractDataset):
    def save(self, data: Any) -> None:
        raise DatasetError("It is read-only.")

    def _exists(self) -> bool:
        return True


class RawDataset(ReadOnlyDataset):
    """A study's input files. They are read once a run and never versioned; the panel is."""

    def __init__(
        self, gather: Callable[[Publishers | None], Raw], api_key: SecretStr, metadata: Any = None
    ) -> None:
        self.gather, self.api_key, self.metadata = gather, api_key, metadata

    def publishers(self) -> Publishers | None:
        return None

    @cached_property
    def raw(self) -> Raw:
        return self.gather(self.publishers())

    def load(self) -> Raw:
        return self.raw

    def _describe(self) -> dict[str, Any]:
        return {}


class LiveDataset(RawDataset):
    """The same, with what the study's publishers have today."""

    def __init__(self, client: dict[str, Any], pace: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.client, self.pace = client, pace

    def publishers(self) -> Publishers:
        from konjunktur.sources.fred import FredClient
        from konjunktur.sources.live import Live

        return Live(FredClient(self.api_key.get_secret_value(), **self.client), self.pace)


class ArchiveDataset(ReadOnlyDataset):
    """The editions beside the published files. Publishing files a new one."""

    def __init__(self, folder: Path, metadata: Any = None) -> None:
        self.archive, self.metadata = Archive(folder), metadata

    def load(self) -> Archive:
        return self.archive

    def _describe(self) -> dict[str, Any]:
        return {"folder": self.archive.folder}


class PublishedDataset(AbstractDataset):
    """The plain files of a finished run. Its manifest names the versions behind them."""

    def __init__(
        self,
        filepath: str | Path,
        run_version: str | None,
        stored: dict[str, AtomicDataset],
        metadata: Any = None,
    ) -> None:
        self.folder, self.metadata = Path(filepath), metadata
        self.run_version, self.stored = run_version, stored

    def load(self) -> Path:
        return self.folder

    def save(self, data: Run) -> None:
        versions = {
            n: each.resolve_load_version() for n, each in self.stored.items() if each.exists()
        }
        provenance = {"version": self.run_version, "dataset_versions": versions}
        publish_edition(data._replace(manifest=data.manifest | provenance), self.folder)

    def _exists(self) -> bool:
        """The files may have been edited or come from another run, so they are always written."""
        return False

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.folder}

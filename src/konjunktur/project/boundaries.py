"""The datasets at a study's two ends. Its settings say what they read and where they write."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from konjunktur.report.publishing import Publication, publish
from konjunktur.sources.raw import Raw
from konjunktur.study.inputs import Source


class RawDataset(AbstractDataset):
    """A study's input files. They are read once a run and never versioned; the panel is."""

    inputs: Callable[[], tuple[list[Source], list[str]]]

    def __init__(self, metadata: Any = None) -> None:
        self.metadata = metadata

    def fred(self) -> Callable[[str], bytes] | None:
        return None

    @cached_property
    def raw(self) -> Raw:
        return Raw.gather(*self.inputs(), self.fred())

    def load(self) -> Raw:
        return self.raw

    def save(self, data: Raw) -> None:
        raise DatasetError("Raw inputs are read-only.")

    def _describe(self) -> dict[str, Any]:
        return {}


class FredDataset(RawDataset):
    """The same, with each source that names a `fred` series fetched from FRED."""

    api_key: Callable[[], str]

    def __init__(self, client: dict[str, Any] | None = None, metadata: Any = None) -> None:
        super().__init__(metadata)
        self.client = client or {}

    def fred(self) -> Callable[[str], bytes]:
        from konjunktur.sources.fred import FredClient

        return FredClient(self.api_key(), **self.client).csv


class PublishedDataset(AbstractDataset):
    """The plain files of a finished run."""

    def __init__(self, filepath: str, metadata: Any = None) -> None:
        self.folder, self.metadata = Path(filepath), metadata
        self.provenance: Callable[[], dict[str, Any]] = dict

    def load(self) -> Path:
        return self.folder

    def save(self, data: Publication) -> None:
        publish(data._replace(manifest=data.manifest | self.provenance()), self.folder)

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.folder}

"""Versioned datasets that are written atomically and know what they were made from."""

import json
import shutil
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

import pandas as pd
import pyarrow.parquet as pq
from kedro.io import AbstractVersionedDataset, Version
from kedro_datasets._typing import JSONPreview, PlotlyPreview, TablePreview

from konjunktur.models.base import Tables
from konjunktur.panel import Panel

FINGERPRINT = "fingerprint.txt"
PREVIEW_ROWS = 40


class AtomicDataset(AbstractVersionedDataset):
    """A version appears whole or not at all, and a run goes on reading the one that it wrote."""

    fingerprint = ""  # of the inputs and settings that the next save is made from

    def __init__(self, filepath: str, version: Version | None = None, metadata: Any = None) -> None:
        super().__init__(PurePosixPath(filepath), version or Version(None, None))
        self.metadata = metadata

    @abstractmethod
    def read(self, path: Path) -> Any: ...

    @abstractmethod
    def write(self, data: Any, path: Path) -> None: ...

    def load(self) -> Any:
        return self.read(Path(self._get_load_path()))

    def save(self, data: Any) -> None:
        path = Path(self._get_save_path())
        # Kedro's search for versions passes over names that start with a dot.
        partial = Path(self._filepath) / f".partial-{uuid4().hex}"
        partial.mkdir(parents=True)
        try:
            self.write(data, partial / path.name)
            (partial / FINGERPRINT).write_text(self.fingerprint)
            partial.rename(path.parent)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        self.pin(path.parent.name)

    @property
    def pinned(self) -> str | None:
        return self._version.load if self._version else None

    def pin(self, version: str) -> None:
        self._version = Version(version, self._version.save if self._version else None)

    def pin_fresh_version(self) -> bool:
        """Pin the newest version that has this dataset's fingerprint, if there is one."""
        for version in [self.pinned] if self.pinned else self.list_versions(full_path=False):
            stored = Path(self._filepath, version, FINGERPRINT)
            if stored.exists() and stored.read_text() == self.fingerprint:
                self.pin(version)
                return True
        return False

    def _exists(self) -> bool:
        return Path(self._get_load_path()).exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "version": self._version}


def table_preview(path: Path) -> TablePreview:
    first_rows = next(pq.ParquetFile(path).iter_batches(PREVIEW_ROWS), None)
    table = pd.DataFrame() if first_rows is None else first_rows.to_pandas()
    return TablePreview(json.loads(table.to_json(orient="split", double_precision=3)))


class TableDataset(AtomicDataset):
    def read(self, path: Path) -> pd.DataFrame:
        return pd.read_parquet(path)

    def write(self, data: pd.DataFrame, path: Path) -> None:
        data.to_parquet(path, index=False)

    def preview(self) -> TablePreview:
        return table_preview(Path(self._get_load_path()))


class TablesDataset(AtomicDataset):
    """Named tables, as a folder of Parquet files."""

    def read(self, path: Path) -> Any:
        return {file.stem: pd.read_parquet(file) for file in sorted(path.glob("*.parquet"))}

    def write(self, data: Tables, path: Path) -> None:
        path.mkdir()
        for name, table in data.items():
            table.to_parquet(path / f"{name}.parquet", index=False)

    def preview(self) -> TablePreview:
        files = Path(self._get_load_path()).glob("*.parquet")
        return table_preview(max(files, key=lambda file: pq.read_metadata(file).num_rows))


class PanelDataset(TablesDataset):
    def read(self, path: Path) -> Panel:
        return Panel.from_tables(super().read(path))

    def write(self, data: Any, path: Path) -> None:
        super().write(data.tables(), path)


class FileDataset(AtomicDataset):
    def read(self, path: Path) -> bytes:
        return path.read_bytes()

    def write(self, data: bytes, path: Path) -> None:
        path.write_bytes(data)


class JsonDataset(AtomicDataset):
    def read(self, path: Path) -> Any:
        return json.loads(path.read_bytes())

    def write(self, data: Any, path: Path) -> None:
        path.write_text(json.dumps(data))


class ManifestDataset(JsonDataset):
    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load()))


class ChartDataset(JsonDataset):
    """A Plotly figure as a dictionary."""

    def preview(self) -> PlotlyPreview:
        return PlotlyPreview(self.load())

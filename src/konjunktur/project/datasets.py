"""Versioned datasets that are written atomically and know what they were made from."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, NewType

import pandas as pd
import pyarrow.parquet as pq
from kedro.io import AbstractVersionedDataset, Version
from kedro.io.core import VersionNotFoundError
from kedro_datasets.json import JSONDataset

from konjunktur.arrays import Tables
from konjunktur.forecast_tables import by_model, read_table, write_table
from konjunktur.forecasts import ByModel
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel
from konjunktur.project.versions import (
    FINGERPRINT,
    FORMAT,
    link_or_copy,
    share_unchanged,
)
from konjunktur.runtime.claims import PARTIAL, claim
from konjunktur.runtime.digests import content_digest
from konjunktur.runtime.formats import FORMAT_VERSION, check_format

PREVIEW_ROWS = 40
# More than the last, so that a setting which is tried and taken back costs nothing.
COMPARED_VERSIONS = 3
# kedro-viz tells the kind of a preview by the name of its type.
TablePreview = NewType("TablePreview", dict)
PlotlyPreview = NewType("PlotlyPreview", dict)
JSONPreview = NewType("JSONPreview", str)


class AtomicDataset(AbstractVersionedDataset):
    """A version appears whole or not at all.

    In a run it has the fingerprint of all that it is made from, and loads only a version with the
    same: the run's own, or else the newest. Outside a run it loads any.
    """

    # Whether a run holds the value, which no node can change, until its last reader is done.
    is_held: ClassVar[bool] = False

    def __init__(
        self,
        filepath: str,
        version: Version | None = None,
        fingerprint: str = "",
        metadata: Any = None,
    ) -> None:
        super().__init__(PurePosixPath(filepath), version or Version(None, None))
        self.folder, self.fingerprint, self.metadata = Path(filepath), fingerprint, metadata
        self.held: Any = None

    @abstractmethod
    def read(self, path: Path) -> Any: ...

    @abstractmethod
    def write(self, data: Any, path: Path) -> None: ...

    def load(self) -> Any:
        return self.held or self.hold(self.read(self.load_path()))

    def hold(self, data: Any) -> Any:
        self.held = data if self.is_held and self.fingerprint else None
        return data

    def _release(self) -> None:
        super()._release()
        self.held = None

    def load_path(self) -> Path:
        path = Path(self._get_load_path())
        if (stamp := path.with_name(FORMAT)).exists():
            check_format(int(stamp.read_text()), path)
        return path

    def save(self, data: Any) -> None:
        with self.new_version() as folder:
            self.write(data, folder / self.folder.name)
            (folder / FINGERPRINT).write_text(self.fingerprint)
            (folder / FORMAT).write_text(str(FORMAT_VERSION))
            recent = self.list_versions(full_path=False)[:COMPARED_VERSIONS]
            share_unchanged(folder, [self.folder / version for version in recent])
        if not (self._version and self._version.load):
            self.hold(data)

    def renew(self) -> None:
        """Make a stored version this run's too, since a notebook loads the newest."""
        stored = self.load_path()
        with self.new_version() as folder:
            for path in (stored, stored.with_name(FINGERPRINT), stored.with_name(FORMAT)):
                link_or_copy(path, folder / path.name)

    @contextmanager
    def new_version(self) -> Iterator[Path]:
        home = Path(self._get_save_path()).parent
        with claim(self.folder, PARTIAL) as partial:
            partial.mkdir()
            yield partial
            partial.rename(home)

    def checksum(self) -> str:
        return content_digest(self.load_path())

    def list_versions(self, full_path: bool = True) -> list[str]:
        """Newest first. Kedro's own search would read brackets in a folder's name as a pattern."""
        paths = sorted(self.folder.glob(f"[!.]*/{self.folder.name}"), reverse=True)
        return [path.as_posix() if full_path else path.parent.name for path in paths]

    def resolve_load_version(self) -> str:
        assert self._version
        asked, own = self._version
        stored = sorted(self.list_versions(full_path=False), key=lambda version: version != own)
        for version in [asked] if asked else stored:
            stamp = self.folder / version / FINGERPRINT
            if not self.fingerprint or (stamp.exists() and stamp.read_text() == self.fingerprint):
                return version
        raise VersionNotFoundError(f"{self.folder} holds no version to load. Run its study first.")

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
        return table_preview(self.load_path())


class ForecastsDataset(TableDataset):
    """Kept as one tidy table, which is what a notebook loads. Nodes get labelled arrays."""

    is_held = True

    def read(self, path: Path) -> Any:
        return by_model(read_table(path)) if self.fingerprint else read_table(path)

    def write(self, data: ByModel, path: Path) -> None:
        write_table(data, path)


class BacktestDataset(TableDataset):
    """A notebook loads the table. Nodes pass on the file's bytes."""

    def read(self, path: Path) -> Any:
        return path.read_bytes() if self.fingerprint else read_table(path)

    def write(self, data: bytes, path: Path) -> None:
        path.write_bytes(data)


class ScheduleDataset(TableDataset):
    def read(self, path: Path) -> Schedule:
        return Schedule.from_table(super().read(path))

    def write(self, data: Schedule, path: Path) -> None:
        super().write(data.table(), path)


class TablesDataset(AtomicDataset):
    """Named tables, as a folder of Parquet files."""

    def read(self, path: Path) -> Any:
        return {file.stem: pd.read_parquet(file) for file in sorted(path.glob("*.parquet"))}

    def write(self, data: Tables, path: Path) -> None:
        path.mkdir()
        for name, table in data.items():
            table.to_parquet(path / f"{name}.parquet", index=False)

    def preview(self) -> TablePreview:
        files = self.load_path().glob("*.parquet")
        return table_preview(max(files, key=lambda file: pq.read_metadata(file).num_rows))


class PanelDataset(TablesDataset):
    is_held = True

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
        return JSONDataset(filepath=path.as_posix()).load()

    def write(self, data: Any, path: Path) -> None:
        JSONDataset(filepath=path.as_posix(), save_args={"indent": None}).save(data)


class ManifestDataset(JsonDataset):
    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load()))


class ChartDataset(JsonDataset):
    """A Plotly figure as a dictionary."""

    def preview(self) -> PlotlyPreview:
        return PlotlyPreview(self.load())

"""Read the files that a study names: a path, or `shipped:`, `download:` or `calendar:`."""

import os
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from konjunktur.errors import UserError, suggestion
from konjunktur.runtime.locations import SHIPPED, project_folder
from konjunktur.sources.calendars import calendar_file
from konjunktur.sources.retries import LARGEST_FILE, Client, RequestFailed

MIRROR_VARIABLE = "KONJUNKTUR_DATA_MIRROR"
TABLES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xlsm", ".ods", ".parquet", ".zip")


@cache
def registry() -> dict[str, tuple[str, str]]:
    """The SHA-256 and the pinned address of each public file."""
    lines = Path(__file__).with_name("registry.txt").read_text(encoding="utf-8").splitlines()
    return {name: (checksum, url) for name, checksum, url in map(str.split, lines)}


@dataclass(frozen=True)
class Files:
    """One run's files. Each is read once, so that every stage means the same bytes."""

    downloads: Path = field(default_factory=lambda: project_folder() / "data/01_raw/downloads")
    contents: dict[str, bytes] = field(default_factory=dict, repr=False)
    parsed: dict[str, Any] = field(default_factory=dict, repr=False)  # by the settings used

    def read(self, reference: str) -> bytes:
        if reference not in self.contents:
            scheme, _, name = reference.partition(":")
            maker = {"download": self.download, "calendar": calendar_file}.get(scheme)
            self.contents[reference] = maker(name) if maker else read_path(locate(reference))
        return self.contents[reference]

    def listed(self, reference: str) -> list[str]:
        """A folder's tables, without hidden files and Excel's locks. Else the file itself."""
        if reference in self.contents or not (folder := locate(reference)).is_dir():
            return [reference]
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in TABLES)
        return [str(path) for path in paths if not path.name.startswith((".", "~$"))]

    def exists(self, reference: str) -> bool:
        scheme, _, name = reference.partition(":")
        return name in registry() if scheme == "download" else locate(reference).exists()

    def download(self, name: str) -> bytes:
        """An intact copy from the mirror, from an earlier download, or from the network."""
        if name not in registry():
            raise UserError(f"'{name}' is no known download. {suggestion(name, registry())}")
        checksum, url = registry()[name]
        mirror = os.environ.get(MIRROR_VARIABLE, project_folder() / "../shared/data")
        mirrored, target = Path(mirror, name), self.downloads / name
        for path in (mirrored, target):
            if path.is_file() and sha256(content := read_path(path)).hexdigest() == checksum:
                return content

        import pooch

        def downloader(url: str, file: str, _: object) -> None:
            client = Client()
            Path(file).write_bytes(client.with_retries(lambda: client.get(url)))

        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(url, checksum, target.name, target.parent, downloader=downloader)
        except (RequestFailed, OSError, ValueError) as error:
            cause = "its checksum is wrong" if type(error) is ValueError else str(error)
            damaged = f" The copy at {mirrored} has the wrong checksum." * mirrored.is_file()
            raise UserError(
                f"Cannot download {name} ({cause}).{damaged}\nFetch {url}\n"
                f"and save it as {target},\nor set {MIRROR_VARIABLE} to a folder that holds {name}."
            ) from None
        return read_path(target)


def locate(reference: str) -> Path:
    """A relative path counts from the current folder, or else from the project's."""
    scheme, _, name = reference.partition(":")
    if scheme == "shipped":
        return SHIPPED / name
    path = Path(reference).expanduser()
    return next((at for at in (path, project_folder() / path) if at.exists()), path)


def read_path(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{path} is larger than 1 GB, which is the limit.")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None

"""Find and read the files that a study names: `shipped:NAME`, `download:NAME` or a path."""

import os
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from konjunktur.errors import UserError, suggestion
from konjunktur.runtime.locations import SHIPPED, project_folder

LARGEST_FILE = 10**9
MIRROR_VARIABLE = "KONJUNKTUR_DATA_MIRROR"
TIMEOUT_SECONDS = 30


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
            found = self.download(name) if scheme == "download" else read_path(locate(reference))
            self.contents[reference] = found
        return self.contents[reference]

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

        pooch.get_logger().setLevel("WARNING")
        try:
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            pooch.retrieve(url, checksum, target.name, target.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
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

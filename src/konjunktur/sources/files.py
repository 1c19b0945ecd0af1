"""Find the file that a study names: `shipped:NAME`, `download:NAME` or a path."""

import os
from functools import cache
from hashlib import file_digest
from pathlib import Path

from konjunktur.errors import UserError, suggestion
from konjunktur.runtime.locations import SHIPPED

LARGEST_FILE = 10**9
MIRROR_VARIABLE = "KONJUNKTUR_DATA_MIRROR"
DOWNLOADS = Path("data/01_raw/downloads")
TIMEOUT_SECONDS = 30


@cache
def registry() -> dict[str, tuple[str, str]]:
    """The SHA-256 and the pinned address of each public file."""
    lines = Path(__file__).with_name("registry.txt").read_text(encoding="utf-8").splitlines()
    return {name: (checksum, url) for name, checksum, url in map(str.split, lines)}


def is_intact(path: Path, checksum: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest() == checksum


def download(name: str) -> Path:
    """An intact copy from the mirror, from an earlier download, or from the network."""
    if name not in registry():
        raise UserError(f"'{name}' is no known download. {suggestion(name, registry())}")
    checksum, url = registry()[name]
    mirrored = Path(os.environ.get(MIRROR_VARIABLE, "../shared/data")) / name
    target = (DOWNLOADS / name).absolute()
    for path in (mirrored, target):
        if is_intact(path, checksum):
            return path

    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        pooch.retrieve(url, checksum, target.name, target.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        damaged = f" The copy at {mirrored} has the wrong checksum." if mirrored.is_file() else ""
        raise UserError(
            f"Cannot download {name} ({cause}).{damaged}\nFetch {url}\nand save it as {target},\n"
            f"or set {MIRROR_VARIABLE} to a folder that holds {name}."
        ) from None
    return target


def locate(reference: str) -> Path:
    scheme, _, name = reference.partition(":")
    if scheme == "download":
        return download(name)
    return SHIPPED / name if scheme == "shipped" else Path(reference).expanduser()


def read_file(reference: str) -> bytes:
    path = locate(reference)
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{reference} is larger than 1 GB, which is the limit.")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None

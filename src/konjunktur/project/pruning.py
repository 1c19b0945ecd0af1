"""Delete old versions of a project's datasets."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from konjunktur.editions.edition import EDITIONS, PERIOD
from konjunktur.errors import UserError
from konjunktur.project.versions import FINGERPRINT, FORMAT, VERSION, dataset_folders
from konjunktur.runtime.claims import PARTIAL, claim, sweep
from konjunktur.runtime.formats import check_format
from konjunktur.runtime.publishing import MANIFEST

# Each side makes its claim and then looks for the other's, so at least one of them sees it.
RUN, PRUNE = "run", "prune"
WAIT_SECONDS = 0.2
# What file managers leave in a folder that someone has looked at.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class Pruned(NamedTuple):
    versions: int
    freed_bytes: int


@contextmanager
def pruning_held_off(data: Path) -> Iterator[Path]:
    """For the length of a run, which may load any version. It gives the run's claim."""
    with ExitStack() as stack:
        try:
            claimed = stack.enter_context(claim(data, RUN))
        except OSError as error:
            raise UserError(f"Cannot write to {data}: {error.strerror}.") from None
        sweep(data, RUN)
        while sweep(data, PRUNE):
            time.sleep(WAIT_SECONDS)
        yield claimed


def prune(data: Path, keep: int) -> Pruned:
    """Keep each dataset's newest versions, and those of the runs behind published files."""
    sizes = []
    try:
        with claim(data, PRUNE):
            if sweep(data, RUN):
                raise UserError(f"A run is at work in {data}. Prune when it has finished.")
            published = published_versions(data)
            for folder in dataset_folders(data):
                sweep(folder, PARTIAL)
                old = sorted(filter(is_version, folder.iterdir()))[:-keep]
                sizes += [delete(version) for version in old if version.name not in published]
    except OSError as error:
        raise UserError(f"Pruning stopped after {len(sizes)} versions: {error}.") from None
    return Pruned(len(sizes), sum(sizes))


def is_version(path: Path) -> bool:
    """A folder that holds anything more is someone's work."""
    if not VERSION.fullmatch(path.name) or path.is_symlink() or not path.is_dir():
        return False
    names = {each.name for each in path.iterdir()}
    return names - LITTER - {FORMAT} == {path.parent.name, FINGERPRINT}


def published_versions(data: Path) -> set[str]:
    versions = set()
    for path in published_manifests(data):
        try:
            manifest = json.loads(path.read_bytes())
            if isinstance(manifest, dict) and "dataset_versions" in manifest:
                check_format(manifest["format_version"], path)
                versions |= {manifest["version"], *manifest["dataset_versions"].values()}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UserError(
                f"{path} is damaged, so the versions behind it are unknown. Rerun its study, or "
                "move the file away. Nothing was deleted."
            ) from None
    return versions


def published_manifests(data: Path) -> set[Path]:
    """Also those in a linked folder, and in any `--out` that a stored version names. An edition
    holds its own data, and needs no version."""
    reporting = data / "08_reporting"
    found = {*reporting.rglob(MANIFEST), *reporting.glob(f"*/{MANIFEST}")}
    for stored in data.glob(f"07_model_output/*/{MANIFEST}/*/{MANIFEST}"):
        with suppress(ValueError, KeyError, TypeError):
            if out := json.loads(stored.read_bytes())["settings"]["report"]["out"]:
                found.add(data.parent / Path(out).expanduser() / MANIFEST)
    return {path for path in found if path.is_file() and not is_edition(path.parent)}


def is_edition(folder: Path) -> bool:
    return folder.parent.name == EDITIONS and bool(PERIOD.fullmatch(folder.name))


def delete(version: Path) -> int:
    """The bytes that no other version shares. It is renamed first, so no half of it remains."""
    files = [path.lstat() for path in version.rglob("*") if path.is_file()]
    with claim(version.parent, PARTIAL) as doomed:
        version.rename(doomed)
    return sum(file.st_size for file in files if file.st_nlink == 1)

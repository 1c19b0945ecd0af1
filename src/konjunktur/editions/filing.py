"""Publish a run and file it as its month's edition, and freeze an edition.

Both happen under the folder's lock. A frozen edition is never opened for writing again.
"""

from contextlib import suppress
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from stat import S_IWGRP, S_IWOTH, S_IWUSR
from typing import Any, NamedTuple

from konjunktur.editions.archive import Archive
from konjunktur.editions.edition import RELEASED, Edition
from konjunktur.errors import UserError, listing
from konjunktur.runtime.publishing import (
    MANIFEST,
    Publication,
    check_folder,
    locked,
    own_manifest,
    replace_files,
    settle,
)


class Run(NamedTuple):
    files: dict[str, bytes]
    manifest: dict[str, Any]
    data: dict[str, bytes]  # the files that only the edition gets


def publish_edition(run: Run, folder: Path) -> None:
    """Once its month is frozen, a run is a trial: it has the folder's files, but no edition."""
    archive, (files, manifest, data) = Archive(folder), run
    name = manifest["last_month_observed"]
    with locked(folder, files):
        catch_up(archive)
        if not (is_trial := archive.is_released(name)):
            check_edition(archive.home(name), files | data)
        replace_files(Publication(files, manifest := manifest | {"trial": is_trial}), folder)
        if not is_trial:
            file_edition(Publication(files | data, manifest), archive.home(name))


def check_edition(home: Path, files: dict[str, bytes]) -> None:
    if home.is_dir():
        settle(home)
    check_folder(home, files)


def file_edition(publication: Publication, home: Path) -> None:
    check_edition(home, publication.files)
    replace_files(publication, home)


def catch_up(archive: Archive) -> None:
    if results := archive.unfiled():
        file_edition(results.intact(), archive.home(results.name))
    for edition in archive.filed().values():
        if edition.is_released and not archive.is_released(edition.name):
            freeze(edition)


def freeze(edition: Edition) -> None:
    settle(edition.folder)
    (edition.folder / RELEASED).write_text(f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC\n")
    for name in (*edition.manifest["files"], MANIFEST, RELEASED):
        with suppress(OSError):  # It guards only against a slip in another program.
            path = edition.folder / name
            path.chmod(path.stat().st_mode & ~(S_IWUSR | S_IWGRP | S_IWOTH))


def release(folder: str | PathLike[str]) -> Path:
    """Freeze the edition of a folder's latest run, as the one that was published.

    Later runs of that month are trials, and later months are scored against this edition.

    Args:
        folder: Where `Result.save` or a study put its files.

    Returns:
        The edition's folder, which holds all its files.

    Raises:
        UserError: There is no edition, it has been edited, or a trial has followed its release.
    """
    archive = Archive(Path(folder).expanduser())
    if not archive.editions():
        raise UserError(f"{archive.folder} holds no results to release. Run the study first.")
    with locked(archive.folder):
        catch_up(archive)
        editions, latest = archive.filed(), own_manifest(archive.folder)
        edition = editions.get(latest.get("last_month_observed", "")) or editions[max(editions)]
        if edition.is_released and latest.get("trial"):
            raise UserError(
                f"The edition {edition.name} is already frozen, and the run since then was a "
                f"trial. To withdraw it, move {edition.folder} away and run again."
            )
        if not edition.is_released:
            if changed := edition.manifest["files"].keys() - edition.intact().files.keys():
                raise UserError(
                    f"{listing(sorted(changed))} in {edition.folder} is not as it was written. Run "
                    "the study again, which keeps a copy of what was edited."
                )
            freeze(edition)
    return edition.folder

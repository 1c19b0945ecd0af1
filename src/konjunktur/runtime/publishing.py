"""Replace a folder's published files all at once, and never another file."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Any, NamedTuple

from filelock import FileLock

from konjunktur.errors import UserError, listing
from konjunktur.runtime.digests import content_digest
from konjunktur.runtime.formats import check_format

MANIFEST = "manifest.json"
STAGING = ".konjunktur-staging"
LOCK = ".konjunktur-lock"


class Publication(NamedTuple):
    files: dict[str, bytes]
    manifest: dict[str, Any]


def own_manifest(folder: Path) -> dict[str, Any]:
    """That of the last run, or an empty one."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if "konjunktur" in manifest["packages"]:
            check_format(manifest["format_version"], folder / MANIFEST)
            files = {name: x for name, x in manifest["files"].items() if Path(name).name == name}
            return manifest | {"files": files}
    return {}


def own_files(folder: Path) -> dict[str, str | None]:
    """The files that the last run wrote, with their hashes."""
    manifest = own_manifest(folder)
    return {MANIFEST: None} | manifest["files"] if manifest else {}


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder in which these files could not be published. This leaves no trace."""
    refuse_unwritable(folder)
    refuse_foreign_files(folder, names)
    if held := [name for name in own_files(folder) if is_held(folder / name)]:
        raise UserError(
            f"{listing(held)} in {folder} is open in another program, or read-only. Close it and "
            "run again. No published file was changed."
        )


def refuse_unwritable(folder: Path) -> None:
    advice = "Choose another folder with --out."
    try:
        nearest = next(at for at in (folder, *folder.parents) if at.exists() or at.is_symlink())
        if nearest.is_file():
            raise UserError(f"{nearest} is a file. The results need a folder. {advice}")
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror or error}. {advice}") from None


def is_held(path: Path) -> bool:
    """Windows lets no one write or replace a file that Excel has open."""
    try:
        path.open("r+b").close()
    except PermissionError:
        # Elsewhere, a file that is only read-only can still be replaced.
        return os.name == "nt" or os.access(path, os.W_OK)
    except FileNotFoundError:
        pass
    return False


def refuse_foreign_files(folder: Path, names: Iterable[str]) -> None:
    present = [name for name in (*names, MANIFEST) if (folder / name).exists()]
    if foreign := [name for name in present if name not in own_files(folder)]:
        raise UserError(
            f"{folder} holds {listing(foreign)}, which Konjunktur did not write. Move that away, "
            "or choose another folder with --out."
        )


@contextmanager
def locked(folder: Path, names: Iterable[str] = ()) -> Iterator[None]:
    """One writer at a time, in a folder where these files can be published."""
    if not os.path.lexists(folder / LOCK):  # A refusal leaves no lock file either.
        check_folder(folder, names)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK):
        settle(folder)
        check_folder(folder, names)
        yield


def replace_files(publication: Publication, folder: Path) -> None:
    """The caller holds the lock."""
    hashes = {name: sha256(content).hexdigest() for name, content in publication.files.items()}
    manifest = json.dumps(publication.manifest | {"files": hashes}, indent=2, ensure_ascii=False)
    files = publication.files | {MANIFEST: manifest.encode()}
    try:
        stage(files, folder / STAGING / "new")
        earlier = own_files(folder)
        copies = keep_edited_files(folder, earlier)
        try:
            switch(folder, sorted({*files, *earlier}))
        except OSError:
            for copy in copies:  # The edited files are still in their places.
                copy.unlink()
            raise
    except OSError as error:
        raise UserError(
            f"Cannot publish in {folder}: {error}. If a file there is open in another "
            "program, close it and run again. The files published before are as they were."
        ) from None
    finally:
        with suppress(OSError):  # Links that remain show one whole run, until the next.
            settle(folder)


def stage(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, content in files.items():
        with (folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def keep_edited_files(folder: Path, written: dict[str, str | None]) -> list[Path]:
    """A published file that someone has changed since is their work. Gives the new copies."""
    copies = []
    for name, checksum in written.items():
        path = folder / name
        if checksum and path.is_file() and (found := content_digest(path)) != checksum:
            copy = path.with_stem(f"{path.stem}-edited-{found[:8]}")
            copies += [] if copy.exists() else [copy]
            shutil.copy2(path, copy)
    return copies


def switch(folder: Path, names: list[str]) -> None:
    """No system renames several files at once. So each file briefly becomes a link through
    `current`, and one rename turns `current` from the old files to the new."""
    staging = folder / STAGING
    (staging / "old").mkdir()
    try:
        (staging / "current").symlink_to("old", target_is_directory=True)
        for name in names:
            if (folder / name).exists():
                (staging / "old" / name).hardlink_to(folder / name)
    except OSError:  # Without links, as on many Windows folders, the renames follow one another.
        replace_in_turn(folder, sorted(names, key=lambda name: name == MANIFEST))
        return
    for name in names:
        (staging / "link").symlink_to(Path(STAGING, "current", name))
        (staging / "link").replace(folder / name)
    (staging / "link").symlink_to("new", target_is_directory=True)
    (staging / "link").replace(staging / "current")


def replace_in_turn(folder: Path, names: list[str]) -> None:
    """If one file cannot be replaced, those before it are put back."""
    new, backup = folder / STAGING / "new", folder / STAGING / "backup"
    backup.mkdir()
    for name in names:
        if (folder / name).exists():
            shutil.copy2(folder / name, backup / name)
    replaced = []
    try:
        for name in names:
            take_over(new / name, folder / name)
            replaced.append(name)
    except BaseException:
        put_back(backup, folder, replaced)
        raise


def take_over(source: Path, target: Path) -> None:
    if source.exists():
        source.replace(target)
    else:
        target.unlink(missing_ok=True)


def put_back(backup: Path, folder: Path, names: list[str]) -> None:
    stuck = []
    for name in names:
        try:
            take_over(backup / name, folder / name)
        except OSError:
            stuck.append(name)
    if stuck:
        kept = backup.rename(Path(mkdtemp(prefix="previous-", dir=folder), "files"))
        raise UserError(
            f"Publishing in {folder} failed midway, and {listing(stuck)} could not be put back, so "
            f"the folder mixes two runs. The old files are in {kept}. Close any program that has "
            "a file there open, and run again."
        )


def settle(folder: Path) -> None:
    """Turn the links back into plain files. This also tidies up after a killed run."""
    for path in folder.iterdir():
        if path.is_symlink() and path.readlink().parts[:1] == (STAGING,):
            if path.exists():
                path.resolve().replace(path)
            else:
                path.unlink()
    shutil.rmtree(folder / STAGING, ignore_errors=True)

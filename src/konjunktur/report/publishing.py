"""Replace a folder's published files all at once, and never another file."""

import json
import os
import shutil
from collections.abc import Iterable
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from konjunktur.errors import UserError, listing
from konjunktur.runtime.formats import check_format

MANIFEST = "manifest.json"
STAGING = ".konjunktur-staging"
LOCK = ".konjunktur-lock"


class Publication(NamedTuple):
    files: dict[str, bytes]
    manifest: dict[str, Any]


def own_files(folder: Path) -> dict[str, str | None]:
    """The files that the last run wrote, with their hashes."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if "konjunktur" in manifest["packages"]:
            check_format(manifest["format_version"], folder / MANIFEST)
            names = [name for name in manifest["files"] if Path(name).name == name]
            return {MANIFEST: None} | {name: manifest["files"][name] for name in names}
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return {}


def refuse_foreign_files(folder: Path, names: Iterable[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. The results need a folder.")
    present = [name for name in (*names, MANIFEST) if (folder / name).exists()]
    if foreign := [name for name in present if name not in own_files(folder)]:
        raise UserError(
            f"{folder} holds {listing(foreign)}, which Konjunktur did not write. Move that away, "
            "or choose another folder with --out."
        )


def publish(publication: Publication, folder: Path) -> None:
    hashes = {name: sha256(content).hexdigest() for name, content in publication.files.items()}
    manifest = json.dumps(publication.manifest | {"files": hashes}, indent=2, ensure_ascii=False)
    files = publication.files | {MANIFEST: manifest.encode()}
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK):
        settle(folder)
        refuse_foreign_files(folder, files)
        try:
            stage(files, folder / STAGING / "new")
            earlier = own_files(folder)
            keep_edited_files(folder, earlier)
            switch(folder, sorted({*files, *earlier}))
        finally:
            settle(folder)


def stage(files: dict[str, bytes], folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, content in files.items():
        with (folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def keep_edited_files(folder: Path, written: dict[str, str | None]) -> None:
    """A published file that someone has changed since is their work."""
    for name, checksum in written.items():
        if checksum and (path := folder / name).is_file():
            with path.open("rb") as file:
                found = file_digest(file, "sha256").hexdigest()
            if found != checksum:
                shutil.copy2(path, path.with_stem(f"{path.stem}-edited-{found[:8]}"))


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
        for name in sorted(names, key=lambda name: name == MANIFEST):
            if (staging / "new" / name).exists():
                (staging / "new" / name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
        return
    for name in names:
        (staging / "link").symlink_to(Path(STAGING, "current", name))
        (staging / "link").replace(folder / name)
    (staging / "link").symlink_to("new", target_is_directory=True)
    (staging / "link").replace(staging / "current")


def settle(folder: Path) -> None:
    """Turn the links back into plain files. This also tidies up after a killed run."""
    for path in folder.iterdir():
        if path.is_symlink() and path.readlink().parts[:1] == (STAGING,):
            if path.exists():
                path.resolve().replace(path)
            else:
                path.unlink()
    shutil.rmtree(folder / STAGING, ignore_errors=True)

"""Which study a user's file belongs to. The manifests of earlier runs tell."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from konjunktur.errors import UserError
from konjunktur.runtime.claims import claim, sweep
from konjunktur.runtime.digests import digest
from konjunktur.runtime.publishing import MANIFEST
from konjunktur.study.files import read_study_file, study_name


class DataFile(NamedTuple):
    """The file that some results were made from, and the folder that they went to."""

    reference: str
    out: str | None

    def is_same(self, file: Path, project: Path, folder: Path) -> bool:
        """Also when the file and its results, which are in `folder` now, were moved together."""
        then = project / Path(self.reference).expanduser()
        places = [then]
        if self.out and not then.exists():
            with suppress(ValueError):  # They may have been on two drives.
                way = os.path.relpath(then, project / self.out)
                places.append(Path(os.path.normpath(folder / way)))
        return any(place.exists() and place.samefile(file) for place in places)


def data_file_of(manifest: Path) -> DataFile | None:
    try:
        settings = json.loads(manifest.read_bytes())["settings"]
        return DataFile(settings["data"]["file"] or "FRED", settings["report"]["out"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def default_folder(project: Path, name: str) -> Path:
    return project / "data/08_reporting" / name


def owner(project: Path, name: str) -> DataFile | None:
    """By the study's published results, or its newest stored ones, or its file in conf/base."""
    stored = project.glob(f"data/07_model_output/{name}/{MANIFEST}/[!.]*/{MANIFEST}")
    for manifest in (default_folder(project, name) / MANIFEST, *sorted(stored, reverse=True)):
        if found := data_file_of(manifest):
            return found
    with suppress(UserError, KeyError, TypeError):
        settings = read_study_file(project / f"conf/base/study_{name}.yml")[name]
        return DataFile(str(settings["data"]["file"]), None)
    return None


@contextmanager
def name_for(file: Path, project: Path) -> Iterator[str]:
    """The first file of a name has it plain. Any other adds a hash of its place."""
    place = file.resolve()
    if place.is_relative_to(project.resolve()):
        place = place.relative_to(project.resolve())
    plain = study_name(file)
    hashed = f"{plain}_{digest(place.as_posix())[:6]}"
    with ExitStack() as stack:
        # Until a first run has published, only its claim shows that the plain name is taken.
        with suppress(OSError):  # The run says so itself if it cannot write.
            stack.enter_context(claim(project / "data", f"{plain}-{hashed}"))
        claims = sweep(project / "data", f"{plain}-*")
        if owner(project, hashed):
            yield hashed
        elif first := owner(project, plain):
            yield plain if first.is_same(file, project, default_folder(project, plain)) else hashed
        else:
            yield plain if all(hashed in path.name for path in claims) else hashed

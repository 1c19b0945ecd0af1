"""The versions of a project's datasets, as they lie on disk."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Beside each version's data. A version without the second file has format 1.
FINGERPRINT, FORMAT = "fingerprint.txt", "format_version.txt"
LAYERS = "03_primary", "04_feature", "06_models", "07_model_output"
VERSION = re.compile(r"\d{4}-\d\d-\d\dT\d\d\.\d\d\.\d\d\.\d{3}Z")


def dataset_folders(data: Path) -> Iterator[Path]:
    """Every folder that may hold versions. Links are not followed."""
    for layer in LAYERS:
        for folder, inner, _ in os.walk(data / layer):
            inner[:] = [name for name in inner if not (VERSION.fullmatch(name) or name[0] == ".")]
            yield Path(folder)


def share_unchanged(new: Path, earlier: list[Path]) -> None:
    """Turn each file that an earlier version has too into a hard link. Where none can be made,
    the file stays."""
    link = new / ".link"
    for path in [path for path in new.rglob("*") if path.is_file()]:
        for twin in (version / path.relative_to(new) for version in earlier):
            with suppress(OSError):
                if not twin.is_symlink() and filecmp.cmp(path, twin, shallow=False):
                    link.hardlink_to(twin)
                    link.replace(path)
                    break
        link.unlink(missing_ok=True)


def link_or_copy(source: Path, target: Path) -> None:
    if source.is_dir():
        target.mkdir()
        for path in source.iterdir():
            link_or_copy(path, target / path.name)
        return
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copy(source, target)

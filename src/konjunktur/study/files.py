"""Study files outside Kedro's configuration."""

import re
import unicodedata
from collections.abc import Callable
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from konjunktur.errors import UserError
from konjunktur.runtime.digests import digest

LONGEST_NAME = 60


def study_name(file: Path) -> str:
    letters = unicodedata.normalize("NFKD", file.stem).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "_", letters.lower()).strip("_")[:LONGEST_NAME]
    # Lost letters must not give two files one name.
    if sum(map(str.isalnum, file.stem)) > sum(map(str.isalnum, name)):
        name = f"{name}_{digest(file.stem)[:6]}".lstrip("_")
    # The prefix keeps a file called de_kreise.csv out of that study's results.
    return f"my_{name or 'file'}"


def heading(body: str) -> str:
    checksum = sha256(body.encode()).hexdigest()[:12]
    return (
        "# Edit and rerun with `konjunktur run THIS_FILE`, or copy to conf/base/ to keep it.\n"
        f"# Unedited, the settings below have the checksum {checksum}.\n"
    )


def is_unedited(path: Path) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace")
    body = text.split("\n", 2)[-1]
    return text == heading(body) + body


def write_study_file(folder: Path, name: str, settings: dict[str, Any]) -> Path:
    """Write beside any study file that someone has edited, never over it."""
    studies = {name: with_texts(settings, escaped)}
    body = yaml.safe_dump(studies, sort_keys=False, allow_unicode=True, width=200)
    paths = (folder / f"study_{name}{f'_{n}' if n > 1 else ''}.yml" for n in count(1))
    path = next(path for path in paths if not path.exists() or is_unedited(path))
    path.write_text(heading(body) + body, encoding="utf-8")
    return path


def read_study_file(path: Path) -> dict[str, Any]:
    try:
        studies = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"Cannot read the study file {path}: {error}") from None
    if not isinstance(studies, dict) or not all(isinstance(s, dict) for s in studies.values()):
        raise UserError(f"{path} is no study file: it must hold a name, and settings below that.")
    return with_texts(studies, unescaped)


def with_texts(value: Any, convert: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: with_texts(each, convert) for key, each in value.items()}
    if isinstance(value, list):
        return [with_texts(each, convert) for each in value]
    return convert(value) if isinstance(value, str) else value


def escaped(text: str) -> str:
    """In conf/base Kedro reads the file with OmegaConf, to which `${` starts an interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def unescaped(text: str) -> str:
    return re.sub(r"(?<!\\)(\\*)\1\\\$\{", r"\1${", text)


def changed(settings: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy with one setting changed, which is named like `data.file`.

    OmegaConf does this too, but would read `${` in a title or a file's name as its own syntax.
    """
    first, _, rest = key.partition(".")
    inner = settings.get(first)
    return settings | {
        first: changed(inner if isinstance(inner, dict) else {}, rest, value) if rest else value
    }


def with_changes(settings: dict[str, Any], changes: dict[str, str]) -> dict[str, Any]:
    """As given to `--set`."""
    for key, text in changes.items():
        settings = changed(settings, key, setting_value(text))
    return settings


def setting_value(text: str) -> Any:
    if text.isdecimal():  # YAML would read 010 as octal. A setting that is a number converts it.
        return text
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:  # Such as the unit %, which is plain text.
        return text


def overridden(settings: Any, overrides: Any) -> Any:
    """As Kedro lays conf/local over conf/base, but with all text taken as it is."""
    if not (isinstance(settings, dict) and isinstance(overrides, dict)):
        return overrides
    return settings | {key: overridden(settings.get(key), new) for key, new in overrides.items()}

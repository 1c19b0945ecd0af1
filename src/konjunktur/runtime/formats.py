"""The version of what is stored: datasets and published files."""

from pathlib import Path

from konjunktur.errors import UserError

# Raise it with any change that an earlier reader would misread, and migrate what that one wrote.
FORMAT_VERSION = 1


def check_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path} has format version {version}, and this release of Konjunktur knows only "
            f"versions up to {FORMAT_VERSION}. Upgrade it."
        )

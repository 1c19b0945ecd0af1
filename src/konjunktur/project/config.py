"""Kedro's configuration in a folder of any name, which Kedro would read as a pattern."""

import glob
from contextlib import suppress
from pathlib import Path
from typing import Any

from fsspec.implementations.local import LocalFileSystem
from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.framework.context.context import _convert_paths_to_absolute_posix
from kedro.io import CatalogConfigResolver
from omegaconf.errors import GrammarParseError, InterpolationResolutionError

from konjunktur.errors import UserError
from konjunktur.study.files import overridden

# `live` changes only where the data comes from, so a user's own settings hold there too.
LIVE, LOCAL = "live", "local"


class ConfFolder(LocalFileSystem):
    """Brackets in the folder's own path are plain text."""

    def __init__(self, root: str) -> None:
        super().__init__()
        self.root = Path(root)

    def glob(self, path: str) -> list[str]:
        pattern = str(Path(path).relative_to(self.root))
        # Unlike Path.glob, this finds files with a closing **.
        found = glob.glob(pattern, root_dir=self.root, recursive=True)  # noqa: PTH207
        return [(self.root.absolute() / name).as_posix() for name in found]


class ConfigLoader(OmegaConfigLoader):
    @staticmethod
    def _initialise_filesystem_and_protocol(conf_source: str) -> tuple[Any, str]:
        system, protocol = OmegaConfigLoader._initialise_filesystem_and_protocol(conf_source)
        return ConfFolder(conf_source) if protocol == "file" else system, protocol

    @staticmethod
    def _soft_merge(config: Any, env_config: Any, env_path: str | None = None) -> Any:
        """Both are resolved by now. Kedro would parse a plain `${` in them a second time."""
        return overridden(config, env_config)

    def __getitem__(self, key: str) -> dict[str, Any]:
        try:
            found = super().__getitem__(key)
        except (GrammarParseError, InterpolationResolutionError) as error:
            raise UserError(
                f"Cannot resolve {error.full_key} in {self.conf_source}: "
                f"{str(error).splitlines()[0]}. For the plain text ${{, write \\${{."
            ) from None
        if key == "parameters" and self.env == LIVE and key not in self:
            with suppress(MissingConfigException):
                return overridden(found, self.local()[key])
        return found

    def local(self) -> "ConfigLoader":
        """For conf/local alone."""
        source, patterns = self.conf_source, self.config_patterns
        loader = ConfigLoader(
            source, LOCAL, self.runtime_params, base_env=LOCAL, config_patterns=patterns
        )
        loader["globals"] = self["globals"]
        return loader


class ProjectResolver(CatalogConfigResolver):
    """Puts the project's folder before a path once the pattern is filled in. Kedro does so first,
    and then takes braces in the folder's name for placeholders."""

    def __init__(self, project: Path, entries: dict[str, Any], *arguments: Any) -> None:
        self.project = project
        plain = {name: entry for name, entry in entries.items() if not self.is_pattern(name)}
        super().__init__(entries | _convert_paths_to_absolute_posix(project, plain), *arguments)

    def resolve_pattern(self, ds_name: str) -> dict[str, Any]:
        return _convert_paths_to_absolute_posix(self.project, super().resolve_pattern(ds_name))

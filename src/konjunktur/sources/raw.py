"""A study's inputs as bytes, read once, so that all stages and the manifest mean the same data."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from konjunktur.errors import UserError
from konjunktur.sources import kreise
from konjunktur.sources.files import locate, read_file
from konjunktur.study import Study
from konjunktur.study.inputs import Map, Source

SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")


@dataclass(frozen=True)
class Raw:
    files: dict[str, bytes]

    @classmethod
    def gather(
        cls, sources: list[Source], files: list[str], fred: Callable[[str], bytes] | None
    ) -> Self:
        """Without `fred`, a source's file stands in for its FRED series."""
        contents: dict[str, bytes] = {}
        for source in sources:
            if source.fred and fred:
                if (name := f"FRED {source.fred}") not in contents:
                    contents[name] = fred(source.fred)
            elif source.file:
                files = [*files, source.file]
            else:
                raise UserError(f"{source.fred} has no 'file', so it needs a run with --env live.")
        return cls(contents | {name: read_file(name) for name in sorted(set(files))})

    def content(self, source: Source) -> tuple[str, bytes, Source]:
        """A source's name, its bytes and the settings to read them with."""
        if (name := f"FRED {source.fred}") in self.files:
            return name, self.files[name], Source(fred=source.fred)
        assert source.file
        return source.file, self.files[source.file], source

    def hashes(self) -> dict[str, str]:
        return {name: sha256(content).hexdigest() for name, content in self.files.items()}


def panel_inputs(study: Study) -> tuple[list[Source], list[str]]:
    data = study.data
    files = [data.series] if data.series else kreise.FILES if data.regions else []
    return [data, *study.covariates.values()], files


def reference_inputs(study: Study) -> tuple[list[Source], list[str]]:
    """What forecasts are compared with or drawn on. No forecast depends on these."""
    files = [study.spf.file] if study.spf else []
    return list(study.outside.values()), files + (map_files(study.map) if study.map else [])


def map_files(settings: Map) -> list[str]:
    if not settings.file.lower().endswith(".shp"):
        return [settings.file]
    parts = (settings.file[:-4] + suffix for suffix in SHAPEFILE_PARTS)
    return [settings.file, *(part for part in parts if locate(part).exists())]

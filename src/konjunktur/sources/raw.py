"""A study's inputs as bytes, so that all stages and the manifest mean the same data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Self

from konjunktur.errors import UserError
from konjunktur.sources import kreise
from konjunktur.sources.files import Files
from konjunktur.study.inputs import Inputs, Map, Source

SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")
FRED = "FRED "
FRED_NOTICE = (
    "This product uses the FRED® API but is not endorsed or certified by the "
    "Federal Reserve Bank of St. Louis."
)
Fred = Callable[[str], bytes]


@dataclass(frozen=True)
class Raw:
    files: dict[str, bytes] = field(repr=False)
    parsed: dict[str, Any] = field(default_factory=dict, repr=False)  # shared with `Files`

    @classmethod
    def of_panel(cls, inputs: Inputs, files: Files, fred: Fred | None = None) -> Self:
        """What the forecasts are made from."""
        data = inputs.data
        names = [data.series] if data.series else kreise.FILES if data.regions else []
        return cls.gather([data, *inputs.covariates.values()], names, files, fred)

    @classmethod
    def of_references(cls, inputs: Inputs, files: Files, fred: Fred | None = None) -> Self:
        """What forecasts are compared with or drawn on. No forecast depends on these."""
        names = [inputs.spf.file] if inputs.spf else []
        names += map_files(inputs.map, files) if inputs.map else []
        return cls.gather(list(inputs.outside.values()), names, files, fred)

    @classmethod
    def gather(
        cls, sources: list[Source], names: list[str], files: Files, fred: Fred | None = None
    ) -> Self:
        """Without `fred`, a source's file stands in for its FRED series."""
        contents: dict[str, bytes] = {}
        for source in sources:
            if source.fred and fred:
                if (name := FRED + source.fred) not in contents:
                    contents[name] = fred(source.fred)
            elif source.file:
                names = [*names, source.file]
            else:
                raise UserError(f"{source.fred} has no 'file', so it needs a run with --env live.")
        return cls(contents | {name: files.read(name) for name in sorted(set(names))}, files.parsed)

    def content(self, source: Source) -> tuple[str, bytes, Source]:
        """A source's name, its bytes and the settings to read them with."""
        if (name := f"{FRED}{source.fred}") in self.files:
            return name, self.files[name], Source(fred=source.fred)
        assert source.file
        return source.file, self.files[source.file], source

    def hashes(self) -> dict[str, str]:
        return {name: sha256(content).hexdigest() for name, content in self.files.items()}

    def credits(self) -> list[str]:
        """The notices that the publishers of these inputs ask for."""
        return [FRED_NOTICE] if any(name.startswith(FRED) for name in self.files) else []


def map_files(settings: Map, files: Files) -> list[str]:
    if not settings.file.lower().endswith(".shp"):
        return [settings.file]
    parts = (settings.file[:-4] + suffix for suffix in SHAPEFILE_PARTS)
    return [settings.file, *filter(files.exists, parts)]

"""A study's inputs as bytes, so that all stages and the manifest mean the same data."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, Protocol, Self

from konjunktur.errors import UserError
from konjunktur.sources import kreise
from konjunktur.sources.files import Files
from konjunktur.sources.layers import read_layer
from konjunktur.study.inputs import Covariate, Inputs, Map, Source
from konjunktur.study.judgement import Judgement

SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")
FRED = "FRED "
FRED_NOTICE = (
    "This product uses the FRED® API but is not endorsed or certified by the "
    "Federal Reserve Bank of St. Louis."
)


class Publishers(Protocol):
    """What a live run can fetch."""

    def fred(self, series: str) -> bytes: ...

    def table(self, url: str) -> bytes: ...

    def issues(self, server: str, covered: int, files: Files) -> list[str]: ...


@dataclass(frozen=True)
class Raw:
    files: dict[str, bytes] = field(repr=False)
    parsed: dict[str, Any] = field(default_factory=dict, repr=False)  # shared with `Files`
    updates: tuple[str, ...] = ()  # those of `files` that are laid over the data
    failures: dict[str, str] = field(default_factory=dict)  # of optional addresses

    @classmethod
    def of_panel(cls, inputs: Inputs, files: Files, live: Publishers | None = None) -> Self:
        """What the forecasts are made from."""
        data = inputs.data
        names = [
            *filter(None, [data.series, data.changes]),
            *(kreise.FILES if data.regions else []),
        ]
        updates = [name for reference in data.updates for name in files.listed(reference)]
        raw = cls.gather(list(data.measures.values()), names + updates, files, live)
        if live and data.bundesagentur:
            covered = read_layer(*raw.content(data)).last_month
            updates += live.issues(data.bundesagentur, covered, files)
        rest = cls.gather(list(inputs.covariates.values()), updates, files, live, raw.files)
        return replace(rest, updates=tuple(updates))

    @classmethod
    def of_references(cls, inputs: Inputs, files: Files, live: Publishers | None = None) -> Self:
        """What forecasts are compared with or drawn on. No forecast depends on these."""
        names = [inputs.spf.file] if inputs.spf else []
        if inputs.map:
            names += [*map_files(inputs.map, files), *filter(None, [inputs.data.changes])]
        return cls.gather(list(inputs.outside.values()), names, files, live)

    @classmethod
    def of_judgement(cls, study: Judgement, files: Files, live: Publishers | None = None) -> Self:
        """The paths that are pinned. No fit depends on these."""
        return cls.gather(study.path_sources, [], files, live)

    @classmethod
    def gather(
        cls,
        sources: list[Source],
        names: list[str],
        files: Files,
        live: Publishers | None = None,
        known: dict[str, bytes] | None = None,
    ) -> Self:
        """Unless the run is live, a source's file stands in for its FRED series or its address."""
        contents, failures = dict(known or {}), {}
        for source in sources:
            if not (live and (name := FRED + source.fred if source.fred else source.url)):
                if not source.file:
                    origin = source.fred or source.url
                    raise UserError(f"{origin} has no 'file', so it needs a run with --env live.")
                names = [*names, source.file]
            elif name not in contents:
                try:
                    contents[name] = live.fred(source.fred) if source.fred else live.table(name)
                except UserError as error:
                    if not (isinstance(source, Covariate) and source.optional):
                        raise
                    failures[name] = str(error)
        contents |= {name: files.read(name) for name in sorted(set(names))}
        return cls(contents, files.parsed, failures=failures)

    def content(self, source: Source) -> tuple[str, bytes, Source]:
        """A source's name, its bytes and the settings to read them with."""
        if (name := f"{FRED}{source.fred}") in self.files:
            return name, self.files[name], Source(fred=source.fred)
        name = str(source.url if source.url in self.files else source.file)
        return name, self.files[name], source

    def failure(self, source: Source) -> str | None:
        return self.failures.get(source.url or f"{FRED}{source.fred}")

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

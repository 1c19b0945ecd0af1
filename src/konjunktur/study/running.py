"""The settings of a run that change no number."""

from typing import Literal

from pydantic import Field

from konjunktur.runtime.cache import Cache
from konjunktur.runtime.locations import project_folder
from konjunktur.schema import Settings


class Report(Settings):
    title: str | None = None
    unit: str = ""
    language: Literal["en", "de"] = "en"
    subject: str | None = None  # what the headline says is rising or falling
    credits: list[str] = Field(default_factory=list)
    groups: list[str] | None = None
    out: str | None = None


class Compute(Settings):
    """Where the work is done."""

    workers: int | None = Field(default=None, ge=1)
    dask: str | None = None
    cache: str | None = "data/09_cache"
    cache_megabytes: float = Field(default=2000, gt=0)

    def open_cache(self) -> Cache:
        return Cache(project_folder() / self.cache if self.cache else None, self.cache_megabytes)

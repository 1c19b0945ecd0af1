"""The settings that say where a study's data is and how to read it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from konjunktur.schema import Month, Name, Period, Settings

Address = Annotated[str, Field(pattern=r"^https?://\S+$")]


class Source(Settings):
    """Dated values in a file. With `--env live`, a `fred` series takes the file's place."""

    file: str | None = None
    fred: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_]+$")
    url: Address | None = None
    sheet: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    value_column: str | None = None
    where: dict[str, str] = Field(default_factory=dict)
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None

    @model_validator(mode="after")
    def has_origin(self) -> Self:
        if not (self.file or self.fred or self.url):
            raise ValueError("give a 'file', a 'url' or a 'fred' series")
        if self.fred and self.url:
            raise ValueError("give a 'url' or a 'fred' series, not both")
        return self


class Data(Source):
    """The series to forecast, and how they add up."""

    updates: list[str] = Field(default_factory=list)  # files or folders, laid over `file`
    bundesagentur: Address | None = None  # where a live run finds the monthly issues
    weights: Source | None = None  # the labour force, by series and period
    counts: Source | None = None  # the rate's numerator
    changes: str | None = None  # a table of mergers and splits
    start: Period | None = None
    series: str | None = None
    regions: Literal["kreise"] | None = None
    level: Name = "series"
    parents: list[str] | None = None
    total: str | None = None
    aggregate: Literal["mean", "sum"] | None = None
    accept: list[str] = Field(default_factory=list)  # series whose suspicious values are real
    derive: Literal["year_on_year"] | None = None
    may_be_negative: bool = False
    upper_limit: float | None = None

    @field_validator("accept", "updates", mode="before")
    @classmethod
    def one_or_several(cls, ids: Any) -> Any:
        return [ids] if isinstance(ids, str | int) else ids

    @model_validator(mode="before")
    @classmethod
    def columns_of_the_same_file(cls, data: Any) -> Any:
        """Weights or counts without an origin of their own are read as the values are."""
        if not isinstance(data, dict):
            return data
        reading = {key: data[key] for key in Source.model_fields if key in data}
        for key in ("weights", "counts"):
            if isinstance(given := data.get(key), str):
                data = data | {key: {"file": given}}
            elif isinstance(given, dict) and not given.keys() & {"file", "fred", "url"}:
                data = data | {key: reading | given}
        return data

    @property
    def measures(self) -> dict[str, Source]:
        given = {"values": self, "weights": self.weights, "counts": self.counts}
        return {name: source for name, source in given.items() if source}

    @property
    def has_total(self) -> bool:
        return any(
            [self.series, self.regions, self.parents, self.aggregate, self.weights, self.counts]
        )

    @model_validator(mode="after")
    def is_consistent(self) -> Self:
        if self.derive and (self.series or self.regions or self.parents or self.aggregate == "sum"):
            raise ValueError("derived rates do not add up, so 'derive' allows no hierarchy")
        if (self.weights or self.counts) and (self.derive or self.aggregate == "sum"):
            raise ValueError("'weights' and 'counts' belong to rates, whose parents are means")
        if self.series and self.regions:
            raise ValueError("give 'series' or 'regions', not both")
        if self.level == "total":
            raise ValueError("'total' names the top level, so the bottom level needs another name")
        return self


class Covariate(Source):
    transform: Literal["level", "difference", "log_difference", "year_on_year"] = "level"
    # Months from the end of the period until its value is out, beyond the target's own delay.
    release_lag: int = Field(default=1, ge=0)
    known_ahead: bool = False  # Such as a calendar. It has no release lag.
    optional: bool = False  # A live run goes on without it, should its `url` fail.


class OutsideForecast(Source):
    """Someone else's forecasts of one series: at one `horizon`, or with an `origin_column`."""

    horizon: int | None = Field(default=None, ge=1)
    dated: Literal["origin", "target"] = "origin"
    origin_column: str | None = None
    series: str | None = None

    @model_validator(mode="after")
    def has_horizon(self) -> Self:
        if (self.horizon is None) == (self.origin_column is None):
            raise ValueError("give either 'horizon' or 'origin_column'")
        return self


class Survey(Settings):
    """The Survey of Professional Forecasters, and the target months of each comparison."""

    file: str
    windows: dict[str, tuple[Month, Month]]


class Map(Settings):
    file: str
    key: str | None = None


class Inputs(Settings):
    """All that a study reads."""

    data: Data
    covariates: dict[Name, Covariate] = Field(default_factory=dict)
    outside: dict[Name, OutsideForecast] = Field(default_factory=dict)
    spf: Survey | None = None
    map: Map | None = None

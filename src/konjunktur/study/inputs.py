"""The settings that say where a study's data is and how to read it."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from konjunktur.schema import Month, Name, Period, Settings


class Source(Settings):
    """Dated values in a file. With `--env live`, a `fred` series takes the file's place."""

    file: str | None = None
    fred: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_]+$")
    sheet: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    value_column: str | None = None
    where: dict[str, str] = Field(default_factory=dict)
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None

    @model_validator(mode="after")
    def has_origin(self) -> Self:
        if not self.file and not self.fred:
            raise ValueError("give a 'file' or a 'fred' series")
        return self


class Data(Source):
    """The series to forecast, and how they add up."""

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

    @field_validator("accept", mode="before")
    @classmethod
    def one_or_several(cls, ids: Any) -> Any:
        return [ids] if isinstance(ids, str | int) else ids

    @model_validator(mode="after")
    def is_consistent(self) -> Self:
        if self.derive and (self.series or self.regions or self.aggregate == "sum"):
            raise ValueError("derived rates do not add up, so 'derive' allows no hierarchy")
        if self.series and self.regions:
            raise ValueError("give 'series' or 'regions', not both")
        if self.level == "total":
            raise ValueError("'total' names the top level, so the bottom level needs another name")
        return self


class Covariate(Source):
    transform: Literal["level", "difference", "log_difference", "year_on_year"] = "level"
    # Months from the end of the period until its value is out, beyond the target's own delay.
    release_lag: int = Field(default=1, ge=0)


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

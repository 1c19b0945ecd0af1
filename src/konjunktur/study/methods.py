"""The settings of the stages around the models."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from konjunktur.schema import Month, Name, Settings

Reconciler = Literal["BU", "AHP", "PHA", "FP", "OLS", "WLSS", "WLSV", "MinT"]
Scheme = Literal["threshold", "max_entropy", "least_squares", "inverse_mse", "equal"]


class Backtest(Settings):
    """Which origins are forecast, and which of them are scored."""

    start: Month | None = None
    every: int = Field(default=1, ge=1)
    origins: int | None = Field(default=None, ge=1)
    score_from: Month | None = None
    score_until: Month | None = None
    # Also score the latest origins, some of whose outcomes are still to come.
    unfinished: bool = False


class Clustering(Settings):
    method: Literal["column", "pca", "tsne", "kmodes", "kprototypes", "comovement"] = "pca"
    column: str | None = None
    k: Annotated[int, Field(ge=1)] | Literal["auto"] = "auto"

    @model_validator(mode="after")
    def has_column(self) -> Self:
        if (self.method == "column") != (self.column is not None):
            raise ValueError("'method: column' and 'column' go together")
        return self


class Reconciliation(Settings):
    methods: list[Reconciler] = Field(default=["BU", "MinT"], min_length=1)
    # Each is the middle level of a further hierarchy, beside the study's own.
    clusterings: list[Name] = Field(default_factory=list)


class Ensemble(Settings):
    members: list[str] | None = Field(default=None, min_length=1)
    compare: list[Scheme] = Field(default_factory=list)
    threshold: float = Field(default=0.75, ge=0, le=1)
    entropy_window: int = Field(default=24, ge=8)


class Report(Settings):
    title: str | None = None
    unit: str = ""
    credits: list[str] = Field(default_factory=list)
    groups: list[str] | None = None
    out: str | None = None


class Compute(Settings):
    """Where the work is done. None of this changes a number."""

    workers: int | None = Field(default=None, ge=1)
    dask: str | None = None
    cache: str | None = "data/09_cache"
    cache_megabytes: float = Field(default=2000, gt=0)

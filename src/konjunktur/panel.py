"""A study's data: its series, what is known about them, and its covariates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints, backfilled, lagged
from konjunktur.hierarchy import Hierarchy
from konjunktur.history import History, fill_gaps
from konjunktur.months import YEAR, month_texts, parse_month
from konjunktur.schema import Settings


class Structure(Settings):
    """How a panel's values are to be understood."""

    levels: tuple[str, ...] = ("series",)  # from the bottom up, without the total
    total: str | None = None  # The top's name; a panel without one has no hierarchy.
    sums: bool = False
    year_on_year: bool = False
    may_be_negative: bool = False
    upper_limit: float | None = None


@dataclass(frozen=True)
class Panel:
    values: Floats  # series x month, as read, NaN where nothing was observed
    last_month: int
    series: pd.DataFrame  # id, name, weight, parents and features, sorted by id
    covariates: pd.DataFrame  # name, month, released, value
    structure: Structure

    @property
    def months(self) -> Ints:
        return np.arange(self.last_month - self.values.shape[1] + 1, self.last_month + 1)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        structure = self.structure
        return Hierarchy.build(self.series, list(structure.levels), structure.total, structure.sums)

    def hierarchy_through(self, level: str, labels: Ints) -> Hierarchy:
        """A second hierarchy, whose middle level is the given groups."""
        series = self.series.assign(**{level: labels})
        structure = self.structure
        return Hierarchy.build(series, [structure.levels[0], level], "Total", structure.sums)

    @property
    def features(self) -> pd.DataFrame:
        parents = self.structure.levels[1:]
        others = ["id", "name", "weight", *parents, *(f"{level}_name" for level in parents)]
        return self.series.drop(columns=others, errors="ignore")

    @cached_property
    def target(self) -> Floats:
        """What is forecast and scored: the values, or the rate derived from them."""
        if self.structure.year_on_year:
            return 100 * (self.values / lagged(self.values, YEAR, np.nan) - 1)
        return self.values

    @cached_property
    def actuals(self) -> Floats:
        """The target of every node, as node x month."""
        return self.hierarchy.add_up(self.target)

    @cached_property
    def last_observed(self) -> Ints:
        """Each series' last month with a value. A parent ends with its slowest child."""
        own = self.last_month - np.argmax(np.isfinite(self.target[:, ::-1]), axis=1)
        parents = [pd.Series(own).groupby(at).min() for at in self.hierarchy.parents.values()]
        return np.concatenate([own, *parents])

    @cached_property
    def filled(self) -> Floats:
        """The target without gaps, at its first value before it starts, for adding up live."""
        return backfilled(fill_gaps(self.target))

    def outcomes(self, origins: Ints, horizon: int) -> Floats:
        """What came after each origin, as node x origin x horizon."""
        padded = np.pad(self.actuals, ((0, 0), (0, horizon)), constant_values=np.nan)
        return padded[:, (origins - self.months[0])[:, None] + np.arange(1, horizon + 1)]

    def covariate_values(self, dated: Literal["released", "month"]) -> pd.DataFrame:
        """Month x covariate, each value carried forward from its release or from its own month."""
        wide = self.covariates.pivot(index=dated, columns="name", values="value")
        wide = wide[self.covariates["name"].unique()].sort_index().ffill()
        return wide.reindex(month_texts(self.months), method="ffill").astype(float)

    def history(self, values: Floats, groups: Ints) -> History:
        covariates = self.covariate_values("released").to_numpy().T
        return History(values, self.last_month, covariates, groups)

    def continued(self, forecasts: Floats) -> Floats:
        """The series' filled values, each followed from its own last month by its forecasts."""
        count, horizon = forecasts.shape
        paths = np.pad(self.filled, ((0, 0), (0, horizon)), constant_values=np.nan)
        ahead = (self.last_observed[:count] - self.months[0])[:, None] + np.arange(1, horizon + 1)
        np.put_along_axis(paths, ahead, forecasts, axis=1)
        return paths

    def within_limits(self, forecasts: Floats, origins: Ints) -> Floats:
        """Clip node x origin x horizon. Zero is a limit for as long as no value has been below."""
        been_negative = np.maximum.accumulate((self.target < 0).any(axis=0))
        unbounded = been_negative[origins - self.months[0]] | self.structure.may_be_negative
        limit = self.structure.upper_limit
        upper = np.full(len(forecasts), np.inf if limit is None else limit)
        if self.structure.sums and len(forecasts) == len(self.hierarchy.nodes):
            upper = self.hierarchy.add_up(upper[: len(self.values)])
        return np.clip(forecasts, np.where(unbounded, -np.inf, 0.0)[:, None], upper[:, None, None])

    @property
    def observations(self) -> pd.DataFrame:
        """The values as a tidy table of id, month and value."""
        cells = pd.MultiIndex.from_product(
            [self.series["id"], month_texts(self.months)], names=["id", "month"]
        )
        return pd.DataFrame({"value": self.values.ravel()}, cells).reset_index()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "observations": self.observations,
            "series": self.series,
            "covariates": self.covariates,
            "structure": pd.DataFrame({"json": [self.structure.model_dump_json()]}),
        }

    @classmethod
    def from_tables(cls, tables: dict[str, pd.DataFrame]) -> Self:
        observations, series = tables["observations"], tables["series"]
        return cls(
            observations["value"].to_numpy().reshape(len(series), -1),
            parse_month(observations["month"].iloc[-1]),
            series,
            tables["covariates"],
            Structure.model_validate_json(tables["structure"]["json"].item()),
        )

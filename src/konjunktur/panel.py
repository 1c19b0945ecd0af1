"""A study's data: its series, what is known about them, and its covariates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints, Tables, backfilled, lagged
from konjunktur.calendar import MONTHLY, Calendar
from konjunktur.covariates import by_period
from konjunktur.forecasts import positions
from konjunktur.hierarchy import Hierarchy, Weights
from konjunktur.history import History, fill_gaps
from konjunktur.schema import Settings


class Structure(Settings):
    """How a panel's values are to be understood."""

    calendar: Calendar = MONTHLY
    levels: tuple[str, ...] = ("series",)  # from the bottom up, without the total
    total: str | None = None  # The top's name; a panel without one has no hierarchy.
    sums: bool = False
    year_on_year: bool = False
    may_be_negative: bool = False
    upper_limit: float | None = None


@dataclass(frozen=True)
class Panel:
    values: Floats  # series x period, as read, NaN where nothing was observed
    last_period: int
    series: pd.DataFrame  # id, name, weight, parents and features, sorted by id
    covariates: pd.DataFrame  # name, month, released, value
    structure: Structure

    @property
    def calendar(self) -> Calendar:
        return self.structure.calendar

    @property
    def periods(self) -> Ints:
        return np.arange(self.last_period - self.values.shape[1] + 1, self.last_period + 1)

    def columns(self, periods: Ints) -> Ints:
        """Where these periods are along the last axis."""
        return periods - self.periods[0]

    @property
    def weights(self) -> Weights | None:
        return None if self.structure.sums else Weights.fixed(self.series["weight"].to_numpy(float))

    @cached_property
    def hierarchy(self) -> Hierarchy:
        structure = self.structure
        return Hierarchy.build(self.series, list(structure.levels), structure.total, self.weights)

    def hierarchy_through(self, level: str, groups: Ints) -> Hierarchy:
        """A second hierarchy, whose middle level is the given groups."""
        series, levels = self.series.assign(**{level: groups}), [self.structure.levels[0], level]
        return Hierarchy.build(series, levels, "Total", self.weights)

    @property
    def features(self) -> pd.DataFrame:
        parents = self.structure.levels[1:]
        others = ["id", "name", "weight", *parents, *(f"{level}_name" for level in parents)]
        return self.series.drop(columns=others, errors="ignore")

    @cached_property
    def target(self) -> Floats:
        """What is forecast and scored: the values, or the rate derived from them."""
        if self.structure.year_on_year:
            return 100 * (self.values / lagged(self.values, self.calendar.year, np.nan) - 1)
        return self.values

    @cached_property
    def actuals(self) -> Floats:
        """The target of every node, as node x period."""
        return self.hierarchy.add_up(self.target, self.periods)

    @cached_property
    def last_observed(self) -> Ints:
        """Each series' last period with a value. A parent ends with its slowest child."""
        own = self.last_period - np.argmax(np.isfinite(self.target[:, ::-1]), axis=1)
        parents = [pd.Series(own).groupby(at).min() for at in self.hierarchy.groupings.values()]
        return np.concatenate([own, *parents])

    @cached_property
    def filled(self) -> Floats:
        """The target without gaps, at its first value before it starts, for adding up live."""
        return backfilled(fill_gaps(self.target, self.calendar))

    def outcomes(self, origins: Ints, horizon: int) -> Floats:
        """What came after each origin, as node x origin x horizon."""
        padded = np.pad(self.actuals, ((0, 0), (0, horizon)), constant_values=np.nan)
        return padded[:, self.columns(origins)[:, None] + np.arange(1, horizon + 1)]

    def history(self, values: Floats) -> History:
        """Rows of values as a model sees them: with the covariates as they were released."""
        released = by_period(self.covariates, self.calendar, self.periods, "released")
        return History.of(values, self.last_period, self.calendar).with_covariates(released)

    def continued(self, forecasts: Floats) -> tuple[Floats, Ints]:
        """The series' filled values, each followed from its own last period by its forecasts,
        and the periods of that."""
        count, horizon = forecasts.shape
        paths = np.pad(self.filled, ((0, 0), (0, horizon)), constant_values=np.nan)
        ahead = self.columns(self.last_observed[:count])[:, None] + np.arange(1, horizon + 1)
        np.put_along_axis(paths, ahead, forecasts, axis=1)
        return paths, np.arange(self.periods[0], self.last_period + horizon + 1)

    @property
    def observations(self) -> pd.DataFrame:
        """The values as a tidy table of id, period and value."""
        cells = pd.MultiIndex.from_product(
            [self.series["id"], self.calendar.texts(self.periods)], names=["id", self.calendar.unit]
        )
        return pd.DataFrame({"value": self.values.ravel()}, cells).reset_index()

    def tables(self) -> Tables:
        return {
            "observations": self.observations,
            "series": self.series,
            "covariates": self.covariates,
            "structure": pd.DataFrame({"json": [self.structure.model_dump_json()]}),
        }

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        structure = Structure.model_validate_json(tables["structure"]["json"].item())
        calendar, series = structure.calendar, tables["series"]
        wide = tables["observations"].pivot(index="id", columns=calendar.unit, values="value")
        values = np.ascontiguousarray(wide.to_numpy()[positions(wide.index, series["id"])])
        return cls(
            values, calendar.parse(wide.columns[-1]), series, tables["covariates"], structure
        )

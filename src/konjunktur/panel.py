"""A study's data: its series, what is known about them, and its covariates."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints, Tables, lagged
from konjunktur.calendar import MONTHLY, Calendar
from konjunktur.covariates import by_period, by_series, covariate_table
from konjunktur.forecasts import positions
from konjunktur.gaps import fill_gaps
from konjunktur.hierarchy import Hierarchy, Weights
from konjunktur.history import History, Revision
from konjunktur.schema import Settings
from konjunktur.suspects import NEVER, Suspects

# From series x period and those periods, to any rows x period.
View = Callable[[Floats, Ints], Floats]


class Structure(Settings):
    """How a panel's values are to be understood."""

    calendar: Calendar = MONTHLY
    levels: tuple[str, ...] = ("series",)  # from the bottom up, without the total
    total: str | None = None  # The top's name; a panel without one has no hierarchy.
    sums: bool = False
    year_on_year: bool = False
    has_counts: bool = False  # The weights are a labour force, of which the values are per cent.
    may_be_negative: bool = False
    upper_limit: float | None = None


@dataclass(frozen=True)
class Panel:
    values: Floats  # series x period, as read, NaN where nothing was observed
    last_period: int
    series: pd.DataFrame  # id, name, weight, parents and features, sorted by id
    covariates: pd.DataFrame  # name, month, released, value, level, id
    structure: Structure
    suspects: Suspects = field(default_factory=lambda: Suspects.of([]))
    labour_force: Floats | None = None  # series x period, where the weights change

    @property
    def calendar(self) -> Calendar:
        return self.structure.calendar

    @property
    def periods(self) -> Ints:
        return np.arange(self.last_period - self.values.shape[1] + 1, self.last_period + 1)

    def columns(self, periods: Ints) -> Ints:
        """Where these periods are along the last axis."""
        return periods - self.periods[0]

    @cached_property
    def weights(self) -> Weights:
        started = np.maximum.accumulate(np.isfinite(self.values), axis=1)
        if self.labour_force is not None:
            return Weights(self.labour_force * started, int(self.periods[0]))
        last_start = np.argmax(started.all(axis=0))
        fixed = self.series["weight"].to_numpy(float)[:, None]
        return Weights(fixed * started[:, : last_start + 1], int(self.periods[0]))

    @cached_property
    def hierarchy(self) -> Hierarchy:
        levels, total, sums = list(self.structure.levels), self.structure.total, self.structure.sums
        return Hierarchy.build(self.series, levels, total, self.weights, sums)

    def hierarchy_through(self, level: str, groups: Ints) -> Hierarchy:
        """A second hierarchy, whose middle level is the given groups."""
        series, levels = self.series.assign(**{level: groups}), [self.structure.levels[0], level]
        return Hierarchy.build(series, levels, "Total", self.weights, self.structure.sums)

    @property
    def features(self) -> pd.DataFrame:
        parents = self.structure.levels[1:]
        others = [
            "id",
            "name",
            "official_type",
            "weight",
            *parents,
            *(f"{level}_name" for level in parents),
        ]
        return self.series.drop(columns=others, errors="ignore")

    def without(self, suspects: Suspects, periods: Ints) -> Floats:
        """The values of consecutive periods, with NaN for the given suspects."""
        values = self.values[:, self.columns(periods[0]) : self.columns(periods[-1]) + 1].copy()
        inside = suspects.select(
            (suspects.periods >= periods[0]) & (suspects.periods <= periods[-1])
        )
        values[inside.rows, inside.periods - periods[0]] = np.nan
        return values

    def as_target(self, values: Floats, periods: Ints) -> Floats:
        """What is forecast and scored: the values, or the rate derived from them."""
        if self.structure.year_on_year:
            return 100 * (values / lagged(values, self.calendar.year, np.nan) - 1)
        return values

    @cached_property
    def believed(self) -> Floats:
        """The values without those that are set aside in the last period."""
        return self.without(self.suspects.aside_at(self.last_period), self.periods)

    @cached_property
    def target(self) -> Floats:
        return self.as_target(self.believed, self.periods)

    def trusted(self, origin: int, view: View | None = None) -> Floats:
        """The target, or another view, to learn errors from at this origin or any later one.

        It lacks what was set aside at first sight, since a confirmation comes after its period.
        """
        suspects = self.suspects
        doubted = suspects.select(suspects.since <= np.maximum(suspects.periods, origin))
        return (view or self.as_target)(self.without(doubted, self.periods), self.periods)

    def spells(self, origins: Ints) -> list[Ints]:
        """The origins, split where a value that was believed at first is set aside."""
        later = self.suspects.since[self.suspects.since > self.suspects.periods]
        cuts = np.unique(np.searchsorted(origins, later))
        return [spell for spell in np.split(origins, cuts) if len(spell)]

    @cached_property
    def actuals(self) -> Floats:
        """The target of every node, as node x period."""
        return self.hierarchy.add_up(self.target, self.periods)

    @cached_property
    def last_observed(self) -> Ints:
        """Each series' last period with a value. A parent's is that of its slowest child."""
        own = self.last_period - np.argmax(np.isfinite(self.target[:, ::-1]), axis=1)
        parents = [pd.Series(own).groupby(at).min() for at in self.hierarchy.groupings.values()]
        return np.concatenate([own, *parents])

    @cached_property
    def filled(self) -> Floats:
        """Every node's target up to the last period, with estimates where a series has none."""
        return self.hierarchy.add_up(fill_gaps(self.target, self.calendar), self.periods)

    def outcomes(self, origins: Ints, horizon: int, target: Floats | None = None) -> Floats:
        """What came after each origin, as node x origin x horizon. A parent's outcome has the
        weights of its own period but, like its forecast, the children that the origin knew."""
        target = self.target if target is None else target
        padded = np.pad(target, ((0, 0), (0, horizon)), constant_values=np.nan)
        ahead = self.columns(origins)[:, None] + np.arange(1, horizon + 1)
        if self.labour_force is None:
            return self.hierarchy.add_up(padded[:, ahead], origins)
        weights = self.labour_force[:, np.minimum(ahead, len(self.periods) - 1)]
        weights = weights * (self.weights.at(origins) > 0)[..., None]
        return self.hierarchy.add_up_by(padded[:, ahead], weights)

    def like_for_like(self, values: Floats) -> Floats:
        """Node x period, without the periods in which a parent had other children than today."""
        whole = self.hierarchy.add_up(values[: len(self.values)], self.periods[-1:])
        return np.where(np.isnan(whole), np.nan, values)

    def counts(self, values: Floats, periods: Ints) -> Floats:
        """The persons behind every node's rates, by the labour force of these periods."""
        return values * self.hierarchy.sizes(periods) / 100

    def history(self, view: View | None = None) -> History:
        """The target, or another view of the values, as each origin saw it, with the covariates."""
        view, suspects = view or self.as_target, self.suspects
        revisions = []
        for origin in np.setdiff1d([suspects.since, suspects.until], NEVER).tolist():
            turned = suspects.periods[(suspects.since == origin) | (suspects.until == origin)]
            if turned.min() == origin:  # No earlier origin saw that value.
                continue
            # A view may look back a year.
            periods = np.arange(max(turned.min() - self.calendar.year, self.periods[0]), origin)
            before, after = (
                view(self.without(suspects.aside_at(at), periods), periods)
                for at in (origin - 1, origin)
            )
            rows, at = np.nonzero(np.isnan(before) != np.isnan(after))
            revisions.append(Revision(origin, rows, periods[at], before[rows, at], after[rows, at]))
        values = view(self.believed, self.periods)
        released = by_period(self.covariates, self.calendar, self.periods, "released")
        history = History.of(values, self.last_period, self.calendar).with_covariates(released)
        changed = tuple(each for each in revisions if len(each.rows))
        comparable = bool(self.structure.total) and not self.structure.sums
        return replace(history, revisions=changed, comparable=comparable)

    def regressors(self, horizon: int) -> dict[str, Floats]:
        return by_series(self.covariates, self.hierarchy, self.calendar, self.periods, horizon)

    @property
    def observations(self) -> pd.DataFrame:
        """The values as a tidy table of id, period and value."""
        cells = pd.MultiIndex.from_product(
            [self.series["id"], self.calendar.texts(self.periods)], names=["id", self.calendar.unit]
        )
        weights = {} if self.labour_force is None else {"weight": self.labour_force.ravel()}
        return pd.DataFrame({"value": self.values.ravel(), **weights}, cells).reset_index()

    def tables(self) -> Tables:
        suspects = self.suspects.table(self.series["id"], self.calendar)
        return ({"suspects": suspects} if len(suspects) else {}) | {
            "observations": self.observations,
            "series": self.series,
            "covariates": self.covariates,
            "structure": pd.DataFrame({"json": [self.structure.model_dump_json()]}),
        }

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        structure = Structure.model_validate_json(tables["structure"]["json"].item())
        calendar, series = structure.calendar, tables["series"]
        wide = tables["observations"].pivot(index="id", columns=calendar.unit)
        rows = positions(wide.index, series["id"])
        arrays = {
            name: np.ascontiguousarray(wide[name].to_numpy()[rows])
            for name in wide.columns.unique(0)
        }
        last = calendar.parse(wide.columns[-1][1])
        covariates = covariate_table([tables["covariates"]])
        panel = cls(
            arrays["value"], last, series, covariates, structure, labour_force=arrays.get("weight")
        )
        if (suspects := tables.get("suspects")) is None:
            return panel
        return replace(panel, suspects=Suspects.from_table(suspects, series["id"], calendar))

"""An edition's data and forecasts, under today's labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, known_mean
from konjunktur.calendar import YEAR
from konjunktur.covariates import covariate_table
from konjunktur.editions.edition import Edition
from konjunktur.forecasts import labels_of, positions
from konjunktur.panel import Panel
from konjunktur.suspects import Suspects

# The same data repeats half of its last two years' values, within this share of their size.
COMPARED_MONTHS, SHARE_REPEATED, LARGE_REVISION = 2 * YEAR, 0.5, 0.2
# What passing through a file, or another order of a sum, leaves of no difference.
ROUNDING = 1e-9
SAME_PAST = 0.002
PANEL_TABLES = "structure", "series", "observations", "covariates", "suspects"


@dataclass(frozen=True)
class Vintage:
    edition: Edition
    panel: Panel  # today's

    def table(self, name: str) -> pd.DataFrame:
        """A lone series may be named after its file, and a bottom level may have been renamed."""
        table, ids = self.edition.table(name), self.panel.series["id"]
        if len(ids) == 1 == table["id"].nunique():
            table = table.assign(id=ids.iloc[0])
        if "level" in table:
            table = table.replace(
                {"level": {table["level"].iloc[0]: self.panel.structure.levels[0]}}
            )
        return table

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """As published, but for `changed_parents`. `model` is the forecast without judgement."""
        table = self.table("forecasts")
        return table[~labels_of(table).isin(self.changed_parents)]

    @cached_property
    def own_panel(self) -> Panel | None:
        """Release 0.1.0's results may come without one."""
        if not self.edition.has("structure"):
            return None
        return Panel.from_tables(
            {name: self.edition.table(name) for name in PANEL_TABLES if self.edition.has(name)}
        )

    @cached_property
    def changed_parents(self) -> list[tuple[str, str]]:
        """Those that are made up otherwise today, unless their past has stayed as it was, as it
        does across a boundary change."""
        if (then := self.own_panel) is None:
            return []
        today, by_weight = self.panel, then.labour_force is None and self.panel.labour_force is None
        old, new = (compositions(each, by_weight) for each in (then, today))
        if not (others := [key for key in old.keys() & new.keys() if old[key] != new[key]]):
            return []
        periods = np.intersect1d(then.periods, today.periods)[-today.calendar.year :]
        before, after = (
            each.filled[np.ix_(positions(each.hierarchy.labels, others), each.columns(periods))]
            for each in (then, today)
        )
        gaps = known_mean(np.abs(after - before), 1, np.inf)
        return [
            key
            for key, differs in zip(
                others, gaps > SAME_PAST * known_mean(np.abs(before), 1), strict=True
            )
            if differs
        ]

    @cached_property
    def observations(self) -> pd.DataFrame:
        """Those that today's panel has a place for, with their `row` and `column` in it."""
        panel, calendar = self.panel, self.panel.calendar
        table = (
            self.table("observations")
            if self.edition.has("observations")
            else panel.observations[:0]
        )
        rows = pd.Index(panel.series["id"]).get_indexer(table["id"])
        columns = pd.Index(calendar.texts(panel.periods)).get_indexer(table[calendar.unit])
        return table.assign(row=rows, column=columns)[(rows >= 0) & (columns >= 0)]

    def laid_over(self, today: Floats, column: str) -> Floats:
        """What the edition did not hold counts as unchanged."""
        cells, then = self.observations, today.copy()
        if column in cells:
            then[cells["row"], cells["column"]] = cells[column]
        return np.where(np.isclose(then, today, rtol=ROUNDING, atol=0), today, then)

    @cached_property
    def values(self) -> Floats:
        return self.laid_over(self.panel.values, "value")

    @cached_property
    def is_same_data(self) -> bool:
        """Another measure, or an index on a new base, is no revision."""
        cells, then = self.observations.dropna(subset="value"), self.own_panel
        if then and then.structure.year_on_year != self.panel.structure.year_on_year:
            return False
        if cells.empty:
            return self.forecasts["id"].isin(self.panel.series["id"]).any()
        recent = cells[
            cells["column"] > cells["column"].max() - self.panel.calendar.periods(COMPARED_MONTHS)
        ]
        today = self.panel.values[recent["row"], recent["column"]]
        sizes = known_mean(np.abs(self.panel.values), 1)[recent["row"]]
        return bool(
            np.mean(np.abs(today - recent["value"]) <= LARGE_REVISION * sizes) >= SHARE_REPEATED
        )

    @property
    def revised(self) -> Bools:
        """Series x period: the values that were known, and are different now or withdrawn."""
        return np.isfinite(self.values) & (self.values != self.panel.values)

    def revisions(self) -> pd.DataFrame:
        return revision_table(self.panel, self.values, self.revised)

    def as_revised(self) -> Panel:
        """Today's panel without the values that have come in late."""
        values = np.where(np.isnan(self.values), np.nan, self.panel.values)
        return replace(self.panel, values=values)

    def as_then(self) -> Panel | None:
        """Today's panel with the edition's values and covariates, if any has been revised."""
        panel, edition = self.panel, self.edition
        covariates = self.covariates()
        force, same_force = panel.labour_force, True
        if (today := panel.labour_force) is not None:
            force = self.laid_over(today, "weight")
            same_force = np.array_equal(force, today, equal_nan=True)
        if same_force and covariates.equals(panel.covariates) and not self.revised.any():
            return None
        suspects, ids = Suspects.of([]), panel.series["id"]
        if edition.has("suspects"):
            doubted = self.table("suspects")
            known = doubted["id"].isin(ids) & (
                doubted[panel.calendar.unit] >= panel.calendar.text(panel.periods[0])
            )
            suspects = Suspects.from_table(doubted[known], ids, panel.calendar)
        return replace(
            panel, values=self.values, labour_force=force, covariates=covariates, suspects=suspects
        )

    def covariates(self) -> pd.DataFrame:
        today = self.panel.covariates
        if not self.edition.has("covariates"):
            return today
        then = covariate_table([self.edition.table("covariates")])
        values = today.drop(columns="value").merge(then, how="left")["value"].to_numpy()
        is_same = np.isnan(values) | np.isclose(values, today["value"], rtol=ROUNDING, atol=0)
        return today.assign(value=np.where(is_same, today["value"], values))


def compositions(panel: Panel, by_weight: bool) -> dict[tuple[str, str], tuple]:
    """For each parent: its series, and how they are added up."""
    tree, ids, weights = (
        panel.hierarchy,
        panel.series["id"].to_numpy(),
        panel.series["weight"].to_numpy(),
    )
    members = (
        np.split(tree.membership.indices, tree.membership.indptr[1:-1]) if tree.groupings else []
    )
    return {
        key: (
            tree.sums,
            sorted(
                zip(
                    ids[rows],
                    (by_weight * weights[rows] / weights[rows].sum()).round(9),
                    strict=True,
                )
            ),
        )
        for key, rows in zip(tree.labels[tree.series_count :], members, strict=True)
    }


def revision_table(panel: Panel, previous: Floats, revised: Bools) -> pd.DataFrame:
    rows, columns = np.nonzero(revised)
    periods = pd.array(panel.calendar.texts(panel.periods), dtype="str")
    return pd.DataFrame(
        {
            "id": panel.series["id"].array[rows],
            panel.calendar.unit: periods[columns],
            "previous": previous[rows, columns],
            "value": panel.values[rows, columns],
        }
    )

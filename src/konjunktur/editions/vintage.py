"""An edition's data and forecasts, under today's labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, known_mean
from konjunktur.calendar import YEAR
from konjunktur.covariates import covariate_table
from konjunktur.editions.edition import Edition
from konjunktur.panel import Panel
from konjunktur.suspects import Suspects

# The same data repeats half of its last two years' values, within this share of their size.
COMPARED_MONTHS, SHARE_REPEATED, LARGE_REVISION = 2 * YEAR, 0.5, 0.2
# What passing through a file, or another order of a sum, leaves of no difference.
ROUNDING = 1e-9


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
        """As published, with `model`, the forecast without judgement."""
        return self.table("forecasts")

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
        cells = self.observations.dropna(subset="value")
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

"""Everything that a finished study knows, with the views that several outputs share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Tables, changes, known_mean, known_median, ratio
from konjunktur.calendar import Calendar
from konjunktur.errors import UserError, suggestion
from konjunktur.evaluation.leaderboard import over_all_horizons
from konjunktur.evaluation.significance import BASELINES
from konjunktur.forecasts import ENSEMBLE, positions
from konjunktur.notes import Note, note_table
from konjunktur.panel import Panel
from konjunktur.report.words import Numerals
from konjunktur.sources.raw import Raw
from konjunktur.study import Study

MOST_GROUPS = 60
# Of the features, so many are ranked by unless the study names its own.
USUAL_GROUPINGS = 4


@dataclass(frozen=True)
class StudyResults:
    name: str
    study: Study
    raw: list[Raw]
    eda: Tables
    fits: dict[str, Tables]
    clusters: dict[str, Tables]
    panel: Panel
    ingestion: Tables
    forecasts: pd.DataFrame
    periods: pd.DataFrame
    calibration: Tables
    weights: pd.DataFrame
    leaderboard: pd.DataFrame
    significance: pd.DataFrame
    errors: Tables
    shapes: Tables | None = None
    structure: Tables | None = None
    covariate_gains: pd.DataFrame | None = None
    outside: pd.DataFrame | None = None
    outside_comparison: pd.DataFrame | None = None
    spf_comparison: pd.DataFrame | None = None

    @classmethod
    def of(cls, name: str, study: Study, **datasets: Any) -> Self:
        """From the stages' outputs, under their names in the catalog."""

        def family(prefix: str) -> dict[str, Any]:
            keys = [key for key in datasets if key.startswith(prefix)]
            return {key.removeprefix(prefix): datasets.pop(key) for key in keys}

        raw, eda, fits, clusters = map(family, ("raw", "eda_", "fits_", "clusters_"))
        return cls(name, study, list(raw.values()), eda, fits, clusters, **datasets)

    @property
    def calendar(self) -> Calendar:
        return self.panel.calendar

    @property
    def title(self) -> str:
        return self.study.report.title or self.name.replace("_", " ")

    @property
    def bottom(self) -> str:
        return self.panel.structure.levels[0]

    @cached_property
    def numerals(self) -> Numerals:
        """Series without a total may have any units, so the smallest gets its digits."""
        values = np.abs(self.panel.target)
        size, own = known_median(values.ravel()), known_median(values)
        if not self.panel.structure.total:
            size = np.append(own[own > 0], size).min()
        return Numerals.suiting(float(size), self.study.report.unit)

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """Each node's level, id and name, its value or estimate in the last period, and its
        past error."""
        panel = self.panel
        nodes = panel.hierarchy.nodes.merge(self.errors["by_series"], how="left")
        return nodes.assign(latest=panel.filled[:, -1], last_observed=panel.last_observed)

    @cached_property
    def live(self) -> pd.DataFrame:
        """The coming forecasts by node and then horizon, with the month or quarter as `period`."""
        steps = pd.DataFrame({"horizon": np.arange(1, self.study.horizon + 1)})
        wanted = self.panel.hierarchy.nodes[["level", "id"]].merge(steps, how="cross")
        cells = pd.MultiIndex.from_frame(self.forecasts[wanted.columns])
        table = self.forecasts.iloc[positions(cells, pd.MultiIndex.from_frame(wanted))]
        return table.rename(columns={self.calendar.unit: "period"}).reset_index(drop=True)

    def of_node(self, node: int) -> pd.DataFrame:
        return self.live[node * self.study.horizon :][: self.study.horizon]

    def by_node(self, column: str) -> Floats:
        """A column of the forecasts as node x horizon."""
        return self.live[column].to_numpy().reshape(-1, self.study.horizon)

    @cached_property
    def year_earlier(self) -> Floats:
        """The value a year before each forecast period, as node x horizon. A parent has none
        where it had other children then."""
        panel, horizon = self.panel, self.study.horizon
        past = panel.like_for_like(panel.actuals)
        padded = np.pad(past, ((0, 0), (self.calendar.year, horizon)), constant_values=np.nan)
        return padded[:, len(panel.periods) :][:, :horizon]

    @cached_property
    def headline(self) -> int:
        """The node that leads the report: the total, or the most typical series."""
        if self.panel.structure.total:
            return len(self.nodes) - 1
        moves = np.nan_to_num(changes(self.panel.target))
        moves = ratio(moves, np.linalg.norm(moves, axis=1, keepdims=True))
        return int(np.argmax(moves @ known_mean(moves, 0)))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return over_all_horizons(self.leaderboard, self.bottom)

    @property
    def benchmarks(self) -> list[str]:
        """The ensemble, and the better baseline if the study has one."""
        return [ENSEMBLE, *self.ranking.index[self.ranking.index.str.startswith(BASELINES)][:1]]

    def ensemble_scores(self, level: str | None = None) -> pd.DataFrame:
        board = self.leaderboard[self.leaderboard["model"] == ENSEMBLE]
        return board if level is None else board[board["level"] == level]

    @cached_property
    def scored_origins(self) -> list[str]:
        return sorted(self.errors["by_origin"]["origin"].unique())

    @cached_property
    def notes(self) -> pd.DataFrame:
        return pd.concat(
            [self.ingestion["notes"], *([self.shapes["notes"]] if self.shapes else [])]
        )

    @cached_property
    def fallbacks(self) -> pd.DataFrame:
        tables = {model: fit["fallbacks"] for model, fit in self.fits.items()}
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)

    @cached_property
    def all_notes(self) -> pd.DataFrame:
        """The notes on the data, and then the fallbacks, the latest first."""
        latest_first = self.fallbacks.sort_values("last_origin", ascending=False, kind="stable")
        fallbacks = note_table(
            Note(
                "fallback",
                row.id,
                f"{row.fallback} stood in for {row.model}: {row.reason}.",
                f"{row.first_origin} to {row.last_origin}",
            )
            for row in latest_first.itertuples()
        )
        return pd.concat([self.notes, fallbacks], ignore_index=True)

    @cached_property
    def groupings(self) -> dict[str, pd.Series]:
        """Each series' group, under each way of grouping that the report ranks by."""
        series, wanted = self.panel.series, self.study.report.groups
        if wanted is None:
            categories = self.panel.features.select_dtypes(exclude="number")
            few = [name for name, labels in categories.items() if labels.nunique() <= MOST_GROUPS]
            wanted = [*self.panel.structure.levels[1:], *few[:USUAL_GROUPINGS]]
        for name in set(wanted) - set(series):
            raise UserError(f"report.groups: no column '{name}'. {suggestion(name, series)}")
        labels = {name: series.get(f"{name}_name", series[name]) for name in wanted}
        return {name: each.astype("str").fillna("Unknown") for name, each in labels.items()}

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each group's latest value and forecasts, added up as parents are."""
        panel, count = self.panel, len(self.panel.values)
        paths = np.column_stack([self.nodes["latest"], self.by_node("forecast")])[:count]
        periods = panel.last_period + np.arange(self.study.horizon + 1)
        tables = []
        for name, labels in self.groupings.items():
            codes, groups = pd.factorize(labels, sort=True, use_na_sentinel=False)
            tree = panel.hierarchy_through("_group", codes)
            values = tree.add_up(paths, periods)[tree.levels["_group"]]
            table = pd.DataFrame({"grouping": name, "group": groups, "series": np.bincount(codes)})
            tables.append(table.assign(latest=values[:, 0], forecast=list(values[:, 1:])))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

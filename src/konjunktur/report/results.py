"""Everything that a finished study knows, with the views that several outputs share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Tables, changes, known_mean, known_median, ratio, stacked
from konjunktur.calendar import QUARTER, Calendar
from konjunktur.errors import UserError, suggestion
from konjunktur.evaluation.leaderboard import over_all_horizons
from konjunktur.evaluation.significance import BASELINES
from konjunktur.forecasts import ENSEMBLE, ByModel, positions
from konjunktur.methods.seasonal import Adjustment
from konjunktur.notes import Note, note_table
from konjunktur.panel import Panel
from konjunktur.report.words import Words, suitable_decimals
from konjunktur.sources.raw import Raw
from konjunktur.study import Study

UNEMPLOYMENT = "Unemployment"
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
    scenarios: pd.DataFrame
    judgement: Tables
    calibration: Tables
    weights: pd.DataFrame
    intervals: ByModel
    leaderboard: pd.DataFrame
    significance: pd.DataFrame
    errors: Tables
    review: Tables | None = None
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
        return self.words.translated(self.study.report.title or self.name.replace("_", " "))

    @property
    def subject(self) -> str | None:
        """A rate of a labour force is unemployment, unless the study says otherwise."""
        return self.study.report.subject or (
            UNEMPLOYMENT if self.panel.structure.has_counts else None
        )

    @property
    def credits(self) -> list[str]:
        notices = [notice for raw in self.raw for notice in raw.credits()]
        return list(
            map(self.words.translated, dict.fromkeys([*self.study.report.credits, *notices]))
        )

    @property
    def bottom(self) -> str:
        return self.panel.structure.levels[0]

    @cached_property
    def words(self) -> Words:
        """In the report's language. Series without a total may have any units, so the smallest
        gets its digits."""
        values, report = np.abs(self.panel.target), self.study.report
        size, own = known_median(values.ravel()), known_median(values)
        if not self.panel.structure.total:
            size = np.append(own[own > 0], size).min()
        decimals = suitable_decimals(float(size))
        return Words(decimals, report.unit, self.calendar, self.bottom, report.language)

    @property
    def english(self) -> Words:
        """For the terminal, Python and the manifest."""
        return replace(self.words, language="en")

    def level_name(self, level: str, say: Words) -> str:
        """The nodes of a level, or its one node."""
        names = self.nodes["name"][self.panel.hierarchy.levels[level]]
        return say.translated(names.iloc[0]) if len(names) == 1 else say.noun(level)[1]

    @property
    def has_top(self) -> bool:
        """Whether the last node stands for the whole panel: a total, or a lone series."""
        return bool(self.panel.structure.total) or len(self.panel.values) == 1

    def rows_of_the_top(self, table: pd.DataFrame) -> pd.DataFrame:
        top = self.nodes.iloc[-1]
        return table[(table["level"] == top["level"]) & (table["id"] == top["id"]) & self.has_top]

    @property
    def previous_edition(self) -> str | None:
        scored = (
            []
            if self.review is None
            else self.review["editions"].query("state == 'scored'")["edition"]
        )
        return max(scored, default=None)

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
    def adjusted(self) -> Floats:
        """Every node's history without its season, with estimates where it lacks values."""
        return Adjustment.of(self.panel.history(), self.panel.hierarchy).adjusted

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """What is ranked and mapped, as node x horizon, unrounded."""
        forecast = self.by_node("forecast")
        latest, error = (self.nodes[[name]].to_numpy() + 0 * forecast for name in ("latest", "mae"))
        return {
            "latest": latest,
            "forecast": forecast,
            "adjusted_change": self.by_node("adjusted") - self.adjusted[:, -1:],
            "p_rise": self.by_node("p_rise"),
            "change": forecast - latest,
            "change_on_year": forecast - self.year_earlier,
            "past_error": error,
        }

    @property
    def lead_step(self) -> int:
        """Where the trend is judged, counted from 0: a quarter ahead, as one month says little."""
        return min(self.study.horizon, self.calendar.periods(QUARTER)) - 1

    @cached_property
    def names(self) -> dict[str, str]:
        """By id, also of the series that were left out."""
        tables = [self.nodes, self.ingestion["names"]]
        return pd.concat(tables).drop_duplicates("id").set_index("id")["name"].to_dict()

    def named(self, key: str) -> str:
        name = self.names.get(key, key)
        return key if name == key else f"{name} ({key})"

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
        """The node that is drawn first: the total, or the most typical series."""
        if self.panel.structure.total:
            return len(self.nodes) - 1
        moves = np.nan_to_num(changes(self.panel.target))
        moves = ratio(moves, np.linalg.norm(moves, axis=1, keepdims=True))
        return int(np.argmax(moves @ known_mean(moves, 0)))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return over_all_horizons(self.leaderboard, self.bottom)

    @property
    def fair_measure(self) -> str:
        """Without a total, the series may have different units."""
        return "mase" if not self.has_top and self.ranking["mase"].notna().all() else "mae"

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
        return stacked({model: fit["fallbacks"] for model, fit in self.fits.items()}, "model")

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
        """Each group's `measures`, added up as parents are."""
        panel, count, tables = self.panel, len(self.panel.values), []
        a_year_before = (
            panel.last_period - self.calendar.year + np.arange(1, self.study.horizon + 1)
        )
        for name, labels in self.groupings.items():
            codes, groups = pd.factorize(labels, sort=True, use_na_sentinel=False)
            tree = panel.hierarchy_through("_group", codes)
            rows = tree.levels["_group"]
            sums = {
                key: tree.add_up(self.measures[key][:count], panel.periods[-1:])[rows]
                for key in ("latest", "forecast", "adjusted_change", "change")
            }
            earlier = tree.add_up(self.year_earlier[:count], a_year_before)[rows]
            sums["change_on_year"] = sums["forecast"] - earlier
            table = pd.DataFrame({"grouping": name, "group": groups, "series": np.bincount(codes)})
            tables.append(table.assign(**{key: list(each) for key, each in sums.items()}))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

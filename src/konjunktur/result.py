"""What `konjunktur.forecast` returns."""

import io
from datetime import UTC, datetime
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from konjunktur.editions.archive import Archive
from konjunktur.editions.filing import publish_edition
from konjunktur.editions.review import review_editions
from konjunktur.errors import UserError, suggestion
from konjunktur.methods.diagnostics.eda import describe_series
from konjunktur.methods.diagnostics.structural import analyse_structure
from konjunktur.methods.distribution import live
from konjunktur.methods.judgement.scenarios import distributions
from konjunktur.report import charts, outlook_tables
from konjunktur.report.attention import attention
from konjunktur.report.figures import safe
from konjunktur.report.results import StudyResults
from konjunktur.report.since import judgement_lines
from konjunktur.report.stage import gather_files, present, published_from
from konjunktur.sources.keys import find_node
from konjunktur.study import Study
from konjunktur.study.judgement import JUDGEMENT, MODEL

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_PATH_ROWS = 50_000_000
SHOWN_ROWS = 24


class Result:
    """A finished forecast. Its tables have the columns of the published files.

    In a quarterly study the column `month` is `quarter`. Each table is the caller's own copy, so
    editing one changes neither `plot` nor `save`.
    """

    def __init__(self, name: str, study: Study, datasets: dict[str, Any]) -> None:
        self._datasets = dict(datasets)
        self._backtest = self._datasets.pop("backtest")
        self._distribution = self._datasets.pop("distribution")
        self._assumptions = self._datasets.pop("assumptions")
        self._schedule = self._datasets.pop("schedule")
        self._results = StudyResults.of(name, study, **self._datasets)

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """The ensemble's forecast of each node and horizon, with its 80% and 95% bounds, without
        its season, and with the chance of a rise."""
        return self._results.forecasts.copy()

    @cached_property
    def periods(self) -> pd.DataFrame:
        """The averages of the quarters and years that end within the horizon, with their bounds."""
        return self._results.periods.copy()

    @cached_property
    def scenarios(self) -> pd.DataFrame:
        """Each scenario's forecasts. The scenario `model` is the forecast without judgement."""
        return self._results.scenarios.copy()

    @cached_property
    def judgement(self) -> pd.DataFrame:
        """Each event and pinned value of the judgement and the scenarios, with its reason, the
        `model`'s forecast of its period, and the `forecast` that follows."""
        return self._results.judgement["entries"].copy()

    @cached_property
    def history(self) -> pd.DataFrame:
        """The observed values of the series and their parents, and the same without the season."""
        return live.adjusted_history(self._results.panel)

    @cached_property
    def backtest(self) -> pd.DataFrame:
        """Every model's forecasts from the scored origins, beside the outcomes."""
        return pd.read_parquet(io.BytesIO(self._backtest))

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """Every model's errors by level and horizon, the best first."""
        return self._results.leaderboard.copy()

    @cached_property
    def notes(self) -> pd.DataFrame:
        """Each value set aside, gap, series left out and fallback: `kind, id, detail, month`."""
        return self._results.all_notes.copy()

    @cached_property
    def attention(self) -> list[str]:
        """What to know before trusting the forecasts, as on the report's first screen."""
        return attention(self._results, self._results.english)

    @cached_property
    def calibration(self) -> dict[str, pd.DataFrame]:
        """How the distribution did: `by_horizon`, the `reliability` of `p_rise`, and `years`."""
        return {name: table.copy() for name, table in self._results.calibration.items()}

    def paths(self, count: int = 500, seed: int = 0, scenario: str | None = None) -> pd.DataFrame:
        """Draw possible futures of all nodes together. Each adds up, and keeps the limits.

        Args:
            count: How many.
            seed: Another gives other draws.
            scenario: One of `scenarios`. By default the published forecast, with its judgement.

        Returns:
            A table of `path, level, id, month, value`, with the paths numbered from 1.
        """
        cells = len(self._results.live)
        if not isinstance(count, Integral) or not 1 <= count <= MOST_PATH_ROWS // cells:
            raise UserError(
                f"paths: give a whole number from 1 to {MOST_PATH_ROWS // cells:,}, not {count!r}. "
                "For more, call again with another seed."
            )
        if not isinstance(seed, Integral) or seed < 0:
            raise UserError(f"paths: the seed must be a whole number from 0 on, not {seed!r}.")
        panel = self._results.panel
        known = dict(distributions(panel, self._distribution, self._assumptions))
        published = known.pop(JUDGEMENT, known[MODEL])
        if scenario is not None and scenario not in known:
            raise UserError(
                f"paths: there is no scenario '{scenario}'. {suggestion(scenario, known)}"
            )
        chosen = published if scenario is None else known[scenario]
        return live.paths(panel, chosen, int(count), int(seed))

    def review(self, folder: str | PathLike[str]) -> dict[str, pd.DataFrame]:
        """Compare this forecast with the earlier editions in a folder. This writes nothing.

        Args:
            folder: Where earlier months were saved.

        Returns:
            The tables `scorecard`, `track_record`, `revisions` and `changes`, as `save` would
            write them there, and the `editions` that were found.
        """
        results = self._results
        clusters = {f"clusters_{name}": each for name, each in results.clusters.items()}
        archive, panel = Archive(Path(folder).expanduser()), results.panel
        return review_editions(
            archive,
            results.study,
            panel,
            self._schedule,
            results.forecasts,
            results.weights,
            **clusters,
        )

    def plot(self, id: str | int | None = None, level: str | None = None) -> "Figure":
        """Draw a node's last years and its forecast, with both intervals.

        Args:
            id: The node's id or name. By default the total, or else the most typical series.
            level: Settles an id that two levels share. By default the lowest counts.

        Returns:
            A Plotly figure, which a notebook shows and `.show()` opens in a browser.
        """
        from plotly.graph_objects import Figure

        results, nodes = self._results, self._results.panel.hierarchy.nodes
        row = results.headline if id is None else find_node(nodes, id, "plot", level)
        figure = Figure(charts.fan(results, row))
        title = {"text": safe(results.nodes["name"][row]), "x": 0.01, "y": 0.97}
        return figure.update_layout(title=title, margin={"t": 80}, height=400)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the published files: the report, the workbook, the tables and the manifest.

        Args:
            folder: It is made if need be. An earlier run's files in it are replaced all at once,
                and this run is filed under `editions/` with its last month.

        Returns:
            The folder.

        Raises:
            UserError: The folder holds a file of the same name that Konjunktur did not write.
        """
        results, path = self._results, Path(folder).expanduser()
        described = {f"eda_{name}": table for name, table in describe_series(results.panel).items()}
        structure = analyse_structure(results.panel) if results.study.covariates else None
        datasets: dict[str, Any] = self._datasets | {"review": self.review(path)}
        shown = present(results.name, results.study, **datasets, **described, structure=structure)
        # In the form of a Kedro run's version. No dataset is stored.
        version = datetime.now(UTC).strftime("%Y-%m-%dT%H.%M.%S.%f")[:-3] + "Z"
        manifest = shown["manifest"] | {"version": version, "dataset_versions": {}}
        datasets |= shown | {
            "manifest": manifest,
            "backtest": self._backtest,
            "history": live.adjusted_history(results.panel),
        }
        run = gather_files(**{name: datasets[name] for name in published_from(results.study)})
        publish_edition(run, path)
        return path

    def __repr__(self) -> str:
        results = self._results
        panel, say, errors = results.panel, results.english, results.ranking["mae"]
        headline, (first, last) = (
            outlook_tables.headline(results, say),
            panel.calendar.texts(panel.periods[[0, -1]]),
        )
        scores = ", ".join(f"{model} {say.plain(errors[model], 1)}" for model in results.benchmarks)
        origins, horizon = (
            say.counted(len(results.scored_origins), "origin|origins"),
            results.study.horizon,
        )
        table = pd.DataFrame(headline.rows, columns=headline.headings)
        lines = [
            f"Forecast of {say.regions(len(panel.values))}, {say.ahead(horizon)}. Data: {first} to "
            f"{last}",
            "",
            *[results.nodes["name"].iloc[-1]] * results.has_top,
            table.to_string(index=False, max_rows=SHOWN_ROWS),
            "",
            *judgement_lines(results, say)[:SHOWN_ROWS],
            f"Mean absolute error, {say.ahead(1, horizon)}, over {origins}: {scores}",
            *(f"! {line}" for line in self.attention),
        ]
        return "\n".join(lines)

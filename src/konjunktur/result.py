"""What `konjunktur.forecast` returns."""

from datetime import UTC, datetime
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from konjunktur.errors import UserError, suggestion
from konjunktur.methods.diagnostics.eda import describe_series
from konjunktur.methods.diagnostics.structural import analyse_structure
from konjunktur.methods.distribution import live
from konjunktur.report import charts, tables
from konjunktur.report.attention import attention
from konjunktur.report.figures import safe
from konjunktur.report.plain_files import csv_tables
from konjunktur.report.publishing import publish
from konjunktur.report.results import StudyResults
from konjunktur.report.stage import gather_files, present
from konjunktur.report.words import counted
from konjunktur.sources.keys import find_node
from konjunktur.study import Study

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_PATH_ROWS = 50_000_000


class Result:
    """A finished forecast. Its tables have the columns of the published files.

    In a quarterly study the column `month` is `quarter`. Each table is the caller's own copy, so
    editing one changes neither `plot` nor `save`.
    """

    def __init__(self, name: str, study: Study, datasets: dict[str, Any]) -> None:
        self._datasets = dict(datasets)
        self._backtest = self._datasets.pop("backtest")
        self._distribution = self._datasets.pop("distribution")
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
    def history(self) -> pd.DataFrame:
        """The observed values of the series and their parents, and the same without the season."""
        return live.adjusted_history(self._results.panel)

    @cached_property
    def backtest(self) -> pd.DataFrame:
        """Every model's forecasts from the scored origins, beside the outcomes."""
        labels = self._backtest.select_dtypes("category").columns
        return self._backtest.astype(dict.fromkeys(labels, "str"))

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
        return attention(self._results)

    @cached_property
    def calibration(self) -> dict[str, pd.DataFrame]:
        """How the distribution did: `by_horizon`, the `reliability` of `p_rise`, and `years`."""
        return {name: table.copy() for name, table in self._results.calibration.items()}

    def paths(self, count: int = 500, seed: int = 0) -> pd.DataFrame:
        """Draw possible futures of all nodes together. Each adds up, and keeps the limits.

        Args:
            count: How many.
            seed: Another gives other draws.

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
        return live.paths(self._results.panel, self._distribution, int(count), int(seed))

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
        if level is not None:
            if level not in (levels := results.panel.hierarchy.levels):
                raise UserError(f"There is no level '{level}'. {suggestion(level, levels)}")
            nodes = nodes[levels[level]]
        row = results.headline if id is None else find_node(nodes, str(id), "plot")
        figure = Figure(charts.fan(results, row))
        title = {"text": safe(results.nodes["name"][row]), "x": 0.01, "y": 0.97}
        return figure.update_layout(title=title, margin={"t": 80}, height=400)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the published files: the report, the workbook, the tables and the manifest.

        Args:
            folder: It is made if need be. An earlier run's files in it are replaced all at once.

        Returns:
            The folder.

        Raises:
            UserError: The folder holds a file of the same name that Konjunktur did not write.
        """
        results, path = self._results, Path(folder).expanduser()
        described = {f"eda_{name}": table for name, table in describe_series(results.panel).items()}
        structure = analyse_structure(results.panel) if results.study.covariates else None
        shown = present(
            results.name, results.study, **self._datasets, **described, structure=structure
        )
        # In the form of a Kedro run's version. No dataset is stored.
        version = datetime.now(UTC).strftime("%Y-%m-%dT%H.%M.%S.%f")[:-3] + "Z"
        manifest = shown["manifest"] | {"version": version, "dataset_versions": {}}
        datasets = self._datasets | {"history": live.adjusted_history(results.panel)}
        csv = {name: datasets[name] for name in csv_tables(results.study)}
        publish(
            gather_files(self._backtest, shown["report"], shown["workbook"], manifest, **csv), path
        )
        return path

    def __repr__(self) -> str:
        results = self._results
        panel, calendar, headline = results.panel, results.calendar, tables.headline(results)
        first, last = calendar.texts(panel.periods[[0, -1]])
        errors, plain = results.ranking["mae"], results.numerals.plain
        scores = ", ".join(f"{model} {plain(errors[model], 1)}" for model in results.benchmarks)
        lines = [
            f"Forecast of {counted(len(panel.values), 'series', 'series')}, "
            f"{counted(results.study.horizon, calendar.unit)} ahead. Data: {first} to {last}",
            "",
            results.nodes["name"][results.headline],
            pd.DataFrame(headline.rows, columns=headline.headings).to_string(index=False),
            "",
            f"Mean absolute error over {counted(len(results.scored_origins), 'origin')}: {scores}",
            *(f"! {line}" for line in self.attention),
        ]
        return "\n".join(lines)

"""The reporting stage."""

from typing import Any

import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.editions.edition import edition_tables, with_the_models_own
from konjunktur.editions.filing import Run
from konjunktur.editions.review import PUBLISHED
from konjunktur.panel import Panel
from konjunktur.report import charts
from konjunktur.report.manifest import manifest_of
from konjunktur.report.page import page
from konjunktur.report.plain_files import csv_bytes, csv_tables
from konjunktur.report.results import StudyResults
from konjunktur.report.workbook import workbook_of
from konjunktur.study import Study


def present(name: str, study: Study, **datasets: Any) -> dict[str, Any]:
    """The report, the workbook, the manifest, and three charts for kedro-viz."""
    results = StudyResults.of(name, study, **datasets)
    return {
        "report": page(results),
        "workbook": workbook_of(results),
        "manifest": manifest_of(results),
        "charts_forecast": charts.fan(results, results.headline),
        "charts_errors": charts.errors_by_horizon(results),
        "charts_weights": charts.weights(results),
    }


def published_from(study: Study) -> list[str]:
    """The datasets that `gather_files` takes."""
    return ["panel", "backtest", "review", "report", "workbook", "manifest", *csv_tables(study)]


def gather_files(
    panel: Panel,
    backtest: bytes,
    review: Tables,
    report: bytes,
    workbook: bytes,
    manifest: dict[str, Any],
    **tables: pd.DataFrame,
) -> Run:
    """The bytes of every published file, and of the edition's data."""
    tables |= {name: review[name] for name in PUBLISHED}
    files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    files |= {"backtest.parquet": backtest, "report.html": report, "forecasts.xlsx": workbook}
    forecasts = with_the_models_own(tables["forecasts"], tables["scenarios"])
    return Run(files, manifest, edition_tables(panel.tables() | {"forecasts": forecasts}))

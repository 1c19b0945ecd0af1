"""The reporting stage."""

from typing import Any

import pandas as pd

from konjunktur.report import charts
from konjunktur.report.manifest import manifest_of
from konjunktur.report.page import page
from konjunktur.report.plain_files import csv_bytes, parquet_bytes
from konjunktur.report.publishing import Publication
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


def gather_files(
    backtest: pd.DataFrame,
    report: bytes,
    workbook: bytes,
    manifest: dict[str, Any],
    **tables: pd.DataFrame,
) -> Publication:
    """The bytes of every published file."""
    files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    files["backtest.parquet"] = parquet_bytes(backtest)
    return Publication(files | {"report.html": report, "forecasts.xlsx": workbook}, manifest)

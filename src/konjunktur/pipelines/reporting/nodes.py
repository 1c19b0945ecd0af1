from typing import Any

import pandas as pd

from konjunktur.report import charts
from konjunktur.report.manifest import manifest_of
from konjunktur.report.page import page
from konjunktur.report.plain_files import csv_bytes, parquet_bytes
from konjunktur.report.publishing import Publication
from konjunktur.report.results import Results
from konjunktur.report.workbook import workbook_of
from konjunktur.study import Study


def present(name: str, study: Study, **datasets: Any) -> tuple[Any, ...]:
    """The report, the workbook, the manifest and three charts."""

    def group(prefix: str) -> dict[str, Any]:
        keys = [key for key in datasets if key.startswith(f"{prefix}_")]
        return {key.removeprefix(f"{prefix}_"): datasets.pop(key) for key in keys}

    raw = [datasets.pop(key) for key in ("raw", "raw_references") if key in datasets]
    inputs = {file: checksum for each in raw for file, checksum in each.hashes().items()}
    results = Results(
        name, study, inputs, group("eda"), group("fits"), group("clusters"), **datasets
    )
    figures = charts.fan(results), charts.errors_by_horizon(results), charts.weights(results)
    return page(results), workbook_of(results), manifest_of(results), *figures


def publish(
    backtest: pd.DataFrame,
    report: bytes,
    workbook: bytes,
    manifest: dict[str, Any],
    **tables: pd.DataFrame,
) -> Publication:
    files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    files["backtest.parquet"] = parquet_bytes(backtest)
    return Publication(files | {"report.html": report, "forecasts.xlsx": workbook}, manifest)

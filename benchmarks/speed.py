"""The time and memory of fits, studies and commands."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import run_peer
from measuring import KEDRO, KONJUNKTUR, Cost, empty_folder, fresh_project, measure
from panels import PANELS, simulated_from

from konjunktur.calendar import MONTHLY
from konjunktur.models.arima.estimation import Order, estimate
from konjunktur.models.arima.search import stepwise

TIMED_SERIES = slice(None, None, 20)


def seconds_each(fit: Callable[[np.ndarray], object], panel: np.ndarray) -> float:
    fit(panel[0])
    start = time.perf_counter()
    for series in panel:
        fit(series)
    return (time.perf_counter() - start) / len(panel)


def single_fits() -> dict[str, float]:
    """Seconds for one fit on one core, over every twentieth Kreis."""
    wide = PANELS["kreise"].wide[TIMED_SERIES]
    theirs, _ = run_peer(empty_folder("fits"), "fit_times", wide, 0)
    panel, order = np.ascontiguousarray(wide), Order(1, 1, 1, 1, 0, 1)
    return theirs.iloc[0].to_dict() | {
        "Konjunktur SARIMA": seconds_each(lambda series: estimate(series, order), panel),
        "Konjunktur auto-ARIMA": seconds_each(
            lambda series: stepwise(series, MONTHLY, 5, 2, True), panel
        ),
    }


def cold_study(name: str | None) -> tuple[Cost, Path]:
    folder = fresh_project(f"cold_{name or 'shipped'}")
    cost = measure(folder, *KEDRO, "run", *(["--pipelines", name] if name else []))
    return cost, folder / "data/08_reporting" / (name or "")


def monthly_update(cold_results: Path) -> Cost:
    """The Kreis study on one more month than its last run had. It must match the cold run."""
    folder, wide = fresh_project("update"), PANELS["kreise"].wide
    command = *KEDRO, "run", "--pipelines", "de_kreise", "--params", "de_kreise.data.file=new.csv"
    for months in (wide.columns[:-1], wide.columns):
        wide[months].to_csv(folder / "new.csv")
        cost = measure(folder, *command)
    for name in ("forecasts.csv", "backtest.parquet"):
        updated = folder / "data/08_reporting/de_kreise" / name
        if updated.read_bytes() != (cold_results / name).read_bytes():
            raise SystemExit(f"The update's {name} differs from the cold run's.")
    return cost


def reporting_stage(cold_results: Path) -> Cost:
    return measure(cold_results.parents[2], *KEDRO, "run", "--pipelines", "de_kreise.reporting")


def quick_commands() -> dict[str, Cost]:
    folder = empty_folder("commands")
    many = pd.DataFrame(1.5, range(100_001), pd.period_range("2020-01", periods=24, freq="M"))
    many.rename_axis("id").to_csv(folder / "many.csv")
    return {
        "help": measure(folder, *KONJUNKTUR, "--help"),
        "refusal": measure(folder, *KONJUNKTUR, "forecast", "many.csv", succeeds=False),
    }


def at_scale() -> dict[str, tuple[Cost, float]]:
    """`konjunktur forecast` with its defaults, and the size of its report in MB."""
    counties = PANELS["counties"].wide
    panels = {
        "401 Kreise": PANELS["kreise"].wide,
        "3,135 counties": counties,
        "31,350 simulated series": simulated_from(counties, 10),
    }
    found = {}
    for name, wide in panels.items():
        folder = empty_folder(f"scale_{len(wide)}")
        wide.to_csv(folder / "panel.csv")
        cost = measure(folder, *KONJUNKTUR, "forecast", "panel.csv", "--out", "out")
        found[name] = cost, (folder / "out/report.html").stat().st_size / 1e6
    return found

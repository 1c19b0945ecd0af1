"""The time and memory of fits, studies and commands."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import KEDRO, KONJUNKTUR, Cost, empty_folder, fresh_project, measure
from panels import PANELS
from rivals import run_peer

from konjunktur.calendar import MONTHLY
from konjunktur.models.arima.estimation import Order, estimate
from konjunktur.models.arima.search import stepwise

TIMED_SERIES = slice(None, None, 20)
# The cores' speed drifts, so a ratio is the median of so many pairs of runs.
PAIRS = 3
FORECAST = *KONJUNKTUR, "forecast", "panel.csv", "--out", "out"
TWO_CALLS = """
import time, konjunktur, pandas as pd
frame = pd.read_csv("panel.csv", index_col=0).T
for shift in (0, 1):
    start = time.perf_counter()
    konjunktur.forecast(frame + shift, progress=False, compute={"cache": None})
    print(time.perf_counter() - start)
"""


def seconds_each(fit: Callable[[np.ndarray], object], panel: np.ndarray) -> float:
    fit(panel[0])
    start = time.perf_counter()
    for series in panel:
        fit(series)
    return (time.perf_counter() - start) / len(panel)


def single_fits() -> dict[str, float]:
    """Seconds for one fit on one core, over every twentieth Kreis."""
    wide = PANELS["kreise"].wide[TIMED_SERIES]
    theirs, _ = run_peer("fit_times", wide, 0)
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


def with_panel(wide: pd.DataFrame) -> Path:
    wide.to_csv((folder := empty_folder(f"panel_{len(wide)}")) / "panel.csv")
    return folder


def cold_forecast(wide: pd.DataFrame, *options: object, **environment: str) -> Cost:
    """`konjunktur forecast` with its defaults. Its folder stays until the next of that size."""
    return measure(with_panel(wide), *FORECAST, *options, **environment)


def beside_lightgbm(wide: pd.DataFrame) -> tuple[Cost, Cost]:
    """Ours and its backtest over 24 origins, from the pair with the median ratio."""
    pairs = [
        (cold_forecast(wide), run_peer("mlforecast_lightgbm", wide, 24)[1]) for _ in range(PAIRS)
    ]
    return sorted(pairs, key=lambda pair: pair[0].seconds / pair[1].seconds)[PAIRS // 2]


def reruns(wide: pd.DataFrame) -> dict[str, Cost]:
    """A panel that ends in December, from October on. In December all models are refitted."""
    folder, costs = with_panel(wide), {}
    for name, stop in (("cold", -2), ("a new month", -1), ("a new month with refits", None)):
        wide.iloc[:, :stop].to_csv(folder / "panel.csv")
        costs[name] = measure(folder, *FORECAST)
    month = MONTHLY.text(MONTHLY.parse(wide.columns[-1]) + 1)
    scenario = f"scenarios={{closure: [{{id: '{wide.index[0]}', from: {month}, add: 1}}]}}"
    return costs | {"a changed scenario": measure(folder, *FORECAST, "--set", scenario)}


def python_calls(wide: pd.DataFrame) -> list[float]:
    """Seconds for an interpreter's first `konjunktur.forecast`, and for one on other values."""
    measure(folder := with_panel(wide), sys.executable, "-c", TWO_CALLS)
    return [float(line) for line in (folder / "log.txt").read_text().split()]

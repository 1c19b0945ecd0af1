"""The backtest: every model's forecast of every scored cell, beside its outcome."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import NEGLIGIBLE, Bools, Floats
from konjunktur.forecast_tables import write_table
from konjunktur.forecasts import ByModel, merged
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.panel import Panel

# Named arrays of one shape, or the columns of a table.
Cells = dict[str, Floats]


@dataclass(frozen=True)
class Scored:
    """Forecasts of all nodes from the scored origins. Their details include the outcomes."""

    panel: Panel
    models: ByModel
    shared: Bools  # Models are compared on the cells that all of them forecast.

    @classmethod
    def of(cls, panel: Panel, schedule: Schedule, *given: ByModel) -> Self:
        actual, models = panel.outcomes(schedule.scored, schedule.horizon), ByModel()
        shared = np.ones(actual.shape, dtype=bool)
        for name, forecasts in merged(*given).items():
            complete = panel.hierarchy.complete(forecasts.at(schedule.scored))
            details = {"actual": actual, **complete.details}
            if "rise_above" in details:
                excess = actual - details.pop("rise_above")
                rose = excess > NEGLIGIBLE * np.abs(actual)
                details["rose"] = np.where(np.isnan(excess), np.nan, rose)
            models[name] = replace(complete, details=details)
            shared &= np.isfinite(complete.values)
        return cls(panel, models, shared)

    def by_level(self, model: str) -> Iterator[tuple[str, Cells]]:
        """As horizon x origin x node, and unknown where a cell is not scored."""
        forecasts = self.models[model]
        arrays = {"forecast": forecasts.values, **forecasts.details}
        counted = self.shared & np.isfinite(arrays["actual"])
        for level, rows in self.panel.hierarchy.levels.items():
            cells = {
                name: np.ascontiguousarray(np.where(counted[rows], each[rows], np.nan).T)
                for name, each in arrays.items()
            }
            yield level, cells


def collect_backtest(panel: Panel, schedule: Schedule, *given: ByModel) -> bytes:
    """The published Parquet file. As a table it would be a run's largest object by far."""
    scored, file = Scored.of(panel, schedule, *given), io.BytesIO()
    published = {
        name: replace(each, details={k: v for k, v in each.details.items() if k != "crps"})
        for name, each in scored.models.items()
    }
    write_table(published, file, scored.shared)
    return file.getvalue()


def as_cells(table: pd.DataFrame) -> Cells:
    return {str(name): each.to_numpy() for name, each in table.select_dtypes("number").items()}


def tidy(parts: list[dict[str, Floats]], **labels: Iterable[object]) -> pd.DataFrame:
    """Measures by all combinations of the labels, but for those without a scored cell."""
    index = pd.MultiIndex.from_product(list(map(list, labels.values())), names=list(labels))
    columns = {name: np.ravel([part[name] for part in parts]) for name in parts[0]}
    return pd.DataFrame(columns, index).dropna(subset="mae").reset_index()

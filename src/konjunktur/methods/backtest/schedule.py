"""Which origins are forecast and scored. A run works this out once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Ints
from konjunktur.calendar import YEAR, Calendar
from konjunktur.errors import UserError
from konjunktur.panel import Panel
from konjunktur.study.methods import Backtest

# Unscored origins, whose errors give the first scored one its weights and intervals.
WARM_UP_MONTHS = 3 * YEAR
USUAL_ORIGINS = 24


@dataclass(frozen=True)
class Schedule:
    calendar: Calendar
    origins: Ints
    scored: Ints
    horizon: int
    spacing: int  # periods between regular origins
    last_refit: int | None = None  # No model is fitted after this origin.

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"origin": self.calendar.texts(self.origins)}).assign(
            scored=np.isin(self.origins, self.scored),
            horizon=self.horizon,
            spacing=self.spacing,
            calendar=str(self.calendar),
        )

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        shared = table.iloc[0]
        calendar = Calendar(shared["calendar"])
        periods = table["origin"].map(calendar.parse)
        origins, scored = np.sort(periods), np.sort(periods[table["scored"]])
        return cls(calendar, origins, scored, int(shared["horizon"]), int(shared["spacing"]))


def plan_backtest(panel: Panel, settings: Backtest, horizon: int) -> Schedule:
    """The regular origins, and the last period, from which all nodes are forecast live."""
    calendar = panel.calendar
    first = int(
        panel.periods[np.isfinite(panel.as_target(panel.values, panel.periods)).any(axis=0)][0]
    )
    periods = np.arange(first, panel.last_period + 1)
    regular = periods[calendar.cycle_end(periods, settings.every) == periods]

    scored = regular[regular <= panel.last_period - (1 if settings.unfinished else horizon)]
    scored = scored[np.isfinite(panel.outcomes(scored, horizon)).any(axis=(0, 2))]
    if settings.score_until:
        scored = scored[scored <= calendar.parse(settings.score_until)]
    if settings.start and not (settings.origins or settings.score_from):
        scored = scored[scored >= calendar.parse(settings.start)]
    if settings.score_from:
        scored = scored[scored >= calendar.parse(settings.score_from)]
    else:
        scored = scored[-(settings.origins or USUAL_ORIGINS) :]
    if not len(scored):
        raise UserError(
            f"No origin can be scored: the data runs from {calendar.text(first)} to "
            f"{calendar.text(panel.last_period)}, and the horizon is {horizon} {calendar.unit}s. "
            f"Give more {calendar.unit}s or a shorter horizon, or check the dates under 'backtest'."
        )
    if settings.start:
        start = calendar.parse(settings.start)
    else:
        warm_up = calendar.cycle_end(scored[0] - calendar.periods(WARM_UP_MONTHS), YEAR)
        start = max(warm_up, first + 2 * calendar.year)
    origins = np.union1d(regular[regular >= min(start, scored[0])], [panel.last_period])
    return Schedule(calendar, origins, scored, horizon, calendar.periods(settings.every))

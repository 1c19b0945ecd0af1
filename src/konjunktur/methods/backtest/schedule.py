"""Which origins are forecast, scored and refitted at."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from konjunktur.arrays import Ints
from konjunktur.errors import UserError
from konjunktur.models.base import Model
from konjunktur.months import YEAR, month_text, parse_month, period_end
from konjunktur.panel import Panel
from konjunktur.study.methods import Backtest

# Unscored origins, whose errors give the first scored one its weights and intervals.
WARM_UP = 3 * YEAR
USUAL_ORIGINS = 24


@dataclass(frozen=True)
class Schedule:
    origins: Ints
    scored: Ints

    @classmethod
    def of(cls, panel: Panel, settings: Backtest, horizon: int) -> Self:
        first = int(panel.months[np.isfinite(panel.target).any(axis=0)][0])
        last_months = panel.last_observed[: len(panel.values)]
        months = np.arange(first, panel.last_month + 1)
        regular = months[period_end(months, settings.every) == months]

        scored = regular[regular <= last_months.min() - (1 if settings.unfinished else horizon)]
        if settings.score_until:
            scored = scored[scored <= parse_month(settings.score_until)]
        if settings.start and not (settings.origins or settings.score_from):
            scored = scored[scored >= parse_month(settings.start)]
        if settings.score_from:
            scored = scored[scored >= parse_month(settings.score_from)]
        else:
            scored = scored[-(settings.origins or USUAL_ORIGINS) :]
        if not len(scored):
            raise UserError(
                f"No origin can be scored: the data runs from {month_text(first)} to "
                f"{month_text(panel.last_month)}, and the horizon is {horizon} months. Give more "
                "months or a shorter horizon, or check the dates under 'backtest'."
            )
        if settings.start:
            start = min(parse_month(settings.start), scored[0])
        else:
            start = min(max(period_end(scored[0] - WARM_UP, YEAR), first + 2 * YEAR), scored[0])
        live = np.maximum(panel.last_observed, scored[0])
        return cls(np.union1d(regular[regular >= start], live), scored)


def refit_month(model: Model, origin: int) -> int:
    month = period_end(origin, model.refit_every)
    if model.train_until and origin >= parse_month(model.train_until):
        return parse_month(model.train_until)
    return month

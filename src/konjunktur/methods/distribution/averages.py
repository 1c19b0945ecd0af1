"""Averages over quarters and years, of known and forecast periods."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Ints
from konjunktur.calendar import Calendar
from konjunktur.methods.distribution.reading import Quantiles


@dataclass(frozen=True)
class Averages:
    """The spans that end within a distribution's horizon."""

    calendar: Calendar
    periods: Ints  # those of the distribution's steps
    ends: Ints
    lengths: Ints

    @classmethod
    def of(cls, calendar: Calendar, origin: int, horizons: Ints, months: Iterable[int]) -> Self:
        spans = [
            (end, calendar.periods(span))
            for span in months
            for end in origin + horizons[horizons > 0]
            if span > calendar.months and calendar.cycle_end(end, span) == end
        ]
        return cls(calendar, origin + horizons, *np.array(spans, dtype=int).reshape(-1, 2).T)

    @property
    def names(self) -> list[str]:
        return [
            self.calendar.span_text(end, length * self.calendar.months)
            for end, length in zip(self.ends, self.lengths, strict=True)
        ]

    @property
    def weights(self) -> Floats:
        """Span x step."""
        back = self.ends[:, None] - self.periods
        return ((back >= 0) & (back < self.lengths[:, None])) / self.lengths[:, None]

    def means(self, past: Floats, steps: Floats, years_back: int = 0) -> Floats:
        """Node x span, from the values up to the first step, and those of the steps."""
        padding = (1 + years_back) * self.calendar.year
        values = np.hstack([np.full((len(past), padding), np.nan), past, steps])
        stops = values.shape[1] - (self.periods[-1] - self.ends) - years_back * self.calendar.year
        means = np.empty((len(past), len(stops)))
        for number, (stop, length) in enumerate(zip(stops, self.lengths, strict=True)):
            means[:, number] = values[:, stop - length : stop].mean(axis=1)
        return means

    def table(
        self, nodes: pd.DataFrame, known_until: Ints, means: Quantiles, **more: Floats
    ) -> pd.DataFrame:
        """A row for each node and span, but for those that begin before the node does."""
        known = (known_until[:, None] - self.ends + self.lengths).clip(0, self.lengths)
        columns = {"known_months": known * self.calendar.months, "forecast": means.forecasts}
        rows, spans = np.nonzero(np.isfinite(means.forecasts))
        cells = {name: x[rows, spans] for name, x in (columns | means.bounds | more).items()}
        period = pd.array(self.names, dtype="str")[spans]
        return nodes.iloc[rows].assign(period=period, **cells).reset_index(drop=True)

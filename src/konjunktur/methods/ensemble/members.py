"""The ensemble's members: their errors, and what was known of them at each origin."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Bools, Floats, Ints, even_sample, known_mean, or_zero
from konjunktur.calendar import Calendar
from konjunktur.methods.ensemble.entropy import FEWEST_ERRORS, spectral_entropy
from konjunktur.study.methods import Ensemble

# An even sample of this many series tells a model's entropy as well as all of them do.
ENTROPY_SERIES = 500
# The most, in its own scale, that the members' mean error of one cell counts.
LARGEST_ERROR = 30


@dataclass(frozen=True)
class Members:
    forecasts: Sequence[Floats]  # each member's, shaped like the outcomes
    outcomes: Floats  # series x origin x horizon
    scales: Floats  # each series' usual error, as series x origin
    origins: Ints
    calendar: Calendar
    settings: Ensemble

    @property
    def count(self) -> int:
        return len(self.forecasts)

    def errors(self, cells: Any = ...) -> Iterator[Floats]:
        """One member at a time, which keeps a large panel's memory small."""
        # What rounding leaves of a constant series' zero errors is no signal.
        rounding = NEGLIGIBLE * np.abs(self.outcomes[cells])
        for forecasts in self.forecasts:
            errors = self.outcomes[cells] - forecasts[cells]
            yield errors * (np.abs(errors) >= rounding)

    @cached_property
    def mean_error(self) -> Floats:
        """Of each cell. It is unknown where any member's is."""
        return reduce(np.add, map(np.abs, self.errors())) / self.count

    @cached_property
    def units(self) -> Floats:
        """What makes one series' errors as weighty as another's, whatever its unit."""
        units = np.fmax(self.scales[..., None], self.mean_error / LARGEST_ERROR)
        return np.where(units > 0, units, np.inf)

    @property
    def losses(self) -> Floats:
        """The mean scaled error, as member x origin x horizon."""
        return np.array([known_mean(np.abs(each) / self.units, 0) for each in self.errors()])

    @cached_property
    def targets(self) -> Ints:
        """The period that each origin and horizon forecasts."""
        return self.origins[:, None] + np.arange(1, self.outcomes.shape[2] + 1)

    @cached_property
    def observed(self) -> Bools:
        return np.isfinite(self.mean_error).any(axis=0)

    def known_at(self, number: int) -> Bools:
        """The cells of origin x horizon whose outcome is known at the origin with this number."""
        return self.observed & (self.targets <= self.origins[number])

    def products(self, rows_at: Callable[[Any], Iterable[Floats]]) -> Floats:
        """Sums over the series of each pair's scaled product, as origin x horizon x row x row."""
        found = []
        for at in (np.s_[:, number] for number in range(len(self.origins))):
            scaled = np.array(list(rows_at(at))) / self.units[at]
            rows = or_zero(scaled * np.isfinite(self.mean_error[at])).transpose(2, 0, 1)
            found.append(rows @ rows.mT)
        return np.array(found)

    @cached_property
    def error_products(self) -> Floats:
        return self.products(self.errors)

    @cached_property
    def forecast_products(self) -> Floats:
        """With the outcome as a last row."""
        return self.products(lambda at: (each[at] for each in (*self.forecasts, self.outcomes)))

    def recent_errors(self, number: int, series: int) -> Floats:
        """The one-step errors that tell the entropy at the origin with this number, for an even
        sample of the series, as member x series x origin."""
        window = slice(max(number - self.settings.entropy_window, 0), number)
        return np.array(list(self.errors((even_sample(len(self.outcomes), series), window, 0))))

    @cached_property
    def entropies(self) -> Floats:
        """Origin x member, averaged over the series. NaN while errors are few."""
        entropies = np.full((len(self.origins), self.count), np.nan)
        for number in range(FEWEST_ERRORS, len(self.origins)):
            errors = self.recent_errors(number, ENTROPY_SERIES)
            entropies[number] = known_mean(spectral_entropy(errors), 1, np.nan)
        return entropies

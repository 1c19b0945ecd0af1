"""The ensemble's members: their errors, and what was known of them at each origin."""

from dataclasses import dataclass
from functools import cached_property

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
    forecasts: Floats  # member x series x origin x horizon
    outcomes: Floats  # series x origin x horizon
    scales: Floats  # each series' usual error, as series x origin
    origins: Ints
    calendar: Calendar
    settings: Ensemble

    @property
    def count(self) -> int:
        return len(self.forecasts)

    @cached_property
    def errors(self) -> Floats:
        errors = self.outcomes - self.forecasts
        # What rounding leaves of a constant series' zero errors is no signal.
        errors[np.abs(errors) < NEGLIGIBLE * np.abs(self.outcomes)] = 0
        return errors

    @cached_property
    def units(self) -> Floats:
        """What makes one series' errors as weighty as another's, whatever its unit."""
        units = np.fmax(self.scales[..., None], np.abs(self.errors).mean(axis=0) / LARGEST_ERROR)
        return np.where(units > 0, units, np.inf)

    @property
    def losses(self) -> Floats:
        """The mean scaled error, as member x origin x horizon."""
        return known_mean(np.abs(self.errors) / self.units, 1)

    @cached_property
    def targets(self) -> Ints:
        """The period that each origin and horizon forecasts."""
        return self.origins[:, None] + np.arange(1, self.outcomes.shape[2] + 1)

    @cached_property
    def observed(self) -> Bools:
        return np.isfinite(self.errors).all(axis=0).any(axis=0)

    def known_at(self, number: int) -> Bools:
        """The cells of origin x horizon whose outcome is known at the origin with this number."""
        return self.observed & (self.targets <= self.origins[number])

    def products(self, values: Floats) -> Floats:
        """Sums over the series of each pair's scaled product, as origin x horizon x row x row."""
        rows = or_zero(values / self.units * np.isfinite(self.errors).all(axis=0))
        rows = rows.transpose(2, 3, 0, 1)
        return rows @ rows.swapaxes(2, 3)

    @cached_property
    def error_products(self) -> Floats:
        return self.products(self.errors)

    @cached_property
    def forecast_products(self) -> Floats:
        """With the outcome as a last row."""
        return self.products(np.concatenate([self.forecasts, self.outcomes[np.newaxis]]))

    def recent_errors(self, number: int, series: int = ENTROPY_SERIES) -> Floats:
        """The latest one-step errors, as member x series x time."""
        sample = even_sample(self.errors.shape[1], series)
        return self.errors[:, sample, max(number - self.settings.entropy_window, 0) : number, 0]

    @cached_property
    def entropies(self) -> Floats:
        """Origin x member, averaged over the series. NaN while errors are few."""
        entropies = np.full((len(self.origins), self.count), np.nan)
        for number in range(FEWEST_ERRORS, len(self.origins)):
            entropies[number] = known_mean(spectral_entropy(self.recent_errors(number)), 1, np.nan)
        return entropies

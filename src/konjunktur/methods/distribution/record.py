"""The record of errors of related series."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from konjunktur.arrays import Bools, Floats, Ints, known_mean, lagged, or_zero, ratio
from konjunktur.calendar import Calendar
from konjunktur.filters import fading_sum
from konjunktur.methods.surprises import RuleOfThumb

# The ensemble's errors over the rule of thumb's, as if so many origins had shown it.
PRIOR_SKILL, PRIOR_ORIGINS = 0.8, 4
# Errors grow with the steps to this power: between a random walk's 1/2 and a wrong trend's 1.
GROWTH = 0.6
# What a month keeps of a series' scale, and the most that one error adds, in multiples of it.
SCALE_DECAY, SCALE_CAP = 0.95, 3
# The baselines' scale counts as so many errors.
PRIOR_ERRORS = 8


@dataclass(frozen=True)
class Record:
    """Errors from every period, shocks included: the ensemble's from its origins, and before and
    between them the rule of thumb's, scaled to the ensemble's."""

    rule: RuleOfThumb
    errors: Floats  # outcome less forecast, as series x period x horizon
    is_origin: Bools
    skill: Floats  # the ensemble's errors over the rule's, as each period knew it, by horizon

    @classmethod
    def of(cls, rule: RuleOfThumb, forecasts: Floats, columns: Ints) -> Self:
        target = rule.values
        (count, length), horizon = target.shape, forecasts.shape[2]
        errors, known = np.empty((count, length, horizon)), np.isfinite(target)
        skill = np.empty((length, horizon))
        has_season = known.cumsum(axis=1) > rule.calendar.year
        padded = np.pad(target, ((0, 0), (0, horizon)), constant_values=np.nan)
        for step in range(1, horizon + 1):
            # A forecast from a value that was missing or wrong says nothing about the usual error.
            outcomes = np.where(known, padded[:, step:][:, :length], np.nan)
            theirs = np.where(has_season, outcomes - rule.forecasts(step), np.nan)
            ours = outcomes[:, columns] - forecasts[..., step - 1]
            both = ratio(np.abs([ours, theirs[:, columns]]), rule.scales[:, columns], np.nan)
            both = np.where(np.isfinite(both).all(axis=0), both / step**GROWTH, np.nan)
            sizes = np.zeros((2, length))
            sizes[:, columns] = known_mean(np.minimum(both, SCALE_CAP), 1)
            our_sum, their_sum = lagged(sizes.cumsum(axis=1), step)
            known_skill = (our_sum + PRIOR_SKILL * PRIOR_ORIGINS) / (their_sum + PRIOR_ORIGINS)
            skill[:, step - 1], errors[..., step - 1] = known_skill, known_skill * theirs
            errors[:, columns, step - 1] = ours
        return cls(rule, errors, np.isin(np.arange(length), columns), skill)

    @property
    def calendar(self) -> Calendar:
        return self.rule.calendar

    @property
    def steps(self) -> Ints:
        return np.arange(1, self.errors.shape[2] + 1)

    @property
    def likeness(self) -> Floats:
        """By period, what the rule's errors are worth. Where it is far worse, they are unlike."""
        return np.minimum(self.skill.mean(axis=1) / PRIOR_SKILL, 1) ** 4

    def remembered(self, values: Floats, step: int, decay: float, of_rule: Floats) -> Floats:
        """For values by origin, the fading sum of those that each period knew, `step` later.
        Each period multiplies the rule's by its own `of_rule`."""
        parts = (lagged(or_zero(values) * at, step) for at in (self.is_origin, ~self.is_origin))
        ours, theirs = (fading_sum(part, self.calendar.decay(decay)) for part in parts)
        return ours + of_rule * theirs

    def usual_size(
        self, step: int, decay: float, prior: Floats, worth: float, cap: float
    ) -> Floats:
        """The running mean of the errors' sizes at one step, and of `worth` times the prior."""
        sizes = np.minimum(
            np.abs(self.errors[..., step - 1]), cap * np.where(prior > 0, prior, np.nan)
        )
        skill = self.skill[:, step - 1]
        total = self.remembered(sizes / np.where(self.is_origin, 1, skill), step, decay, skill)
        count = fading_sum(lagged(np.isfinite(sizes) * 1.0, step), self.calendar.decay(decay))
        return (total + worth * prior) / (count + worth)

    @cached_property
    def scales(self) -> Floats:
        """Series x period: the usual one-step error. It is 0 for a series that stands still."""
        prior = self.rule.scales
        return self.usual_size(1, SCALE_DECAY, prior, PRIOR_ERRORS, SCALE_CAP) * (prior > 0)

    @cached_property
    def scores(self) -> Floats:
        """The errors over their scales and their usual growth."""
        return ratio(self.errors, self.scales[..., None] * self.steps**GROWTH, np.nan)

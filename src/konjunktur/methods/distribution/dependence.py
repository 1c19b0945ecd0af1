"""How the errors of related series move together, and from one horizon to the next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from konjunktur.arrays import NEGLIGIBLE, Floats, Ints, group_sums, known_mean, or_zero, ratio
from konjunktur.calendar import QUARTER
from konjunktur.methods.distribution.record import Record

DECAY = 0.99  # a month
# In usual errors: the most that a period's root mean square counts, and a single error.
PERIOD_CAP, ERROR_CAP = 2, 4
# The common share of the variance while no error is known. It soon gives way, since a share that
# is a little too high makes a large total's interval far too wide.
PRIOR_SHARE, PRIOR_PERIODS = 0.3, 0.0025
MOST_SHARED = 0.99
# A series' own loading counts half after so many periods, over the mean correlation's square.
LOADING_PERIODS, LEAST_CORRELATION = 6, 0.1
# A random walk's correlation between horizons counts as so many periods.
WALK_PERIODS = 3


@dataclass(frozen=True)
class Dependence:
    """A factor for each group of each grouping. The last grouping holds all the series."""

    record: Record
    groupings: list[Ints]
    weights: Floats  # what each series' error counts in a parent's, as series x period

    @cached_property
    def scores(self) -> Floats:
        """A turbulent period counts for more than a calm one, but not for all."""
        scores = self.record.scores
        excess = np.maximum(np.sqrt(known_mean(scores**2, 0)) / PERIOD_CAP, 1)
        return (scores / excess).clip(-ERROR_CAP, ERROR_CAP)

    def remembered(self, values: Floats, step: int, columns: Ints) -> Floats:
        return self.record.remembered(values, step, DECAY, self.record.likeness)[..., columns]

    def loadings(self, columns: Ints) -> Floats:
        """Series x origin x horizon x grouping."""
        shares = np.stack([self.shares(step, columns) for step in self.record.steps], axis=1)
        found = np.tile(np.sqrt(shares), (len(self.scores), 1, 1, 1))
        found[..., -1] *= self.relative_loadings(columns)[..., None]
        return found / np.maximum(np.linalg.norm(found, axis=-1, keepdims=True), 1)

    def relative_loadings(self, columns: Ints) -> Floats:
        """Series x origin: how closely each has followed the others, over the average series."""
        scores = or_zero(self.scores[..., : self.record.calendar.periods(QUARTER)])
        others = (scores.sum(axis=0) - scores) * (scores != 0)
        both, own, theirs, count = (
            self.remembered(each.mean(axis=2), scores.shape[2], columns)
            for each in (scores * others, scores**2, others**2, scores != 0)
        )
        correlations = ratio(both, np.sqrt(own * theirs))
        mean = correlations.mean(axis=0)
        unit = np.maximum(mean, LEAST_CORRELATION)
        return 1 + count / (count + LOADING_PERIODS / unit**2) * (correlations - mean) / unit

    def shares(self, step: int, columns: Ints) -> Floats:
        """Origin x grouping: the share of the variance that is each factor's.

        They give each level's parents the variance that their past errors had.
        """
        from scipy.optimize import nnls

        scores, count = self.scores[..., step - 1], len(self.groupings)
        parts = self.weights * self.record.scales * np.isfinite(scores)
        scores = or_zero(scores)
        # For each level: what each factor adds to its pairs' products, and what these came to.
        moments: Floats = np.empty((count, count + 1, scores.shape[1]))
        for level, groups in enumerate(self.groupings):
            shares = ratio(parts, group_sums(parts, groups)[groups])
            variance = ratio((shares * scores**2).sum(axis=0), shares.sum(axis=0))
            for factor, others in enumerate(self.groupings):
                shared = pd.factorize(groups * len(groups) + others)[0]
                moments[level, factor] = variance * over_pairs(shares, shared)
            moments[level, -1] = over_pairs(shares * scores, groups)
        moments = np.moveaxis(self.remembered(moments, step, columns), -1, 0)
        prior = np.column_stack([np.eye(count), PRIOR_SHARE * np.eye(count)[-1]])
        found = []
        for each in moments:
            evidence = each[:, -2:-1].clip(0) + NEGLIGIBLE
            rows = np.vstack([each / evidence, prior * np.sqrt(PRIOR_PERIODS / evidence[-1])])
            found.append(nnls(rows[:, :-1], rows[:, -1])[0])
        return found / np.maximum(np.sum(found, axis=1, keepdims=True) / MOST_SHARED, 1)

    def over_horizons(self, columns: Ints) -> Floats:
        """Origin x (own, common) x horizon x horizon: correlations, a random walk's at first."""
        steps, whole = self.record.steps, np.isfinite(self.scores).all(axis=2, keepdims=True)
        walk = np.minimum.outer(steps, steps) / np.sqrt(np.outer(steps, steps))
        scores = np.where(whole, self.scores, np.nan)
        common = known_mean(scores, 0)[np.newaxis]
        own = or_zero(scores - common if len(scores) > 1 else scores)
        products = np.array([x.transpose(1, 2, 0) @ x.transpose(1, 0, 2) for x in (own, common)])
        sums = np.moveaxis(
            self.remembered(np.moveaxis(products, 1, -1), len(steps), columns), -1, 0
        )
        variances = np.diagonal(sums, axis1=2, axis2=3)[..., None]
        correlations = ratio(sums, np.sqrt(variances * variances.swapaxes(2, 3)))
        seen = self.remembered(np.sign(whole.sum(axis=(0, 2))), len(steps), columns)[
            :, None, None, None
        ]
        trust = seen / (seen + WALK_PERIODS) * (variances > 0).all(axis=2, keepdims=True)
        return trust * correlations + (1 - trust) * walk


def over_pairs(values: Floats, groups: Ints) -> Floats:
    """The sum of the products of all pairs of different rows that share a group."""
    return (group_sums(values, groups) ** 2).sum(axis=0) - (values**2).sum(axis=0)

"""Put each origin's joint distribution together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from konjunktur.arrays import Floats, Ints, or_zero, ratio
from konjunktur.forecasts import Forecasts
from konjunktur.methods.backtest.pools import related_series
from konjunktur.methods.distribution import doubts
from konjunktur.methods.distribution.dependence import Dependence
from konjunktur.methods.distribution.record import Record
from konjunktur.methods.distribution.spread import spreads
from konjunktur.methods.fading import Shocks
from konjunktur.methods.limits import series_limits
from konjunktur.methods.surprises import RuleOfThumb
from konjunktur.panel import Panel
from konjunktur.paths import KNOTS, Distribution, even_levels
from konjunktur.sources.suspicion import COMMON_SHARE

# The bounds allow for a shock that fades so many standard deviations slower or faster.
PACE_SDS = -3.0, -1.4, 1.4, 3.0
SIDES = np.array([-1, -1, 1, 1])
MEDIAN = list(KNOTS).index("median")
# About what share of a move of the median reaches the mean.
MEDIANS_PULL = 0.5


@dataclass(frozen=True)
class Learnt:
    """What the record says at each origin of a spell. The first two axes are series x origin."""

    bounds: Floats  # horizon x bound, less the forecast
    loadings: Floats  # horizon x factor
    correlations: Floats  # pool x origin x (own, common) x horizon x horizon
    shocks: list[Shocks]  # by pool

    @classmethod
    def of(cls, panel: Panel, ensemble: Forecasts, spell: Ints, related: list[Ints]) -> Self:
        tree, target, horizon = panel.hierarchy, panel.trusted(int(spell[0])), ensemble.horizon
        columns, correlations, shocks = panel.columns(spell), [], []
        bounds = np.empty((len(target), len(spell), horizon, len(SIDES)))
        loadings = np.empty((*bounds.shape[:3], max(len(tree.groupings), 1)))
        for rows in related:
            rule = RuleOfThumb.of(target[rows], panel.calendar)
            record = Record.of(rule, ensemble.values[rows], panel.columns(ensemble.origins))
            groupings = list(tree.groupings.values()) or [np.zeros(len(rows), dtype=int)]
            weights = (
                tree.weights.at(panel.periods) if tree.groupings else ratio(1.0, record.scales)
            )
            for at, found in spreads(record, columns, spell):
                bounds[np.ix_(rows, at)] = found
            dependence = Dependence(record, groupings, weights)
            loadings[rows] = dependence.loadings(columns)
            correlations.append(dependence.over_horizons(columns))
            shocks.append(Shocks.of(rule))
        return cls(bounds, loadings, np.array(correlations), shocks)

    def of_shocks(self, related: list[Ints], column: Ints) -> tuple[Floats, Floats]:
        """At one origin: the change that shocks' fading is expected to bring, and what its pace
        leaves open, like the bounds."""
        found, horizon = np.zeros(self.bounds[:, 0].shape), self.bounds.shape[2]
        returns = np.zeros(found.shape[:2])
        for rows, shocks in zip(related, self.shocks, strict=True):
            if shocks.remaining[:, column].any():
                expected, *paces = (shocks.returns(column, horizon, sds) for sds in (0, *PACE_SDS))
                returns[rows] = expected[:, 0]
                found[rows] = np.sort(np.stack(paces, axis=-1) - expected[..., None])[:, 0]
        return returns, found


def distributions(panel: Panel, ensemble: Forecasts) -> Iterator[Distribution]:
    """One an origin. In this order: the record gives each series' bounds, a delay stretches them,
    a shock widens them, and the outer ones span what is in doubt."""
    origins, tree = ensemble.origins, panel.hierarchy
    related = related_series(panel, panel.history(), origins)
    pools = np.zeros(tree.series_count, dtype=int)
    for number, rows in enumerate(related):
        pools[rows] = number
    groups = np.array([*list(tree.groupings.values())[:-1], pools, pools])
    stretch = doubts.stretch(panel, origins, ensemble.horizon)
    shifts = doubts.other_outcomes(panel, origins)
    lower, upper = series_limits(panel, origins)
    for spell in panel.spells(origins):
        learnt = Learnt.of(panel, ensemble, spell, related)
        for at, number in enumerate(np.searchsorted(origins, spell)):
            bounds = learnt.bounds[:, at] * stretch[:, number, :, None]
            loadings = learnt.loadings[:, at] / stretch[:, number, :, None]
            ordinary = Distribution(
                int(origins[number]),
                ensemble.values[:, number],
                np.insert(bounds, MEDIAN, 0.0, axis=-1),
                np.zeros(bounds.shape[:2]),
                (lower[number], upper),
                groups,
                np.pad(loadings, ((0, 0), (0, 0), (0, 1))),
                learnt.correlations[:, at],
            )
            returns, of_shock = learnt.of_shocks(related, panel.columns(spell[[at]]))
            yield widened(centred(ordinary, panel), returns, of_shock, shifts[:, [number]])


def centred(distribution: Distribution, panel: Panel) -> Distribution:
    """The series' own errors cancel in a total, but for their means, which a skew sets apart from
    the forecasts. So their medians give way, and the total stays around its forecast."""
    if not panel.structure.total:
        return distribution
    knots, common = distribution.knots.copy(), distribution.loadings[..., -2] ** 2
    weights = panel.hierarchy.weights.at(np.array([distribution.origin]))
    parts = or_zero(weights * (knots[..., -1] - knots[..., 0]))
    cancelling = (1 - common) * (1 - ratio((parts**2).sum(axis=0), parts.sum(axis=0) ** 2))
    means = distribution.quantiles(even_levels(20)).mean(axis=-1)
    medians = or_zero(-means * cancelling / MEDIANS_PULL)
    knots[..., MEDIAN] = medians.clip(knots[..., MEDIAN - 1], knots[..., MEDIAN + 1])
    return replace(distribution, knots=knots)


def widened(
    distribution: Distribution, returns: Floats, of_shock: Floats, shifts: Floats
) -> Distribution:
    """What a shock adds, or a doubt about many series, loads on the last factor."""
    if not (of_shock.any() or shifts.any()):
        return distribution
    ordinary = np.delete(distribution.knots, MEDIAN, axis=-1)
    bounds = SIDES * np.hypot(ordinary, of_shock)
    # The fading and the wider bounds already go part of the way to the other outcome.
    wider, side = bounds - ordinary, np.sign(shifts)
    rest = shifts - returns - np.where(side < 0, wider[..., 0], wider[..., -1])
    doubted = side * np.maximum(side * or_zero(rest), 0)
    shared = np.abs(doubted) * (np.count_nonzero(shifts) > COMMON_SHARE * len(shifts))
    kept = ratio(np.ptp(ordinary, axis=-1), np.ptp(bounds, axis=-1) + shared, 1.0)
    loadings = distribution.loadings * kept[..., None]
    loadings[..., -1] = np.sqrt(np.maximum(1 - kept**2, 0))
    knots = np.insert(bounds, MEDIAN, distribution.knots[..., MEDIAN], axis=-1)
    return replace(distribution, knots=knots, doubts=doubted, loadings=loadings)


def with_missing_periods(distribution: Distribution, panel: Panel) -> Distribution:
    """The last origin's, with steps for the estimates of the periods that some series lack."""
    count = len(panel.values)
    delays = panel.last_period - panel.last_observed[:count, None]
    if not (longest := int(delays.max())):
        return distribution
    gone = np.maximum(delays + np.arange(1 - longest, 1), 0)
    knots = distribution.knots[:, :1] * ((gone / (delays + 1)) ** doubts.GROWTH)[..., None]
    return replace(
        distribution,
        centres=np.hstack([panel.filled[:count, -longest:], distribution.centres]),
        knots=np.hstack([knots, distribution.knots]),
        doubts=np.hstack(
            [distribution.doubts[:, :1] * (gone == delays) * (gone > 0), distribution.doubts]
        ),
    )

"""The published tables of the last origin: forecasts, averages, history and paths."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.calendar import QUARTER, YEAR
from konjunktur.methods.distribution.averages import Averages
from konjunktur.methods.distribution.reading import Quantiles, read
from konjunktur.methods.seasonal import Adjustment
from konjunktur.panel import Panel
from konjunktur.paths import Distribution


@dataclass(frozen=True)
class Outlook:
    """What the tables of all scenarios share."""

    panel: Panel
    seen: Adjustment

    @classmethod
    def of(cls, panel: Panel, horizon: int) -> Self:
        return cls(panel, Adjustment.of(panel.history(), panel.hierarchy, horizon))

    def tables(self, distribution: Distribution) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each period's forecast, and the quarters' and years'. Before the forecasts, at horizons
        up to 0, stand estimates of the last periods for each node that lacks them."""
        panel, tree, seen = self.panel, self.panel.hierarchy, self.seen
        horizons, observed = distribution.horizons, panel.last_observed[:, None] - panel.last_period
        averages = Averages.of(panel.calendar, panel.last_period, horizons, [QUARTER, YEAR])
        steps, sums = read(distribution, tree, averages.weights)
        # An estimate is compared with the last observation, and a forecast with the last period.
        rise_above = seen.rise_above(horizons, np.where(horizons > 0, 0, observed))
        forecasts = tidy(
            panel,
            tree.nodes,
            panel.last_period + horizons,
            horizons > observed,
            horizon=np.broadcast_to(horizons, rise_above.shape),
            forecast=steps.forecasts,
            **steps.bounds,
            adjusted=steps.forecasts - seen.season[:, -len(horizons) :],
            p_rise=steps.chance_above(rise_above),
            **counts_of(panel, steps),
        )
        past = panel.like_for_like(seen.values)[:, : len(panel.periods) + horizons[0] - 1]
        means, earlier = (averages.means(past, steps.forecasts, back) for back in (0, 1))
        sums = sums.around(means)
        persons = averages.means(
            panel.counts(seen.values, panel.periods)[:, : past.shape[1]],
            counts(panel, steps.forecasts),
        )
        more = {"change_on_year": means - earlier} | counts_of(panel, sums, persons)
        periods = averages.table(tree.nodes, panel.last_observed, sums, **more)
        return forecasts, periods


def counts(panel: Panel, rates: Floats) -> Floats:
    """The last period's labour force holds over the horizon."""
    return panel.counts(rates, panel.periods[-1:])


def counts_of(panel: Panel, rates: Quantiles, centres: Floats | None = None) -> dict[str, Floats]:
    """The columns of persons, if the panel has them."""
    if not panel.structure.has_counts:
        return {}
    centres = counts(panel, rates.forecasts) if centres is None else centres
    bounds = {name: counts(panel, bound - rates.forecasts) for name, bound in rates.bounds.items()}
    return {"count": centres} | {f"count_{name}": centres + each for name, each in bounds.items()}


def adjusted_history(panel: Panel) -> pd.DataFrame:
    """Every node's observed values, and the same without their season."""
    tree, values = panel.hierarchy, panel.actuals
    adjusted = values - Adjustment.of(panel.history(), tree).season
    nodes = tree.nodes[["level", "id"]]
    columns = {"value": values, "adjusted": adjusted}
    if panel.structure.has_counts:
        columns["count"] = panel.counts(values, panel.periods)
    return tidy(panel, nodes, panel.periods, np.isfinite(values), **columns)


def paths(panel: Panel, distribution: Distribution, count: int, seed: int) -> pd.DataFrame:
    tree, ahead = panel.hierarchy, distribution.horizons > 0
    series = np.repeat(distribution.centres[:, ahead, None], count, axis=2)
    for rows, deviations in distribution.draws(count, seed):
        series[rows] += deviations[:, ahead]
    values = tree.add_up(series.clip(*distribution.limits), panel.periods[-1:])
    periods, cells = panel.last_period + distribution.horizons[ahead], np.isfinite(values[..., 0])
    one = tidy(panel, tree.nodes[["level", "id"]], periods, cells)
    table = one.iloc[np.tile(one.index, count)].reset_index(drop=True)
    table.insert(0, "path", np.arange(1, count + 1).repeat(len(one)))
    return table.assign(value=values[cells].T.ravel())


def tidy(
    panel: Panel, nodes: pd.DataFrame, periods: Ints, cells: Bools, **arrays: Floats | Ints
) -> pd.DataFrame:
    """A row for each of the chosen cells of node x period."""
    rows, at = np.nonzero(cells)
    columns = {panel.calendar.unit: pd.array(panel.calendar.texts(periods), dtype="str")[at]}
    columns |= {name: array[rows, at] for name, array in arrays.items()}
    return nodes.iloc[rows].assign(**columns).reset_index(drop=True)

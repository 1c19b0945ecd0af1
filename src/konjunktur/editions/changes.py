"""Why each forecast has moved since the previous edition.

The members forecast from three states of the data: as the edition had it, as revised since, and
with the new periods. All use today's settings, with the weights of the edition's origin and no
later refit. Most of these forecasts are the backtest's, and come from the cache.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, Tables
from konjunktur.editions.vintage import Vintage
from konjunktur.forecasts import ENSEMBLE, labels_of, positions
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.backtest.training import train
from konjunktur.panel import Panel
from konjunktur.runtime.terminal import silenced
from konjunktur.study import Study

PARTS = ["from_revisions", "from_new_data", "from_other"]


@dataclass(frozen=True)
class HeldEnsemble:
    """The ensemble as it stood at an origin."""

    study: Study
    schedule: Schedule
    origin: int
    weights: pd.DataFrame
    clusters: dict[str, Tables]

    def shares(self) -> pd.Series:
        """By base model, which stands in for a member that is reconciled from it."""
        table = self.weights[self.weights["ensemble"] == ENSEMBLE]
        origins = table["origin"]
        at = max(
            origins[origins <= self.schedule.calendar.text(self.origin)], default=origins.min()
        )
        bases = {variant.name: variant.model for variant in self.study.variants}
        return table[origins == at].replace({"model": bases}).groupby("model")["weight"].sum()

    def forecasts(self, panel: Panel, origin: int) -> Floats:
        """Node x horizon."""
        # The first origin settles the pools and the tuning.
        origins = np.union1d(self.schedule.origins[:1], [origin])
        schedule = replace(self.schedule, origins=origins, last_refit=self.origin)
        tree, trainings = panel.hierarchy, {each.name: each for each in self.study.trainings()}
        total = np.zeros((len(tree.nodes), schedule.horizon))
        for name, share in self.shares().items():
            training = trainings[name]._replace(reconciliation=None)
            clusters = [self.clusters[each] for each in training.clusterings]
            with silenced(True):
                made, _ = train(panel, schedule, training, self.study.compute, *clusters)
            total += share * tree.complete(made[name].at(np.array([origin]))).values[:, 0]
        return total


def shared_cells(panel: Panel, forecasts: pd.DataFrame, previous: pd.DataFrame) -> pd.DataFrame:
    keys = ["level", "id", panel.calendar.unit]
    earlier = previous[keys].assign(previous=previous["forecast"])
    cells = forecasts.query("horizon > 0")[[*keys, "forecast", "horizon"]].merge(earlier)
    return cells[[*keys, "previous", "forecast", "horizon"]].assign(**dict.fromkeys(PARTS, 0.0))


def explained(cells: pd.DataFrame, vintage: Vintage, ensemble: HeldEnsemble) -> pd.DataFrame:
    """What cannot be told apart, as beyond today's horizon, falls to the rest."""
    panel, origin = vintage.panel, vintage.edition.origin
    if cells.empty:
        return cells
    rows, steps = (
        positions(panel.hierarchy.labels, labels_of(cells)),
        cells["horizon"].to_numpy() - 1,
    )
    gone = panel.last_period - origin

    def from_the_edition(data: Panel) -> Floats:
        values = np.pad(
            ensemble.forecasts(data, origin), ((0, 0), (0, gone)), constant_values=np.nan
        )
        return values[rows, steps + gone]

    revised, then = from_the_edition(vintage.as_revised()), vintage.as_then()
    revisions = np.nan_to_num(revised - from_the_edition(then)) if then else 0.0
    news = np.nan_to_num(ensemble.forecasts(panel, panel.last_period)[rows, steps] - revised)
    rest = cells["forecast"] - cells["previous"] - revisions - news
    return cells.assign(**dict(zip(PARTS, (revisions, news, rest), strict=True)))

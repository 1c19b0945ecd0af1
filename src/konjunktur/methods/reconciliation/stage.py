"""The reconciliation stage."""

import numpy as np

from konjunktur.arrays import Floats, Ints, Tables, ratio
from konjunktur.errors import UserError, listing
from konjunktur.forecasts import ByModel, Forecasts
from konjunktur.hierarchy import Hierarchy
from konjunktur.history import History
from konjunktur.methods.clustering import cluster_groups
from konjunktur.methods.limits import within_limits
from konjunktur.methods.reconciliation.reconcilers import MOST_ERRORS, TOP_DOWN, reconcile_counts
from konjunktur.panel import Panel
from konjunktur.study.methods import Reconciler, Training


def reconcile(panel: Panel, training: Training, predictions: ByModel, *clusters: Tables) -> ByModel:
    """The series' forecasts under each of a model's reconcilers. Their parents are their sums."""
    trees = hierarchies(panel, training, cluster_groups(panel, training.clusterings, clusters))
    base, history = predictions[training.name], panel.history()
    reconciled = {
        variant.name: reconciled_by(variant.method, trees[variant.clustering], base, history)
        for variant in training.variants
    }
    return {name: within_limits(each, panel, panel.hierarchy) for name, each in reconciled.items()}


def hierarchies(
    panel: Panel, training: Training, groups: dict[str, Ints]
) -> dict[str | None, Hierarchy]:
    """Those that a model is reconciled on: the study's own, and one through each clustering."""
    if not (settings := training.reconciliation):
        return {}
    check_hierarchy(panel, training)
    trees: dict[str | None, Hierarchy] = {None: panel.hierarchy}
    for name in settings.clusterings:
        trees[name] = panel.hierarchy_through(f"cluster_{name}", groups[name])
    return trees


def check_hierarchy(panel: Panel, training: Training) -> None:
    if not panel.structure.total:
        raise UserError("'reconcile' needs a hierarchy: name a table of series in 'data.series'.")
    top_down = dict.fromkeys(v.method for v in training.variants if v.method in TOP_DOWN)
    if top_down and (crossing := panel.hierarchy.crossing):
        raise UserError(
            f"reconcile.{training.name}: the top-down methods ({listing(top_down)}) need a tree, "
            f"but the groupings '{crossing[0]}' and '{crossing[1]}' cross. Use BU, OLS, WLSS, WLSV "
            "or MinT."
        )


def reconciled_by(
    method: Reconciler, tree: Hierarchy, base: Forecasts, history: History
) -> Forecasts:
    """An origin uses only the values, errors and weights up to it."""
    origins, forecasts = base.origins, base.select(tree.labels).values
    actuals = tree.add_up(history.values_before_revisions(), history.periods)
    columns = origins - history.periods[0]
    counts = as_counts(actuals, tree.sizes(history.periods))
    errors = actuals[:, columns[:-1] + 1] - forecasts[:, :-1, 0]
    reconciled = []
    for number, column in enumerate(columns):
        sizes, recent = tree.sizes(origins[[number]]), slice(max(number - MOST_ERRORS, 0), number)
        ahead, missed = (as_counts(x, sizes) for x in (forecasts[:, number], errors[:, recent]))
        found = reconcile_counts(
            method, tree, ahead, counts[:, : column + 1], missed, sizes[:, 0] > 0
        )
        reconciled.append(ratio(found, sizes[: tree.series_count], np.nan))
    return Forecasts(tree.series, origins, base.calendar, np.stack(reconciled, axis=1))


def as_counts(values: Floats, sizes: Floats) -> Floats:
    """A node that has not started counts nothing."""
    return np.where(sizes > 0, values * sizes, 0.0)

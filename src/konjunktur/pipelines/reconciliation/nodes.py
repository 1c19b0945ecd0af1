import pandas as pd

from konjunktur.arrays import Ints
from konjunktur.errors import UserError
from konjunktur.forecasts import Forecasts, stack
from konjunktur.hierarchy import Hierarchy
from konjunktur.methods.reconciliation import Problem
from konjunktur.models.base import Tables
from konjunktur.panel import Panel
from konjunktur.study.methods import Reconciliation
from konjunktur.study.study import variants_of


def cluster_labels(clusters: dict[str, Tables], name: str) -> Ints:
    return clusters[f"clusters_{name}"]["members"]["cluster"].to_numpy()


def hierarchies(
    panel: Panel, settings: Reconciliation, clusters: dict[str, Tables]
) -> dict[str | None, Hierarchy]:
    """The study's own hierarchy, and one through each of the named clusterings."""
    if not panel.structure.total:
        raise UserError("'reconcile' needs a hierarchy: name a table of series in 'data.series'.")
    trees: dict[str | None, Hierarchy] = {None: panel.hierarchy}
    for name in settings.clusterings:
        trees[name] = panel.hierarchy_through(f"cluster_{name}", cluster_labels(clusters, name))
    return trees


def reconcile(
    model: str,
    panel: Panel,
    predictions: pd.DataFrame,
    settings: Reconciliation,
    **clusters: Tables,
) -> pd.DataFrame:
    """The series' forecasts under each reconciler. Their parents are their sums."""
    base, trees = Forecasts.from_table(predictions), hierarchies(panel, settings, clusters)
    series, origins = panel.hierarchy.nodes[: len(panel.values)], base.origins
    tables = []
    for variant in variants_of(model, settings):
        tree = trees[variant.clustering]
        problem = Problem(tree, base.at(tree.nodes), panel.target, origins - panel.months[0])
        values = panel.within_limits(problem.reconcile(variant.method), origins)
        tables.append(Forecasts(series, origins, values).table(variant.name))
    return stack(tables)

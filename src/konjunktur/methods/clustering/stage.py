"""The clustering stage."""

from collections.abc import Iterable

import pandas as pd

from konjunktur.arrays import Ints, Tables
from konjunktur.forecasts import positions
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.clustering.clusters import cluster
from konjunktur.panel import Panel
from konjunktur.runtime.digests import code_digest, digest
from konjunktur.study.methods import Clustering
from konjunktur.study.running import Compute


def cluster_series(
    panel: Panel, schedule: Schedule, settings: Clustering, compute: Compute
) -> Tables:
    """Cluster on what was known at the first origin."""
    history = panel.history().until(int(schedule.origins[0])).filled()
    data = panel.structure, panel.series.to_csv(), history.values.tobytes()
    key, cache = digest(code_digest(cluster.__module__), settings, *data), compute.open_cache()
    if not (tables := cache.get(key)):
        tables = cluster(settings, panel.series, panel.features, history)
        cache.put(key, tables)
    return tables


def cluster_groups(panel: Panel, names: list[str], clusters: Iterable[Tables]) -> dict[str, Ints]:
    """Under each clustering's name, the cluster of each of the panel's series."""
    groups = {}
    for name, tables in zip(names, clusters, strict=True):
        rows = positions(pd.Index(tables["members"]["id"]), panel.series["id"])
        groups[name] = tables["members"]["cluster"].to_numpy()[rows]
    return groups

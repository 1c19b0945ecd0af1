from konjunktur.history import History
from konjunktur.methods import clustering
from konjunktur.methods.backtest.rolling import cache_of
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.models.base import Tables
from konjunktur.panel import Panel
from konjunktur.runtime.cache import code_digest, digest
from konjunktur.study.methods import Backtest, Clustering, Compute


def cluster_series(
    panel: Panel, settings: Clustering, backtest: Backtest, horizon: int, compute: Compute
) -> Tables:
    """Cluster on what was known at the first origin."""
    first_origin = int(Schedule.of(panel, backtest, horizon).origins[0])
    history = History.of(panel.target, panel.last_month).until(first_origin).filled()
    code = code_digest(clustering.__name__)
    key = digest(code, settings, panel.structure, panel.series.to_csv(), history.values.tobytes())
    cache = cache_of(compute)
    if not (tables := cache.get(key)):
        tables = clustering.cluster(settings, panel.series, panel.features, history)
        cache.put(key, tables)
    return tables

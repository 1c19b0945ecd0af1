from functools import partial

import pandas as pd

from konjunktur.methods.backtest.rolling import Rolling
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.backtest.training import backtest as run_backtest
from konjunktur.models.base import Model, Tables
from konjunktur.panel import Panel
from konjunktur.pipelines.reconciliation.nodes import cluster_labels, hierarchies
from konjunktur.runtime.terminal import progress
from konjunktur.study.methods import Backtest, Compute, Reconciliation


def train(
    study: str,
    name: str,
    panel: Panel,
    model: Model,
    backtest: Backtest,
    horizon: int,
    compute: Compute,
    reconciliation: Reconciliation | None = None,
    **clusters: Tables,
) -> tuple[pd.DataFrame, Tables]:
    """Backtest one model. One that is to be reconciled forecasts the parents too."""
    origins = Schedule.of(panel, backtest, horizon).origins
    forecasts, tables = run_backtest(
        panel,
        Rolling(model, origins, horizon, compute),
        cluster_labels(clusters, model.clustering) if model.clustering else None,
        list(hierarchies(panel, reconciliation, clusters).values()) if reconciliation else None,
        partial(progress, f"{study}: {name}"),
    )
    return forecasts.table(name), tables

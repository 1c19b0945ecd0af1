import numpy as np
import pandas as pd

from konjunktur.forecasts import Forecasts, by_model, stack
from konjunktur.methods.distribution.intervals import bounds, half_widths, live_forecasts
from konjunktur.methods.ensemble.combine import ENSEMBLE, combine
from konjunktur.methods.ensemble.members import Members
from konjunktur.panel import Panel
from konjunktur.study.methods import Ensemble


def combine_members(
    members: list[str], panel: Panel, settings: Ensemble, *tables: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    models, series = by_model(*tables), panel.hierarchy.nodes[: len(panel.values)]
    origins, horizon = models[members[0]].origins, models[members[0]].horizon
    record = Members(
        np.array([models[member].at(series) for member in members]),
        panel.outcomes(origins, horizon)[: len(series)],
        origins,
        settings,
    )
    combined, weights = combine(record, members)
    ensembles = [
        Forecasts(series, origins, panel.within_limits(values, origins)).table(name)
        for name, values in combined.items()
    ]
    return stack(ensembles), weights


def add_intervals(panel: Panel, ensembles: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The published model on every level with its bounds: at all origins, and at the last."""
    series = Forecasts.from_table(ensembles[ensembles["model"] == ENSEMBLE])
    hierarchy = panel.hierarchy
    published = Forecasts(hierarchy.nodes, series.origins, hierarchy.add_up(series.values))
    widths = half_widths(panel, published)
    limits = bounds(panel, published.values, widths, published.origins)
    return published.table(ENSEMBLE, **limits), live_forecasts(panel, published, widths)

"""The Kreis backtest, with the nation's true path pinned at each origin."""

from contextlib import chdir

import numpy as np
import pandas as pd
from accuracy import LAST_CALM_ORIGIN
from measuring import KONJUNKTUR, empty_folder, measure
from scipy import sparse

from konjunktur.forecast_tables import by_model
from konjunktur.forecasts import ENSEMBLE
from konjunktur.methods.distribution.conditioning import Conditioned
from konjunktur.methods.distribution.joint import distributions
from konjunktur.methods.distribution.reading import read
from konjunktur.project.notebooks import open_catalog


def scores() -> pd.DataFrame:
    """Errors are against the published, rounded rates, as the peers' are."""
    measure(folder := empty_folder("told"), *KONJUNKTUR, "run", "de_kreise")
    with chdir(folder):
        catalog = open_catalog()
        panel, schedule, ensembles = (
            catalog.load(f"de_kreise.{name}") for name in ("panel", "schedule", "ensembles")
        )
    tree, horizon, rows = panel.hierarchy, schedule.horizon, {}
    for free in distributions(panel, by_model(ensembles)[ENSEMBLE].select(tree.series)):
        if free.origin in schedule.scored:
            outcomes = panel.outcomes(np.array([free.origin]), horizon)[:, 0]
            pins = sparse.csr_array(sparse.kron(tree.shares(free.origin)[[-1]], np.eye(horizon)))
            told = Conditioned.of(free, pins, outcomes[-1])
            bounds = read(told, tree, np.empty((0, horizon)))[0].bounds
            inside = (bounds["lo_80"] <= outcomes) & (outcomes <= bounds["hi_80"])
            errors = np.abs(told.centres - outcomes[: tree.series_count].round(1))
            rows[panel.calendar.text(free.origin)] = (
                errors.mean(),
                inside[: tree.series_count].mean(),
            )
    table = pd.DataFrame(rows, ["mae", "coverage_80"]).T
    return pd.DataFrame({"calm": table[:LAST_CALM_ORIGIN].mean(), "all": table.mean()})

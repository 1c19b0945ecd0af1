"""Weigh the members at every origin, under the published scheme and those compared with it."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.methods.ensemble.accuracy import published
from konjunktur.methods.ensemble.members import Members
from konjunktur.methods.ensemble.schemes import SCHEMES, equal
from konjunktur.months import month_texts

ENSEMBLE = "ensemble"
TOO_FEW = "Too few past errors: equal weights."
NONE_REACHED = "No model reached the entropy threshold: equal weights."


def combine(record: Members, members: list[str]) -> tuple[dict[str, Floats], pd.DataFrame]:
    """Each ensemble's forecasts of the series, and a table of all entropies and weights.

    One set of weights serves all series, so an ensemble of coherent forecasts is coherent.
    """
    count = len(record.origins)
    weights, remarks = {ENSEMBLE: published(record)}, {ENSEMBLE: np.full(count, "")}
    for scheme in record.settings.compare:
        found = [SCHEMES[scheme](record, number) for number in range(count)]
        name = f"{ENSEMBLE}_{scheme}"
        weights[name] = np.array([equal(record, 0) if row is None else row for row in found])
        judged = (scheme == "threshold") & np.isfinite(record.entropies).any(axis=1)
        given_up = [row is None for row in found]
        remarks[name] = np.where(given_up, np.where(judged, NONE_REACHED, TOO_FEW), "")
    cells = pd.MultiIndex.from_product(
        [list(weights), month_texts(record.origins), members], names=["ensemble", "origin", "model"]
    )
    columns = {
        "entropy": np.tile(record.entropies.ravel(), len(weights)),
        "weight": np.ravel(list(weights.values())),
        "remark": np.repeat(list(remarks.values()), len(members)),
    }
    forecasts = {n: np.einsum("om,msoh->soh", w, record.forecasts) for n, w in weights.items()}
    return forecasts, pd.DataFrame(columns, cells).reset_index()

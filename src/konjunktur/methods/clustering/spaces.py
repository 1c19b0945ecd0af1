"""The spaces in which series are compared."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats, changes, known_mean, or_zero, ratio
from konjunktur.calendar import YEAR
from konjunktur.errors import UserError
from konjunktur.history import History
from konjunktur.models.shocks import usual_changes

COMPONENTS = 10
RECENT_MONTHS = 10 * YEAR
OUTLIER_LIMIT = 3  # standard deviations


class Space(NamedTuple):
    points: Floats  # series x coordinate, the most telling first
    categories: pd.DataFrame  # for the methods that take them as they are
    traits: pd.DataFrame  # readable columns, which say what marks a cluster


def standardised(table: Floats) -> Floats:
    centred = or_zero(table - known_mean(table, 0))
    return np.clip(ratio(centred, np.round(centred.std(axis=0), 12)), -OUTLIER_LIMIT, OUTLIER_LIMIT)


def components(table: Floats) -> Floats:
    """The leading principal components, at least two, on a scale that is free of units."""
    centred = table - table.mean(axis=0)
    left, singular, _ = np.linalg.svd(centred, full_matrices=False)
    points = (left * singular)[:, :COMPONENTS]
    return np.round(np.pad(points, ((0, 0), (0, max(2 - points.shape[1], 0)))), 8)


def history_traits(history: History) -> pd.DataFrame:
    """What a series' own past says about it, for a panel without features."""
    values = history.recent(RECENT_MONTHS)
    moves = changes(values)
    usual = usual_changes(moves, history.calendar)
    size = known_mean(np.abs(values), 1)
    traits = {
        "level": ratio(known_mean(values, 1), float(np.median(size))),
        "trend": ratio(known_mean(moves, 1), size),
        "seasonal swing": ratio(known_mean(np.abs(usual), 1), size),
        "noise": ratio(known_mean(np.abs(moves - usual), 1), size),
    }
    return pd.DataFrame(traits)


def comovement(history: History) -> Space:
    """Series are near where their changes, less the panel's, are correlated."""
    moves = standardised(changes(history.recent(RECENT_MONTHS)).T).T
    own = standardised((moves - moves.mean(axis=0)).T).T
    return Space(components(own), pd.DataFrame(), history_traits(history))


def structure(features: pd.DataFrame, history: History, method: str) -> Space:
    if features.columns.empty:
        features = history_traits(history)
    numbers = standardised(features.select_dtypes("number").to_numpy(float))
    categories = features.select_dtypes(exclude="number").fillna("")
    # A category with a value for every few series names them rather than groups them.
    categories = categories.loc[:, categories.nunique() <= max(len(features) / 10, 5)]
    if method in ("kmodes", "kprototypes") and categories.columns.empty:
        raise UserError(f"'{method}' needs categorical features in the table of series.")
    dummies = pd.get_dummies(categories).to_numpy(float) if categories.size else numbers[:, :0]
    parts = {"kmodes": [dummies]}.get(method, [numbers, dummies])
    table = np.hstack([*parts, np.zeros((len(features), 1))])
    traits = pd.concat([features.select_dtypes("number"), categories], axis=1)
    return Space(components(table), categories, categories if method == "kmodes" else traits)

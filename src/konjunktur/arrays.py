"""Array and table types, and operations along the last axis, which is always time."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Tables = dict[str, pd.DataFrame]
# NumPy types `any(axis)` as a scalar or an array, so masks are left open.
Bools = Any

# What rounding leaves of zero, among values of about 1.
NEGLIGIBLE = 1e-9


def even_sample(count: int, most: int) -> slice:
    """At most `most` of `count` rows, evenly spaced."""
    return slice(None, None, ceil(count / most))


def backfilled(values: Floats) -> Floats:
    """Rows without gaps, held at their first value before they start."""
    first = np.take_along_axis(values, np.isnan(values).sum(axis=1, keepdims=True), axis=1)
    return np.where(np.isnan(values), first, values)


def forward_filled(values: Floats) -> Floats:
    """Each gap holds the last value before it."""
    known = np.where(np.isfinite(values), np.arange(values.shape[1]), 0)
    return np.take_along_axis(values, np.maximum.accumulate(known, axis=1), axis=1)


def lagged(values: Floats, periods: int, fill: float = 0.0) -> Floats:
    """What `values` held `periods` earlier."""
    result = np.empty_like(values)
    result[..., :periods] = fill
    if periods < values.shape[-1]:
        result[..., periods:] = values[..., : values.shape[-1] - periods]
    return result


def changes(values: Floats) -> Floats:
    """Changes from one period to the next, unknown in the first."""
    return values - lagged(values, 1, np.nan)


def or_zero(values: Floats) -> Floats:
    """Zero where a value is unknown; several times faster than `np.nan_to_num`."""
    return np.where(np.isnan(values), 0.0, values)


def ratio(top: Floats | float, bottom: Floats | Ints | float, default: float = 0.0) -> Floats:
    """`top / bottom`, and `default` where `bottom` is not positive."""
    with np.errstate(divide="ignore", invalid="ignore"):
        found = np.asarray(np.divide(top, bottom, dtype=float))
    if not (positive := np.greater(bottom, 0)).all():
        np.copyto(found, default, where=~positive)
    return found


def known_mean(values: Floats, axis: int | tuple[int, ...], default: float = 0.0) -> Floats:
    """The mean of the known values, without NumPy's warning where there are none."""
    known = np.isfinite(values)
    return ratio(np.where(known, values, 0.0).sum(axis), known.sum(axis), default)


def known_median(values: Floats) -> Floats:
    """The median of the known values, or NaN; many times faster than `np.nanmedian`."""
    ordered = np.sort(values, axis=-1)
    count = np.isfinite(values).sum(axis=-1, keepdims=True)
    middle = np.concatenate([np.maximum(count - 1, 0) // 2, count // 2], axis=-1)
    return np.take_along_axis(ordered, middle, axis=-1).mean(axis=-1)


def group_sums(values: Floats, groups: Ints) -> Floats:
    """The sum of the rows in each group."""
    members = np.ones(len(groups)), groups, np.arange(len(groups) + 1)
    return sparse.csc_array(members) @ values


def group_mean(values: Floats, groups: Ints) -> Floats:
    """For each row, the mean of the rows in its group."""
    return ratio(group_sums(values, groups), np.bincount(groups)[:, None])[groups]


def stacked(tables: Tables, column: str) -> pd.DataFrame:
    """One table, whose first column holds each part's name."""
    return pd.concat(tables, names=[column]).reset_index(column).reset_index(drop=True)

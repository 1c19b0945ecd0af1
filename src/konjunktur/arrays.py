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

# In multiples of the mean absolute value.
OUTLIER_CAP = 4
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


def trailing_sum(values: Floats, periods: int) -> Floats:
    """The sum over the last `periods`, to which unknown values add nothing."""
    total = np.nancumsum(values, axis=-1)
    total[..., periods:] -= total[..., : max(total.shape[-1] - periods, 0)]
    return total


def trailing_mean(values: Floats, periods: int) -> Floats:
    """The mean of the known values among the last `periods`."""
    known = np.isfinite(values)
    # Where all rows have the same gaps, as most do, one count serves them all.
    counted = known[:1] if (known == known[:1]).all() else known
    return ratio(trailing_sum(values, periods), trailing_sum(counted * 1.0, periods))


def fading_sum(values: Floats, decay: float) -> Floats:
    """The sum up to each period, of which each next one keeps `decay`."""
    result = np.array(values.T, dtype=float, order="C")
    for period in range(1, len(result)):
        result[period] += decay * result[period - 1]
    return result.T


def fading_mean(values: Floats, decay: float) -> Floats:
    """The exponentially weighted mean up to each period, starting from 0."""
    return fading_sum((1 - decay) * values, decay)


def ratio(top: Floats | float, bottom: Floats | Ints | float, default: float = 0.0) -> Floats:
    """`top / bottom`, and `default` where `bottom` is not positive."""
    result = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), default)
    return np.divide(top, bottom, out=result, where=bottom > 0)


def known_mean(values: Floats, axis: int | tuple[int, ...], default: float = 0.0) -> Floats:
    """The mean of the known values, without NumPy's warning where there are none."""
    return ratio(np.nansum(values, axis), np.isfinite(values).sum(axis), default)


def known_median(values: Floats) -> Floats:
    """The median of the known values, or NaN; many times faster than `np.nanmedian`."""
    ordered = np.sort(values, axis=-1)
    count = np.isfinite(values).sum(axis=-1, keepdims=True)
    middle = np.concatenate([np.maximum(count - 1, 0) // 2, count // 2], axis=-1)
    return np.take_along_axis(ordered, middle, axis=-1).mean(axis=-1)


def seasonal_medians(values: Floats, year: int) -> Floats:
    """For each row and period, the median of that month or quarter over all years."""
    count, length = values.shape
    padded = np.pad(values, ((0, 0), (-length % year, 0)), constant_values=np.nan)
    medians = known_median(padded.reshape(count, -1, year).transpose(0, 2, 1))
    return medians[:, np.arange(-length, 0) % year]


def typical_size(values: Floats) -> Floats:
    """Each row's mean absolute value, with outliers capped. It is 1 for a row of zeros."""
    size = np.abs(values)
    for _ in range(2):
        size = np.minimum(size, OUTLIER_CAP * known_mean(size, -1)[..., None])
    typical = known_mean(size, -1)
    return np.where(typical > NEGLIGIBLE, typical, 1.0)


def group_sums(values: Floats, groups: Ints) -> Floats:
    """The sum of the rows in each group."""
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ values


def group_mean(values: Floats, groups: Ints) -> Floats:
    """For each row, the mean of the rows in its group."""
    return ratio(group_sums(values, groups), np.bincount(groups)[:, None])[groups]

"""Statistics along time, the last axis. They are compiled, since each origin needs them anew.

NumPy would take a pass through memory for each step, and several to leave unknown values out.
"""

import math
from collections.abc import Callable
from functools import cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from konjunktur.arrays import Floats

# In multiples of the mean absolute value.
OUTLIER_CAP = 4
LEAST_SIZE = 1e-9
Settings = ParamSpec("Settings")
Result = TypeVar("Result")
Filter = Callable[Concatenate[Floats, Settings], Floats]


def jitted(loops: Callable[Settings, Result]) -> Callable[Settings, Result]:
    """Compiled at the first call, and kept on disk. The loops must use no other file's code or
    constants, because numba would not notice its edits."""

    @cache
    def kernel() -> Callable[Settings, Result]:
        from numba import njit

        return njit(loops, cache=True, fastmath={"reassoc"}, error_model="numpy")

    return wraps(loops)(lambda *args, **kwargs: kernel()(*args, **kwargs))


def compiled(loops: Filter[Settings]) -> Filter[Settings]:
    """Makes loops over rows x period serve an array of any shape and layout."""
    kernel = jitted(loops)

    @wraps(loops)
    def apply(values: Floats, /, *args: Settings.args, **kwargs: Settings.kwargs) -> Floats:
        *leading, length = values.shape
        rows = np.require(values, float, ["C", "W"]).reshape(math.prod(leading), length)
        found = kernel(rows, *args, **kwargs)
        return found.reshape((*leading, *found.shape[1:]))

    return apply


@compiled
def running_sum(values: Floats) -> Floats:
    """The sum up to each period, to which unknown values add nothing."""
    sums = np.empty(values.shape)
    for row in range(len(values)):
        total = 0.0
        for at in range(values.shape[1]):
            total += 0.0 if math.isnan(values[row, at]) else values[row, at]
            sums[row, at] = total
    return sums


def trailing_sum(values: Floats, periods: int) -> Floats:
    """The sum of the known values among the last `periods`."""
    total = running_sum(values)
    total[..., periods:] -= total[..., : max(total.shape[-1] - periods, 0)]
    return total


@compiled
def trailing_mean(values: Floats, periods: int) -> Floats:
    """The mean of the known values among the last `periods`, or 0."""
    count, length = values.shape
    means, sums, counts = np.empty(values.shape), np.zeros(length + 1), np.zeros(length + 1)
    for row in range(count):
        total, seen = 0.0, 0
        for at in range(length):
            if not math.isnan(values[row, at]):
                total, seen = total + values[row, at], seen + 1
            sums[at + 1], counts[at + 1] = total, seen
            start = np.uint64(max(at + 1 - periods, 0))
            means[row, at] = (total - sums[start]) / max(seen - counts[start], 1.0)
    return means


@compiled
def fading_sum(values: Floats, decay: float) -> Floats:
    """The sum up to each period, of which each next one keeps `decay`."""
    sums = np.empty(values.shape)
    for row in range(len(values)):
        total = 0.0
        for at in range(values.shape[1]):
            total = decay * total + values[row, at]
            sums[row, at] = total
    return sums


def fading_mean(values: Floats, decay: float) -> Floats:
    """The exponentially weighted mean up to each period, starting from 0."""
    means = fading_sum(values, decay)
    means *= 1 - decay
    return means


@compiled
def earlier_years(values: Floats, year: int, decay: float) -> Floats:
    """For each period, and a year more, the weighted mean of the same one in earlier years."""
    count, length = values.shape
    means = np.zeros((count, length + year))
    totals, weights = np.zeros(length + year), np.zeros(length + year)
    for row in range(count):
        for at in range(length):
            known, following = not math.isnan(values[row, at]), np.uint64(at + year)
            totals[following] = total = decay * totals[at] + (values[row, at] if known else 0.0)
            weights[following] = weight = decay * weights[at] + known
            means[row, following] = total / weight if weight > 0 else 0.0
    return means


@compiled
def seasonal_medians(values: Floats, year: int) -> Floats:
    """For each period, the median of that month or quarter's known values over all years."""
    count, length = values.shape
    medians, ordered = np.empty(values.shape), np.empty(length)
    for row in range(count):
        # An insertion sort of each season. Without branches, the seasons' steps overlap.
        for at in range(length):
            ordered[at] = np.inf if math.isnan(values[row, at]) else values[row, at]
        for newest in range(year, length, year):
            for start in range(newest, 0, -year):
                for at in range(start, start + min(year, length - newest)):
                    here, before = np.uint64(at), np.uint64(at - year)
                    low, high = ordered[before], ordered[here]
                    ordered[before] = low if low < high else high
                    ordered[here] = high if low < high else low
        for season in range(min(year, length)):
            known = 0
            for at in range(season, length, year):
                known += ordered[at] < np.inf
            left, right = season + year * (max(known - 1, 0) // 2), season + year * (known // 2)
            median = (ordered[left] + ordered[right]) / 2 if known else np.nan
            for at in range(season, length, year):
                medians[row, at] = median
    return medians


@compiled
def typical_size(values: Floats) -> Floats:
    """Each row's mean absolute value, with outliers capped. It is 1 for a row of zeros."""
    sizes = np.empty(len(values))
    for row in range(len(values)):
        cap, mean = np.inf, 0.0
        for _ in range(3):
            total, known = 0.0, 0
            for at in range(values.shape[1]):
                size = abs(values[row, at])
                total += 0.0 if math.isnan(size) else size if size < cap else cap
                known += not math.isnan(size)
            mean = total / max(known, 1)
            cap = min(cap, OUTLIER_CAP * mean)
        sizes[row] = mean if mean > LEAST_SIZE else 1.0
    return sizes

"""The exact Gaussian likelihood of a seasonal ARMA process, and its maximum.

The Kalman filter runs as Chandrasekhar recursions, which cost O(r) a step for a state of size
r (Mélard 1984, Algorithm AS 197). The likelihood is written as a sum of squares and minimised by
Levenberg-Marquardt over partial autocorrelations, so every trial is stationary and invertible.

`shape` is (p, q, P, Q, 1 if there is a mean, the periods in a season). Free parameters follow in
that order. Plain loops compile several times faster than array expressions.
"""

import math

import numpy as np
from numba import njit

from konjunktur.arrays import Floats, Ints

LARGEST_PARTIAL = 0.9999
# Above this variance of the pure AR, doubles lose too many digits of the autocovariances.
LARGEST_PLAIN_VARIANCE = 1e6
compiled = njit(cache=True, fastmath={"contract", "reassoc", "arcp"}, error_model="numpy")
# Reordered or fused arithmetic would cancel the rounding errors that these functions collect.
compiled_strictly = njit(cache=True, fastmath=False, error_model="numpy")


@compiled
def factor(free: Floats, start: int, order: int) -> Floats:
    """Coefficients c of a stable polynomial 1 - c1 B - c2 B^2 ..., from free parameters."""
    terms = np.empty(order)
    for k in range(order):
        partial = LARGEST_PARTIAL * math.sin(free[start + k])
        for j in range((k + 1) // 2):
            low, high = terms[j], terms[k - 1 - j]
            terms[j], terms[k - 1 - j] = low - partial * high, high - partial * low
        terms[k] = partial
    return terms


@compiled
def polynomial(free: Floats, shape: Ints, side: np.int64) -> Floats:
    """The product of the plain and the seasonal factor: side 0 is AR and side 1 is MA."""
    plain = factor(free, side * shape[0], shape[side])
    seasonal = factor(free, shape[0] + shape[1] + side * shape[2], shape[2 + side])
    season = shape[5]
    product = np.empty(1 + len(plain) + season * len(seasonal))
    for lag in range(len(product)):
        product[lag] = 0.0
    for year in range(len(seasonal) + 1):
        outer = -seasonal[year - 1] if year else 1.0
        product[season * year] += outer
        for lag in range(len(plain)):
            product[season * year + lag + 1] -= outer * plain[lag]
    return product


@compiled_strictly
def add_product(total: complex, a: complex, b: complex) -> complex:
    """total + a b to about 32 digits, in Dekker's double-double arithmetic.

    `complex` is only a pair that fits in an array: a double, and the remainder that it lacks.
    """
    # Halves of 26 bits multiply without rounding.
    a_scaled, b_scaled = a.real * (2.0**27 + 1), b.real * (2.0**27 + 1)
    a_high, b_high = a_scaled - (a_scaled - a.real), b_scaled - (b_scaled - b.real)
    a_low, b_low = a.real - a_high, b.real - b_high
    product = a.real * b.real
    lost = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    rounded = total.real + product
    added = rounded - total.real
    lost += (total.real - (rounded - added)) + (product - added)
    lost += total.imag + a.real * b.imag + a.imag * b.real
    result = rounded + lost
    return complex(result, lost - (result - rounded))


@compiled_strictly
def precise_autocovariances(ar: Floats, ma: Floats, count: int) -> Floats:
    """`autocovariances` in the slower double-double arithmetic, for roots near the unit circle."""
    p, q, one = len(ar) - 1, len(ma) - 1, 1 + 0j
    predictors, pure = np.empty((p + 1, p + 1), np.complex128), np.empty(count + q, np.complex128)
    for lag in range(p + 1):
        predictors[p, lag] = ar[lag]
    pure[0] = one
    for k in range(p, 0, -1):
        partial = predictors[k, k]
        shrinkage = add_product(one, -partial, partial)
        # One step of Newton's method doubles the digits of the reciprocal.
        rough = complex(1.0 / shrinkage.real)
        growth = add_product(rough, rough, add_product(one, -shrinkage, rough))
        pure[0] = add_product(0j, pure[0], growth)
        for lag in range(1, k):
            reduced = add_product(predictors[k, lag], -partial, predictors[k, k - lag])
            predictors[k - 1, lag] = add_product(0j, reduced, growth)
    for lag in range(1, len(pure)):
        k, total = min(lag, p), 0j
        for j in range(1, k + 1):
            if predictors[k, j].real != 0.0:
                total = add_product(total, -predictors[k, j], pure[lag - j])
        pure[lag] = total

    # Filtering by the MA forwards and then backwards needs no table of its weights.
    halfway, result = np.empty(count + q, np.complex128), np.empty(count)
    for lag in range(count + q):
        total = 0j
        for j in range(q + 1):
            if ma[j] != 0.0:
                total = add_product(total, complex(ma[j]), pure[abs(lag - j)])
        halfway[lag] = total
    for lag in range(count):
        total = 0j
        for j in range(q + 1):
            if ma[j] != 0.0:
                total = add_product(total, complex(ma[j]), halfway[lag + j])
        result[lag] = total.real
    return result


@compiled
def autocovariances(ar: Floats, ma: Floats, count: int) -> Floats:
    """Autocovariances at unit noise: the pure AR's by Levinson's recursion, filtered by the MA."""
    p, q = len(ar) - 1, len(ma) - 1
    predictors = np.empty((p + 1, p + 1))
    for lag in range(p + 1):
        predictors[p, lag] = ar[lag]
    pure = np.empty(count + q)
    pure[0] = 1.0
    for k in range(p, 0, -1):
        partial = predictors[k, k]
        growth = 1.0 / (1.0 - partial * partial)
        pure[0] *= growth
        for lag in range(1, k):
            predictors[k - 1, lag] = (
                predictors[k, lag] - partial * predictors[k, k - lag]
            ) * growth
    if not 0.0 < pure[0] < LARGEST_PLAIN_VARIANCE:
        return precise_autocovariances(ar, ma, count)
    for lag in range(1, len(pure)):
        k, total = min(lag, p), 0.0
        for j in range(1, k + 1):
            total -= predictors[k, j] * pure[np.uint64(lag - j)]
        pure[lag] = total

    result = np.empty(count)
    for lag in range(count):
        result[lag] = 0.0
    for distance in range(q + 1):
        weight = 0.0
        for j in range(q + 1 - distance):
            weight += ma[j] * ma[np.uint64(j + distance)]
        if weight != 0.0:
            weight *= 1.0 if distance else 0.5
            for lag in range(count):
                result[lag] += weight * (pure[lag + distance] + pure[abs(lag - distance)])
    return result


@compiled
def run_filter(series: Floats, free: Floats, shape: Ints, errors: Floats, ahead: Floats) -> float:
    """Fill `errors` and the forecasts `ahead`. The returned sum of squares S of the errors
    gives the concentrated log-likelihood, -n/2 (log(2 pi S/n) + 1)."""
    ar, ma = polynomial(free, shape, np.int64(0)), polynomial(free, shape, np.int64(1))
    mean = free[len(free) - 1] if shape[4] else 0.0
    n, size = len(series), max(len(ar) - 1, len(ma))
    covariances = autocovariances(ar, ma, size + 1)
    # The state is the forecast of the next `size` periods. Each period shifts it by one place.
    state, gain, update = np.empty(size), np.empty(size), np.empty(size)
    for i in range(size):
        state[i], gain[i], update[i] = 0.0, covariances[i + 1], covariances[i + 1]
    lags, terms = np.empty(size, np.uint64), 0
    for lag in range(1, len(ar)):
        if ar[lag] != 0.0:
            lags[terms] = lag
            terms += 1

    variance, log_determinant, determinant = covariances[0], 0.0, 1.0
    last = np.uint64(size - 1)
    for t in range(n + len(ahead)):
        precision, step = 1.0 / variance, 0.0
        if t < n:
            error = series[t] - mean - state[0]
            errors[t], step = error * math.sqrt(precision), error * precision
            determinant *= variance
            if determinant > 1e100:
                log_determinant, determinant = log_determinant + math.log(determinant), 1.0
        else:
            ahead[t - n] = mean + state[0]
        reflection = update[0] * precision
        next_state, next_update = 0.0, 0.0
        for j in range(terms):
            place = np.uint64(size) - lags[j]
            next_state -= ar[lags[j]] * state[place]
            next_update -= ar[lags[j]] * update[place]
        for i in range(size - 1):
            old_gain, shifted = gain[i], update[i + 1]
            state[i] = state[i + 1] + old_gain * step
            gain[i] = old_gain - reflection * shifted
            update[i] = shifted - reflection * old_gain
        state[last] = next_state + gain[last] * step
        update[last] = next_update - reflection * gain[last]
        gain[last] -= reflection * next_update
        variance *= 1.0 - reflection * reflection

    inflation = math.exp((log_determinant + math.log(determinant)) / (2 * n))
    squares = 0.0
    for t in range(n):
        errors[t] *= inflation
        squares += errors[t] * errors[t]
    return squares


@compiled
def undo_differences(series: Floats, operator: Floats, ahead: Floats) -> None:
    """Turn forecasts of the differenced series into forecasts of the series."""
    for step in range(len(ahead)):
        for lag in range(1, len(operator)):
            earlier = ahead[step - lag] if lag <= step else series[step - lag]
            ahead[step] -= operator[lag] * earlier


@compiled
def damped_step(normal: Floats, damping: float, free: Floats, trial: Floats) -> None:
    """Set `trial` to `free` less the solution of the damped normal equations [J'J | J'e]."""
    k = len(free)
    system = np.empty((k, k + 1))
    for i in range(k):
        for j in range(k + 1):
            system[i, j] = normal[i, j] + (damping if i == j else 0.0)
    for pivot in range(k):
        for i in range(k):
            if i != pivot:
                multiple = system[i, pivot] / system[pivot, pivot]
                for j in range(pivot, k + 1):
                    system[i, j] -= multiple * system[pivot, j]
    for i in range(k):
        trial[i] = free[i] - system[i, k] / system[i, i]


@compiled
def maximise(series: Floats, free: Floats, shape: Ints, tolerance: float) -> float:
    """Move `free` uphill until a step gains less than `tolerance`; return the log-likelihood."""
    n, k, nothing = len(series), len(free), np.empty(0)
    columns, normal = np.empty((k + 1, n)), np.empty((k, k + 1))
    errors, trial, trial_errors = columns[k], np.empty(k), np.empty(n)
    squares = run_filter(series, free, shape, errors, nothing)
    damping = 0.05
    for _ in range(100 if k else 0):
        for i in range(k):
            free[i] += 1e-6
            run_filter(series, free, shape, columns[i], nothing)
            free[i] -= 1e-6
            for t in range(n):
                columns[i, t] = (columns[i, t] - errors[t]) * 1e6
        for i in range(k):
            for j in range(k + 1):
                total = 0.0
                for t in range(n):
                    total += columns[i, t] * columns[j, t]
                normal[i, j] = total
        gained = 0.0
        while damping < 1e6:
            damped_step(normal, damping * squares, free, trial)
            trial_squares = run_filter(series, trial, shape, trial_errors, nothing)
            if trial_squares < squares:
                gained = 0.5 * n * math.log(squares / trial_squares)
                promised = 0.0
                for i in range(k):
                    step = free[i] - trial[i]
                    promised += step * (normal[i, k] + damping * squares * step)
                    free[i] = trial[i]
                for t in range(n):
                    errors[t] = trial_errors[t]
                # Nielsen's rule: trust the linear model as far as it kept its promise.
                kept = 2 * (squares - trial_squares) / promised - 1
                damping *= max(0.2, 1 - kept * kept * kept)
                squares = trial_squares
                break
            damping *= 4
        if gained < tolerance:
            break
    return -0.5 * n * (math.log(2 * math.pi * squares / n) + 1)

"""Unit-root tests of many series at once, and the differencing that they suggest."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyval
from scipy.special import ndtr

from konjunktur.arrays import Floats, Ints, ratio
from konjunktur.calendar import Calendar
from konjunktur.timeseries.correlation import autocovariances
from konjunktur.timeseries.decomposition import decompose

# MacKinnon (1994), with a constant: polynomials from the statistic to a normal quantile.
ADF_TAIL, ADF_BODY = (2.1659, 1.4412, 0.038269), (1.7339, 0.93202, -0.12745, -0.010368)
ADF_TAIL_END, ADF_RANGE = -1.61, (-18.83, 2.74)
# Kwiatkowski et al. (1992), table 1: critical values for stationarity around a level.
KPSS_CRITICAL = {0.10: 0.347, 0.05: 0.463, 0.025: 0.574, 0.01: 0.739}
# The seasonal strength above which R's forecast package takes a seasonal difference.
STRONG_SEASON = 0.64


def adf(values: Floats, calendar: Calendar) -> tuple[Floats, Floats]:
    """Augmented Dickey-Fuller statistics and p-values, with a constant. The null is a unit root."""
    # A year of lags absorbs the season, where the series can afford it.
    lags = min(calendar.year, values.shape[1] // 4)
    windows = sliding_window_view(np.diff(values), lags + 1, axis=1)
    columns = np.concatenate([windows[..., :-1], values[:, lags:-1, None], windows[..., -1:]], 2)
    # With the level last but one and the target last, QR leaves the t-ratio in its corner.
    triangle = np.linalg.qr(columns - columns.mean(axis=1, keepdims=True), mode="r")
    corner = np.asarray(triangle)[:, -2:, -2:]
    noise = np.round(np.abs(corner[:, 1, 1]), 12) / np.sqrt(windows.shape[1] - lags - 2)
    statistics = ratio(np.sign(corner[:, 0, 0]) * corner[:, 0, 1], noise, np.nan)
    bounded = np.clip(statistics, *ADF_RANGE)
    tail, body = (polyval(bounded, terms) for terms in (ADF_TAIL, ADF_BODY))
    return statistics, ndtr(np.where(bounded <= ADF_TAIL_END, tail, body))


def kpss_lags(length: int) -> int:
    return int(3 * np.sqrt(length) / 13)


def kpss(values: Floats) -> tuple[Floats, Floats]:
    """KPSS statistics and p-values between 0.01 and 0.1. The null is stationarity."""
    length = values.shape[1]
    lags = kpss_lags(length)
    bartlett = np.r_[1, 2 * (1 - np.arange(1, lags + 1) / (lags + 1))]
    long_run_variance = np.round(autocovariances(values, lags) @ bartlett, 20)
    walk = np.cumsum(values - values.mean(axis=1, keepdims=True), axis=1)
    statistics = ratio(np.vecdot(walk, walk) / length**2, long_run_variance)
    return statistics, np.interp(statistics, list(KPSS_CRITICAL.values()), list(KPSS_CRITICAL))


def differences_needed(values: Floats, calendar: Calendar) -> tuple[Ints, Ints]:
    """Plain differences until KPSS accepts at 5%, after a seasonal one for a strong season."""
    parts, year = decompose(values, calendar), calendar.year
    seasonal = parts.strength(parts.seasonal) > STRONG_SEASON
    plain = np.zeros(len(values), dtype=int)
    for rows, rest in ((~seasonal, values), (seasonal, values[:, year:] - values[:, :-year])):
        once, twice = (kpss(np.diff(rest[rows], d))[0] > KPSS_CRITICAL[0.05] for d in (0, 1))
        plain[rows] = once * (1 + twice)
    return plain, seasonal.astype(int)

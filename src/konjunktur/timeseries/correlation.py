"""Autocorrelations of many series at once."""

import numpy as np

from konjunktur.arrays import Floats, ratio


def autocovariances(values: Floats, lags: int) -> Floats:
    """Series x lag, from lag 0."""
    centred, length = values - values.mean(axis=1, keepdims=True), values.shape[1]
    sums = [np.vecdot(centred[:, lag:], centred[:, : length - lag]) for lag in range(lags + 1)]
    return np.column_stack(sums) / length


def acf(values: Floats, lags: int) -> Floats:
    """Series x lag, from lag 1."""
    covariances = autocovariances(values, lags)
    return ratio(covariances[:, 1:], covariances[:, :1])


def pacf(correlations: Floats) -> Floats:
    """Partial autocorrelations from the `acf`, by the Durbin-Levinson recursion."""
    partials, predictor = np.empty_like(correlations), correlations[:, :0]
    for lag in range(correlations.shape[1]):
        earlier = correlations[:, :lag]
        unexplained = correlations[:, lag] - np.vecdot(predictor, earlier[:, ::-1])
        partials[:, lag] = ratio(unexplained, 1 - np.vecdot(predictor, earlier))
        partial = partials[:, lag, None]
        predictor = np.hstack([predictor - partial * predictor[:, ::-1], partial])
    return partials

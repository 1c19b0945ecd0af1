"""Spectral entropy: how much like white noise a run of errors is.

The estimator is the Shannon entropy of the periodogram of the centred errors, without the zero
frequency, divided by the log of the number of frequencies.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, entr

from konjunktur.arrays import Floats, known_mean, or_zero, ratio

FEWEST_ERRORS = 8


def spectra(errors: Floats) -> NDArray[np.complexfloating]:
    """Fourier coefficients along the last axis. An unknown error counts as an average one."""
    return np.fft.rfft(or_zero(errors - known_mean(errors, -1)[..., None]))[..., 1:]


def entropy_of(power: Floats) -> Floats:
    """NaN where there is no power, as for a constant series."""
    total = power.sum(axis=-1, keepdims=True)
    return entr(ratio(power, total, np.nan)).sum(axis=-1) / np.log(power.shape[-1])


def spectral_entropy(errors: Floats) -> Floats:
    return entropy_of(np.abs(spectra(errors)) ** 2)


def white_noise_entropy(length: int) -> float:
    """What white noise of this length scores on average: its shares are uniform on the simplex."""
    frequencies = length // 2
    return float((digamma(frequencies + 1) - digamma(2)) / np.log(frequencies))

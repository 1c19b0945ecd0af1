"""The compiled filters against pandas, on values with gaps and in any layout."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from konjunktur import filters
from konjunktur.methods.seasonal import centred_sum
from konjunktur.models.shocks import sustained


@settings(deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from([4, 12]))
def test_filters_are_those_of_pandas(seed, length, year):
    random = np.random.default_rng(seed)
    whole = pd.DataFrame(random.normal(size=(length, 3)))
    gappy = whole.mask(random.random(whole.shape) < 0.3)
    values, seasons = gappy.to_numpy().T, gappy.groupby(gappy.index % year)
    earlier = seasons.transform(lambda x: x.ewm(alpha=0.5).mean().shift())
    padded = pd.DataFrame(np.pad(whole, ((year, year), (0, 0))))
    for found, expected in (
        (filters.running_sum(values), gappy.fillna(0).cumsum()),
        (filters.trailing_sum(values, year), gappy.rolling(year, min_periods=0).sum()),
        (filters.trailing_mean(values, year), gappy.rolling(year, min_periods=1).mean().fillna(0)),
        (filters.fading_sum(whole.to_numpy().T, 0.9), whole.ewm(alpha=0.1).sum()),
        (filters.seasonal_medians(values, year), seasons.transform("median")),
        (filters.earlier_years(values, year, 0.5)[:, :length], earlier.fillna(0)),
        (
            centred_sum(whole.to_numpy().T, year),
            padded.rolling(year).sum().rolling(2).mean().shift(-year // 2)[year:-year],
        ),
    ):
        np.testing.assert_allclose(found, expected.T, atol=1e-12)


def test_the_typical_size_caps_outliers():
    rows = np.array([[0] * 9, [np.nan] * 9, [2, -2, np.nan] * 3, [1] * 8 + [73]])
    # The mean is 9 at first, and 44 / 9 with a cap of 36.
    assert filters.typical_size(rows) == pytest.approx([1, 1, 2, (8 + 4 * 44 / 9) / 9])


def test_only_a_run_of_large_surprises_is_sustained():
    surprises = np.array([[9, 7, 8, 9, -6, -7, np.nan, -8, -9, -7, 6, 2, 6]])
    assert sustained(surprises, 3).tolist() == [[7, 7, 7, 7, 0, 0, 0, -7, -7, -7, 0, 0, 0]]

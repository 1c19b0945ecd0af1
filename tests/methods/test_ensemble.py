import numpy as np
import pytest
from scipy.signal import lfilter, periodogram
from scipy.stats import entropy

from konjunktur.calendar import MONTHLY
from konjunktur.methods.ensemble import schemes
from konjunktur.methods.ensemble.combine import NONE_REACHED, combine
from konjunktur.methods.ensemble.entropy import spectral_entropy, white_noise_entropy
from konjunktur.methods.ensemble.members import Members
from konjunktur.study.methods import Ensemble

SHAPE = (40, 60, 3)


def noise(seed, shape=SHAPE):
    return np.random.default_rng(seed).normal(size=shape)


def members_with(errors, **settings):
    outcomes = 10 + noise(99)
    return Members(
        outcomes - np.array(errors),
        outcomes,
        np.ones(SHAPE[:2]),
        np.arange(60),
        MONTHLY,
        Ensemble(**settings),
    )


def test_entropy_is_that_of_scipys_periodogram():
    errors = noise(0, 25)
    expected = entropy(periodogram(errors)[1][1:]) / np.log(12)
    assert spectral_entropy(errors) == pytest.approx(expected)
    assert spectral_entropy(np.sin(np.arange(24) * np.pi / 6)) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("length", [13, 24, 61])
def test_white_noise_scores_what_its_length_predicts(length):
    simulated = spectral_entropy(noise(1, (5000, length))).mean()
    assert white_noise_entropy(length) == pytest.approx(simulated, abs=0.012)


@pytest.mark.parametrize("spoilt", [4 * noise(7), noise(7) + 3], ids=["noisy", "biased"])
def test_a_bad_model_barely_moves_the_published_ensemble(spoilt):
    good = [noise(0) + 0.3 * noise(seed) for seed in (1, 2)]
    without = combine(members_with(good), ["a", "b"])[0]["ensemble"]
    forecasts, table = combine(members_with([*good, spoilt], compare=["equal"]), ["a", "b", "bad"])
    assert np.abs(forecasts["ensemble"] - without)[:, 12:].mean() < 0.005
    assert np.abs(forecasts["ensemble_equal"] - without).mean() > 0.5
    np.testing.assert_allclose(table.groupby(["ensemble", "origin"])["weight"].sum(), 1)


def test_entropy_tilts_between_equally_accurate_models():
    patterned = lfilter([1], [1, -0.8], noise(1), axis=1)
    patterned *= np.abs(noise(0)).mean((0, 2), keepdims=True) / np.abs(patterned).mean(
        (0, 2), keepdims=True
    )
    members = members_with([noise(0), patterned])
    weights = combine(members, ["white", "patterned"])[1]["weight"].to_numpy().reshape(-1, 2)
    assert weights[0, 0] == 0.5
    assert weights[-1, 0] > 0.55
    assert schemes.max_entropy(members, 59)[0] > 0.6
    assert list(schemes.threshold(members, 59)) > [0.8, 0]


def test_maximum_entropy_matches_a_search_of_the_simplex():
    members = members_with(
        [lfilter([1, b], [1], noise(n), axis=1) for n, b in enumerate((0.9, -0.6))]
    )
    errors, shares = members.recent_errors(59, 500), np.linspace(0, 1, 101)
    scores = [spectral_entropy(w * errors[0] + (1 - w) * errors[1]).mean() for w in shares]
    assert schemes.max_entropy(members, 59)[0] == pytest.approx(shares[np.argmax(scores)], abs=0.02)


def test_distance_based_weights_match_their_closed_forms():
    np.testing.assert_allclose(
        schemes.inverse_mse(members_with([noise(0), 2 * noise(1)]), 59), [0.8, 0.2], atol=0.015
    )
    np.testing.assert_allclose(
        schemes.least_squares(members_with([noise(0), 2 * noise(0)]), 59), [2, -1], atol=1e-6
    )


def test_when_no_model_reaches_the_threshold_it_is_said():
    members = members_with([noise(0), noise(1)], threshold=0.99, compare=["threshold"])
    last = combine(members, ["a", "b"])[1].tail(2)
    assert list(last["weight"]) == [0.5, 0.5]
    assert set(last["remark"]) == {NONE_REACHED}

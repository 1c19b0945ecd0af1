"""What every family must do."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from support import fitted, forecast, quarterly, simulated

from konjunktur.calendar import MONTHLY, QUARTERLY
from konjunktur.history import History
from konjunktur.methods.backtest.fitting import FallbackReason
from konjunktur.models import families

QUICK = {"chronos": {"checkpoint": "amazon/chronos-bolt-tiny"}, "boosting": {"trees": 10}}
QUICK |= {net: {"epochs": 3} for net in ("mlp", "rnn", "lstm", "gru", "ann")}


@pytest.fixture(params=sorted(families()))
def family(request):
    if request.param == "chronos":
        pytest.importorskip("chronos")
    return request.param


def history_of(values, calendar=MONTHLY):
    covariates = np.random.default_rng(5).normal(size=(2, values.shape[1]))
    covariates[0, :20] = np.nan
    return History(values, 600, covariates, ("a", "b"), np.arange(len(values)) % 2, calendar)


def test_forecasts_are_sensible_repeatable_and_survive_pickling(family):
    values, settings = simulated(4, 93), QUICK.get(family, {})
    whole = history_of(values)
    past, later = whole.until(595), whole.until(597)
    untouched = past.values.copy()
    fit = fitted(family, past, **settings)
    outcome = fit.forecast(later, 3)

    assert not outcome.reasons.any(), outcome.error
    assert outcome.values.shape == (4, 3)
    assert np.abs(outcome.values - values[:, -3:]).mean() < 0.9
    np.testing.assert_array_equal(past.values, untouched)
    again = pickle.loads(pickle.dumps(fitted(family, past, **settings)))
    np.testing.assert_array_equal(again.forecast(later, 3).values, outcome.values)


def test_other_units_give_the_same_forecasts(family):
    history, settings = history_of(simulated(3, 72)), QUICK.get(family, {})
    scaled = replace(history, values=history.values * 1234.5, covariates=history.covariates * 100)
    expected = forecast(family, history, **settings).values * 1234.5
    np.testing.assert_allclose(forecast(family, scaled, **settings).values, expected, rtol=1e-5)


def test_awkward_series_get_forecasts(family):
    values = simulated(9, 90)
    values[0] = 4.2
    values[1, :-2] = np.nan
    values[2, :30] = np.nan
    values[3], values[4] = values[8], 2 * values[8]
    values[5] -= values[5].mean()
    values[6, 50] = np.nan
    values[7, 10] = 0
    settings = QUICK.get(family, {}) | {"transform": "log"}
    outcome = forecast(family, history_of(values), **settings)

    assert np.isfinite(outcome.values).all()
    assert not outcome.reasons[2:].any(), outcome.error
    np.testing.assert_allclose(outcome.values[0], 4.2)
    np.testing.assert_allclose(outcome.values[1], values[1, -1])
    assert family == "naive" or outcome.reasons[1] == FallbackReason.TOO_SHORT


def test_quarters_keep_their_season(family):
    values = quarterly(simulated(4, 216, noise=0.02))
    outcome = forecast(family, history_of(values[:, :-4], QUARTERLY), 4, **QUICK.get(family, {}))
    assert not outcome.reasons.any(), outcome.error
    error, unchanged = (
        np.abs(x - values[:, -4:]).mean() for x in (outcome.values, values[:, [-5]])
    )
    assert error <= (1 if family == "naive" else 0.5) * unchanged


def test_one_series_and_a_long_horizon(family):
    outcome = forecast(family, history_of(simulated(1, 120)), 14, **QUICK.get(family, {}))
    assert not outcome.reasons.any(), outcome.error
    assert outcome.values.shape == (1, 14)

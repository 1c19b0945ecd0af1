import importlib.util
import logging
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.api import VAR
from support import fitted, forecast, simulated

from konjunktur.errors import UserError
from konjunktur.history import History
from konjunktur.methods.backtest.fitting import FallbackReason, tuned
from konjunktur.models import family_of
from konjunktur.models.baselines import Naive
from konjunktur.models.pooled import Pooled
from konjunktur.models.pooled.huber import huber_ridge

LEVELS = {"difference": False, "transform": "level"}


def vector_process(months=400, seed=0):
    random = np.random.default_rng(seed)
    first, second = np.array([[0.5, 0.2], [0.0, 0.3]]), np.array([[0.0, -0.3], [0.3, 0.2]])
    values = random.normal(size=(months, 2))
    for month in range(2, months):
        values[month] += first @ values[month - 1] + second @ values[month - 2]
    return 20 + values


def test_seasonal_step_repeats_last_years_changes():
    values = np.array([[1, 2, 4, 7, *[7] * 8, 10.0]])
    np.testing.assert_allclose(forecast("seasonal_step", values).values, [[11, 13, 16]])


def test_a_var_without_shrinkage_is_statsmodels():
    values = vector_process()
    expected = VAR(values).fit(2).forecast(values[-2:], 5).T
    outcome = forecast("var", values.T, 5, lags=2, shrinkage=0, **LEVELS)
    np.testing.assert_allclose(outcome.values, expected, atol=1e-6)


@pytest.mark.parametrize("criterion", ["aic", "bic", "hqic", "fpe"])
def test_lag_selection_finds_the_true_order(criterion):
    tables = fitted("var", vector_process().T, lags=criterion, max_lags=6, **LEVELS).tables
    assert tables["systems"]["lags"].item() == 2
    assert list(tables["lag_selection"]["lags"]) == [1, 2, 3, 4, 5, 6]


def test_a_var_of_more_series_than_months_beats_the_seasonal_step():
    values = simulated(150, 93)
    errors = [
        np.abs(forecast(name, values[:, :-3], **settings).values - values[:, -3:]).mean()
        for name, settings in (("var", {"lags": "bic"}), ("seasonal_step", {}))
    ]
    assert errors[0] < errors[1]


def test_huber_regression_passes_over_outliers():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(2000, 2))
    target = inputs @ [1.0, -2.0] + random.normal(0, 0.1, 2000)
    target[:40] += 100 * inputs[:40, 0]
    found = huber_ridge(inputs, target, np.ones(2000), 1e-9, rounds=8).coefficients
    np.testing.assert_allclose(found, [1, -2], atol=0.06)


@pytest.mark.parametrize("name", ["pooled", "sarima", "var", "mlp"])
def test_a_one_off_shock_is_neither_extrapolated_nor_replayed(name):
    calm, month = simulated(40, 135), 120
    shocked = calm + 2.0 * (np.arange(135) >= month)
    for known in (month + 1, month + 2, month + 11):
        outcome = forecast(name, shocked[:, :known], transform="level")
        assert abs((outcome.values - shocked[:, known : known + 3]).mean()) < 0.2


@pytest.mark.parametrize("name", ["pooled", "var", "mlp", "lstm"])
def test_a_leading_covariate_helps(name):
    random = np.random.default_rng(0)
    lead = random.normal(size=500)
    values = 100 + np.cumsum(np.r_[0, lead[:-1]] + random.normal(0, 0.3, 500))[None]
    whole = History.of(values, 499).with_covariates({"lead": lead})

    def error(covariates):
        fit = fitted(name, whole.until(459), 1, covariates=covariates, transform="level")
        paths = [fit.forecast(whole.until(at), 1).values.item() for at in range(459, 499)]
        return np.abs(paths - values[0, 460:]).mean()

    assert error(True) < 0.75 * error(False)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ann", {"difference": False, "lags": 1, "hidden": [32, 16]}),
        ("mlp", {"mirror": False, "lags": 2, "common_months": 0, "batch_size": 64}),
        ("gru", {"mirror": False, "lags": 2, "common_months": 0, "batch_size": 64}),
    ],
)
def test_nets_learn_a_process_that_a_var_cannot(name, settings):
    # The logistic map is deterministic, yet has no autocorrelation.
    chaos = np.random.default_rng(0).uniform(0.1, 0.9, (2, 700))
    for month in range(1, 700):
        chaos[:, month] = 3.99 * chaos[:, month - 1] * (1 - chaos[:, month - 1])
    values = 10 + (chaos if name == "ann" else np.cumsum(chaos - chaos.mean(), axis=1))
    whole = History.of(values, 699)

    def error(name, **settings):
        fit = fitted(name, whole.until(659), 1, transform="level", **settings)
        paths = np.hstack([fit.forecast(whole.until(at), 1).values for at in range(659, 699)])
        return np.abs(paths - values[:, 660:]).mean()

    linear = error("var", difference=name != "ann")
    assert error(name, learning_rate=0.01, weight_decay=0, **settings) < 0.5 * linear


@pytest.mark.parametrize("optimiser", ["adam", "sgd"])
def test_early_stopping_stops_and_restores_the_best_epoch(optimiser):
    values = 50 + np.random.default_rng(0).normal(size=(2, 100)).cumsum(axis=1)
    settings = {"optimiser": optimiser, "learning_rate": 0.02, "patience": 4, "batch_size": 32}
    long = fitted("mlp", values, epochs=300, **settings)
    curve = long.tables["learning_curve"]
    best = int(curve["epoch"][curve["validation"].idxmin()])
    assert len(curve) == best + 4 < 300
    assert list(curve["epoch"][curve["best"]]) == [best]
    cut_at_best = forecast("mlp", values, epochs=best, **settings)
    np.testing.assert_array_equal(long.forecast(History.of(values), 3).values, cut_at_best.values)


@pytest.mark.parametrize("name", ["mlp", "ann"])
def test_nets_report_fitted_values_and_their_seeds_spread(name):
    values = simulated(4, 90)
    tables = fitted(name, values, seeds=3, epochs=5).tables
    assert set(tables["learning_curve"]["seed"]) == {0, 1, 2}
    assert (tables["seed_spread"]["spread"] > 0).all()
    assert np.abs(tables["fitted"]["value"] - values[:, -12:].ravel()).mean() < 0.15


def test_a_nets_scaling_ignores_its_validation_months():
    history = History.of(simulated(3, 90)).with_covariates({"x": simulated(1, 90, seed=1)[0]})
    wild = replace(history, values=history.values.copy(), covariates=history.covariates.copy())
    wild.values[:, -6:] *= 3
    wild.covariates[:, -6:] *= 3
    nets = [family_of("mlp")(validation="last", epochs=1) for _ in range(2)]
    for net, data in zip(nets, (history, wild), strict=True):
        net.fit(data, 3)
    np.testing.assert_array_equal(nets[0]._scale, nets[1]._scale)
    np.testing.assert_array_equal(
        nets[0]._standardiser.shared.size, nets[1]._standardiser.shared.size
    )


def test_prophets_grid_finds_a_multiplicative_season_quietly(caplog, capfd):
    months = np.arange(96)
    values = ((1 + months / 10) * (1 + 0.4 * np.sin(months * np.pi / 6)))[None]
    model = family_of("prophet")(changepoint_prior_scale=[0.05], seasonality_prior_scale=[10])
    with caplog.at_level(logging.DEBUG):
        best, tables = tuned(model, History.of(values, 600), 3)
    assert best.seasonality_mode == ["multiplicative"]
    assert len(tables["grid_search"]) == 2
    assert not [r for r in caplog.records if r.name.startswith(("prophet", "cmdstanpy"))]
    assert capfd.readouterr() == ("", "")


def test_chronos_without_its_extra_names_the_install_command(monkeypatch):
    real = importlib.util.find_spec
    monkeypatch.setattr(
        "konjunktur.models.chronos.find_spec", lambda n: None if n == "chronos" else real(n)
    )
    with pytest.raises(UserError, match=r'pip install "\.\[chronos\]"'):
        family_of("chronos")().check()


def test_an_exploding_forecast_falls_back(monkeypatch):
    def explode(self, history, horizon):
        return Naive().predict(history, horizon) * [[1], [50]]

    monkeypatch.setattr(Pooled, "predict", explode)
    values = simulated(2)
    outcome = forecast("pooled", values)
    assert list(outcome.reasons) == [FallbackReason.NONE, FallbackReason.EXPLODED]
    np.testing.assert_allclose(outcome.values[1], forecast("seasonal_step", values).values[1])

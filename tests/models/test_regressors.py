"""Covariates by series, by parent and known ahead, on simulations."""

import numpy as np
import pytest
from support import series_table, simulated, wide

import konjunktur

COUNT, MONTHS = 12, 150
VALUES = simulated(COUNT, MONTHS)
TABLE = series_table(wide(VALUES).index)
NOISE = np.random.default_rng(1).normal(size=(COUNT, MONTHS + 6))
POOLED = {"pooled": {"refit_every": 12}}


def forecast(values, covariate=None, models=POOLED, **settings):
    covariates = {} if covariate is None else {"x": {"file": covariate.T, **settings}}
    return konjunktur.forecast(
        wide(values).T, 2, series=TABLE, origins=30, models=models, covariates=covariates,
        ensemble={"parents": []}, progress=False, compute={"workers": 1, "cache": None},
    )  # fmt: skip


def error(result):
    return result.leaderboard.query("model == 'ensemble' and level == 'series'")["mae"].mean()


@pytest.mark.parametrize("models", [POOLED, {"mlp": {"refit_every": 120}}], ids=["pooled", "mlp"])
def test_a_regional_lead_cuts_the_error(models):
    values = VALUES + 0.1 * np.roll(NOISE, 2, axis=1)[:, :MONTHS].cumsum(axis=1)
    led = forecast(values, wide(NOISE), models, release_lag=0)
    assert error(led) < 0.75 * error(forecast(values, models=models))


def test_noise_costs_little_and_the_report_says_what_each_gained(tmp_path):
    noisy = forecast(VALUES, wide(NOISE))
    assert error(noisy) < 1.02 * error(forecast(VALUES))
    assert "What each covariate gained" in (noisy.save(tmp_path) / "report.html").read_text()


def test_a_parents_calendar_is_used_ahead_by_its_series():
    by_region = wide(NOISE[:3]).set_axis(["R0", "R1", "R2"])
    values = VALUES + 0.3 * by_region.loc[TABLE["region"]].to_numpy()[:, :MONTHS]
    known, lagging = (forecast(values, by_region, known_ahead=known) for known in (True, False))
    assert error(known) < 0.5 * error(lagging)


def test_no_value_is_used_before_its_release():
    values = VALUES + 0.1 * NOISE[:, :MONTHS].cumsum(axis=1)
    changed = NOISE.copy()
    changed[:, MONTHS - 2 :] *= -5
    first, second = (forecast(values, wide(x), release_lag=2).forecasts for x in (NOISE, changed))
    assert first.equals(second)


@pytest.mark.parametrize("rows", [1, COUNT])
def test_a_covariate_that_has_stopped_drops_out(rows):
    stopped = forecast(VALUES, wide(NOISE[:rows, : MONTHS - 20]))
    np.testing.assert_allclose(
        stopped.forecasts["forecast"], forecast(VALUES).forecasts["forecast"]
    )
    assert "stale_covariate" in set(stopped.notes["kind"])

"""The joint distribution, on simulations whose truth is known."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from support import BOUNDS, panel_of, series_table, simulated, wide

import konjunktur
from konjunktur.calendar import MONTHLY
from konjunktur.errors import UserError
from konjunktur.evaluation.calibration import calibrate
from konjunktur.forecasts import Forecasts
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.distribution.intervals import add_intervals
from konjunktur.methods.distribution.reading import LEVELS, Quantiles

QUIET = {"progress": False, "compute": {"workers": 1, "cache": None}}
HORIZON = 6


def judged(steps, every=1, first=60):
    """The intervals around the best forecast of random walks, which is no change."""
    values = 100 + 0.1 * steps.cumsum(axis=1)
    panel = panel_of(values, series_table(wide(values).index))
    origins = np.arange(first, values.shape[1], every)
    schedule = Schedule(MONTHLY, origins, origins[12:-HORIZON:2], HORIZON, every)
    best = np.repeat(values[:, origins, None], HORIZON, axis=2)
    given = {"ensemble": Forecasts(panel.hierarchy.series, origins, MONTHLY, best)}
    intervals, chances, years, _ = add_intervals(panel, schedule, given)
    return intervals["ensemble"].details, calibrate(panel, schedule, chances, years)


@pytest.mark.parametrize("common", [0, 1])
def test_series_parents_and_annual_averages_cover_as_stated(common):
    random, shape = np.random.default_rng(common), (18, 900)
    sizes = np.tile([0.3, 3], 9)[:, None]
    shared = random.normal(size=900) + random.normal(size=(3, 900)).repeat(6, axis=0)
    _, scores = judged(sizes * (random.standard_t(6, shape) + common * shared))
    for table in (scores["by_horizon"], scores["years"]):
        held = table.groupby("level")[["coverage_80", "coverage_95"]].mean()
        np.testing.assert_allclose(held["coverage_80"], 0.8, atol=0.06)
        np.testing.assert_allclose(held["coverage_95"], 0.95, atol=0.035)


def test_the_bounds_lean_the_way_the_errors_do_and_never_narrow():
    rises = np.random.default_rng(0).exponential(size=(12, 400)) - 0.7
    for sign in (1, -1):
        values = 100 + 0.1 * (sign * rises).cumsum(axis=1)
        bounds, _ = judged(sign * rises, first=340)
        up, down = (abs(bounds[b][:12, -1, 0] - values[:, -1]) for b in ("hi_95", "lo_95"))
        assert (sign * np.log(up / down) > 0.5).all()
        assert (np.diff(bounds["hi_80"] - bounds["lo_80"])[:12] >= 0).all()


@pytest.mark.parametrize(("count", "every"), [(3, 1), (30, 1), (30, 3)])
def test_intervals_widen_after_a_shock_and_narrow_again(count, every):
    steps = np.random.default_rng(0).normal(size=(count, 240))
    steps[:, 200] += 40  # With every third origin, no one-step forecast is for this month.
    bounds, _ = judged(steps, every, first=150)
    width = (bounds["hi_95"] - bounds["lo_95"])[:count, :, 2].mean(axis=0)
    before, after, later = width[(np.array([198, 201, 237]) - 150) // every]
    assert after > 2 * before
    assert later < 1.5 * before


def test_chances_and_scores_match_the_normal_distributions():
    outcomes = np.array([[-2.0, -0.3, 0.0, 1.1]])
    normal = Quantiles(0 * outcomes, np.tile(norm.ppf(LEVELS), (1, 4, 1)))
    np.testing.assert_allclose(normal.chance_above(outcomes), norm.sf(outcomes))
    exact = outcomes * (2 * norm.cdf(outcomes) - 1) + 2 * norm.pdf(outcomes) - np.pi**-0.5
    np.testing.assert_allclose(normal.crps(outcomes), exact, rtol=0.01)


@cache
def seasonal_result():
    walks = np.random.default_rng(0).normal(0, 0.1, (12, 260)).cumsum(axis=1)
    values = wide(20 + walks + np.sin(np.arange(260) * np.pi / 6))
    options = {"series": series_table(values.index), "origins": 180, **QUIET}
    models = {name: {"refit_every": 12} for name in ("pooled", "sarima", "cycle")}
    return values, konjunktur.forecast(values.T, 6, models=models, **options)


def test_the_chance_of_a_rise_is_calibrated_and_beats_the_base_rate():
    scores = seasonal_result()[1].calibration
    classes = scores["reliability"].query("level == 'series' and cells > 300")
    assert len(classes) >= 3
    np.testing.assert_allclose(classes["p_rise"], classes["rose"], atol=0.08)
    assert scores["by_horizon"]["brier"].mean() < scores["by_horizon"]["brier_base_rate"].mean()


def test_paths_add_up_and_give_the_bounds_the_chances_and_the_averages():
    values, result = seasonal_result()
    paths = result.paths(4000).pivot(index=["id", "month"], columns="path", values="value")
    weights = series_table(values.index)["weight"]
    series = paths.loc[values.index].to_numpy().reshape(12, 6, -1)
    np.testing.assert_allclose(paths.loc["total"], np.average(series, 0, weights))

    told = result.forecasts.set_index(["id", "month"]).loc[paths.index]
    bounds = told[["lo_95", "lo_80", "hi_80", "hi_95"]].to_numpy()
    below = (paths.to_numpy()[:, None] < bounds[..., None]).mean(axis=2)
    assert np.abs(below - [0.025, 0.1, 0.9, 0.975]).max() < 0.03
    last = result.history.groupby("id")["adjusted"].last()
    adjusted = paths.add(told["adjusted"] - told["forecast"], axis=0)
    np.testing.assert_allclose(
        adjusted.gt(last, axis=0, level="id").mean(axis=1), told["p_rise"], atol=0.05
    )

    year = result.periods.set_index(["id", "period"]).loc["001", "2033"]
    known = values.loc["001", "2033-01":].sum()
    averages = (known + paths.loc["001"][:4].sum()) / 12
    assert year["known_months"] == 8
    assert year["forecast"] == pytest.approx((known + told.loc["001", "forecast"][:4].sum()) / 12)
    assert year["forecast"] - year["change_on_year"] == pytest.approx(
        values.loc["001", "2032-01":"2032-12"].mean()
    )
    assert averages.between(year["lo_80"], year["hi_80"]).mean() == pytest.approx(0.8, abs=0.04)
    assert not result.paths(3).equals(result.paths(3, seed=1))
    with pytest.raises(UserError, match="whole number"):
        result.paths(0)


@pytest.mark.parametrize("half_life", [5, np.inf])
def test_a_shock_fades_or_stays_as_the_data_suggests_and_both_are_covered(half_life):
    values = simulated(8, 125)
    values[:, 100:] += 4 * 0.5 ** (np.arange(25) / half_life)
    frame, table = wide(values).T, series_table(wide(values).index)
    options = {"series": table, "origins": 13, "models": ["naive", "pooled"], **QUIET}
    cells = konjunktur.forecast(frame, 12, **options).backtest.query("model == 'ensemble'")
    held = cells["actual"].between(cells["lo_95"], cells["hi_95"])
    assert held.groupby(cells["level"]).mean().min() > 0.9
    later = cells[cells["origin"] >= frame.index[103]]
    assert abs((later["forecast"] - later["actual"]).mean()) < 0.4  # of 4


def test_a_total_of_skewed_series_is_free_of_their_medians_bias():
    values = wide(np.random.default_rng(0).lognormal(3, 1, (60, 130)))
    options = {"aggregate": "sum", "models": ["pooled", "sarima"], "origins": 36, **QUIET}
    cells = konjunktur.forecast(values.T, 2, **options).backtest.query("level == 'total'")
    shares = cells.groupby("model")["forecast"].mean() / cells["actual"].mean()
    assert shares["pooled"] < 0.85
    assert shares["ensemble"] == pytest.approx(1, abs=0.06)


def test_a_rounded_rate_that_stands_still_has_not_risen():
    walk = (5 + np.random.default_rng(0).normal(0, 0.06, 400).cumsum()).round(1)
    months = pd.period_range("1990-01", periods=400, freq="M")
    result = konjunktur.forecast(pd.Series(walk, months), 1, models=["naive"], origins=300, **QUIET)
    cells = result.backtest.query("model == 'ensemble'")
    np.testing.assert_array_equal(cells["rose"], np.diff(walk)[-300:] > 0)
    assert cells["p_rise"].mean() == pytest.approx(cells["rose"].mean(), abs=0.07)
    assert (np.diff(result.forecasts[BOUNDS]) > 0).all()

"""Pins, events and scenarios."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from support import BOUNDS, series_table, simulated, wide

import konjunktur
from konjunktur import UserError
from konjunktur.methods.distribution.conditioning import Conditioned
from konjunktur.paths import DEGREES_OF_FREEDOM, LATENT_KNOTS, Distribution

# The data ends in September 2016.
VALUES = wide(simulated(6, 57))
SERIES = series_table(VALUES.index).rename(columns={"weight": "labour_force"})
SERIES["labour_force"] *= 1000


def forecast(values=VALUES, series=SERIES, **keywords):
    quick = {"models": ["seasonal_step", "sarima"], "origins": 2, "compute": {"workers": 1}}
    quick |= {"horizon": 6, "ensemble": {"parents": []}, "progress": False}
    return konjunktur.forecast(values.reset_index(), series=series, **quick | keywords)


def cells(table, column="forecast"):
    return table.pivot(index="id", columns="month", values=column)


def scenario(result, name):
    return result.scenarios[result.scenarios["scenario"] == name].reset_index(drop=True)


def assert_adds_up(table):
    series, weights = table.loc[SERIES["id"]], SERIES["labour_force"].to_numpy()
    np.testing.assert_allclose(table.loc["total"], weights @ series / weights.sum(), rtol=1e-9)
    np.testing.assert_allclose(table.loc["R0"], weights[:2] @ series[:2] / weights[:2].sum())


def elliptical(seed, count=5, horizon=3):
    """A distribution with straight marginals, and its covariance written out cell by cell."""
    random = np.random.default_rng(seed)
    scales = random.uniform(0.5, 2, (count, horizon))
    loadings = random.uniform(0.1, 0.5, (count, horizon, 3))
    groups = np.array([np.arange(count) % 2, [0] * count, [0] * count])
    lags = np.abs(np.subtract.outer(np.arange(horizon), np.arange(horizon)))
    own, common = 0.5**lags, 0.9**lags
    covariance = np.zeros((count, horizon, count, horizon))
    rest = np.sqrt(1 - (loadings**2).sum(axis=2))
    for i, h, j, k in np.ndindex(covariance.shape):
        shared = [own[h, k] * (i % 2 == j % 2), common[h, k], 1]
        alone = rest[i, h] * rest[j, k] * own[h, k] * (i == j)
        covariance[i, h, j, k] = (
            scales[i, h] * scales[j, k] * (loadings[i, h] * loadings[j, k] @ shared + alone)
        )
    distribution = Distribution(
        0,
        random.normal(size=scales.shape),
        scales[..., None] * LATENT_KNOTS,
        0 * scales,
        (-np.inf, np.inf),
        groups,
        loadings,
        np.array([[own, common]]),
    )
    return distribution, covariance.reshape(count * horizon, -1)


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_conditioning_agrees_with_the_gaussian_closed_form(seed):
    free, covariance = elliptical(seed)
    random = np.random.default_rng(seed)
    pins, targets = (
        random.uniform(size=(2, 15)) * (random.uniform(size=(2, 15)) < 0.7),
        random.normal(size=2),
    )
    gains = covariance @ pins.T @ np.linalg.inv(pins @ covariance @ pins.T)
    mean = free.centres.ravel() + gains @ (targets - pins @ free.centres.ravel())
    left = covariance - gains @ pins @ covariance

    found = Conditioned.of(free, sparse.csr_array(pins), targets)
    np.testing.assert_allclose(found.centres.ravel(), mean, atol=1e-4)
    [(_, paths)] = found.draws(40_000)
    paths = paths.reshape(15, -1)
    np.testing.assert_allclose(pins @ paths, 0, atol=1e-4)
    sds = np.sqrt(np.diag(left))
    misses = np.cov(paths) / stats.t.var(DEGREES_OF_FREEDOM) - left
    assert np.abs(misses / np.outer(sds, sds)).max() < 0.06
    upper = found.quantiles(np.array([0.9])).ravel()
    np.testing.assert_allclose(upper, sds * stats.t.ppf(0.9, DEGREES_OF_FREEDOM), rtol=0.15)


def test_what_a_series_at_its_limit_cannot_do_falls_to_the_others():
    free, _ = elliptical(0, horizon=1)
    free = replace(free, centres=np.array([[0.1], [5], [5], [5], [5]]), limits=(0, np.inf))
    centres = Conditioned.of(free, sparse.csr_array(np.ones((1, 5))), np.array([14.0])).centres
    assert (centres[0, 0], centres.sum()) == (0, pytest.approx(14))


@pytest.fixture(scope="module")
def judged():
    path = pd.Series([10.0, 10.1, 10.2, 10.3], pd.period_range("2016-09", periods=4, freq="M"))
    return forecast(
        judgement=[
            {"id": "total", "period": 2016, "value": 10.65, "reason": "The ministry"},
            {"id": "Place 001", "from": "2017-01", "add": 0.8, "half_life": 2, "reason": "A plant"},
        ],
        scenarios={
            "downside": [{"id": "total", "period": "2016-12", "value": 14}],
            "closure": [{"id": "R2", "from": "2016-11", "add_count": 500}],
            "persons": [{"id": 3, "period": "2017Q1", "count": 4000}],
            "path": [{"id": "R1", "file": path}],
        },
    )


def test_a_pinned_year_is_met_with_its_known_months(judged):
    known = judged.history.query("id == 'total' and month >= '2016'")["value"]
    coming = cells(judged.forecasts).loc["total", :"2016-12"]
    assert (len(known), np.mean([*known, *coming])) == (9, pytest.approx(10.65, abs=1e-12))
    year = judged.periods.query("id == 'total' and period == '2016'").iloc[0]
    assert list(year[BOUNDS]) == [year["forecast"]] * 5 == pytest.approx([10.65] * 5)
    paths = judged.paths(20).query("id == 'total' and month <= '2016-12'")
    np.testing.assert_allclose(paths.groupby("path")["value"].mean(), coming.mean(), atol=1e-5)


def test_everything_adds_up_and_the_intervals_narrow(judged):
    for _, rows in judged.scenarios.groupby("scenario"):
        assert_adds_up(cells(rows))
        assert (np.diff(rows[BOUNDS]) >= 0).all()
    assert_adds_up(cells(judged.paths(1, scenario="downside"), "value"))
    model, published = (
        cells(t, "hi_80") - cells(t, "lo_80") for t in (scenario(judged, "model"), judged.forecasts)
    )
    assert (
        published.loc[["total", "006"], "2016-11"] < 0.8 * model.loc[["total", "006"], "2016-11"]
    ).all()
    assert (published < 1.1 * model).all(axis=None)


def test_the_scenario_model_is_the_forecast_without_judgement(judged):
    plain = forecast()
    pd.testing.assert_frame_equal(
        scenario(judged, "model").drop(columns="scenario"), plain.forecasts
    )
    pd.testing.assert_frame_equal(judged.backtest, plain.backtest)
    entry = judged.judgement.iloc[0]
    own = plain.periods.query("id == 'total' and period == '2016'")["forecast"].item()
    assert (entry["reason"], entry["model"]) == ("The ministry", pytest.approx(own))


def test_an_event_fades_by_its_half_life_and_moves_only_its_node():
    result = forecast(judgement=[{"id": "001", "from": "2017-01", "add": 0.8, "half_life": 2}])
    moves = cells(result.forecasts) - cells(scenario(result, "model"))
    np.testing.assert_allclose(moves.loc["001"], [0, 0, 0, 0.8, 0.8 / 2**0.5, 0.4], atol=1e-12)
    assert not moves.loc[["002", "006", "R1"]].any(axis=None)


def test_a_scenario_differs_from_the_published_forecast_by_its_own_entries(judged):
    persons = cells(scenario(judged, "closure"), "count") - cells(judged.forecasts, "count")
    np.testing.assert_allclose(persons.loc[["R2", "total"]], [[0, *[500] * 5]] * 2, atol=1e-6)
    np.testing.assert_allclose(persons.loc["R1"], 0, atol=1e-6)
    assert cells(scenario(judged, "downside")).loc["total", "2016-12"] == pytest.approx(14)
    assert cells(scenario(judged, "persons"), "count").loc[
        "003", "2017-01":
    ].mean() == pytest.approx(4000)
    np.testing.assert_allclose(
        cells(scenario(judged, "path")).loc["R1", :"2016-12"], [10.1, 10.2, 10.3]
    )


def test_a_pin_far_from_the_models_is_pointed_out(judged):
    assert any(
        "“downside” pins Total at 14.00 for December 2016, far" in line for line in judged.attention
    )
    near = cells(scenario(judged, "model")).loc["total", "2016-12"] + 0.01
    result = forecast(judgement=[{"id": "total", "period": "2016-12", "value": near}])
    assert not any("far outside" in line for line in result.attention)


def test_a_pin_counts_the_estimate_of_a_series_that_is_behind():
    behind = VALUES.copy()
    behind.iloc[5, -2:] = np.nan
    result = forecast(behind, judgement=[{"id": "total", "period": "2016", "value": 10.65}])
    assert result.periods.query("id == 'total' and period == '2016'")[
        "forecast"
    ].item() == pytest.approx(10.65)


def test_pins_that_agree_may_repeat_each_other():
    months = [
        {"id": "R0", "period": f"2017-0{month}", "value": 7 + month / 10} for month in (1, 2, 3)
    ]
    result = forecast(judgement=[*months, {"id": "R0", "period": "2017-Q1", "value": 7.2}])
    np.testing.assert_allclose(cells(result.forecasts).loc["R0", "2017-01":], [7.1, 7.2, 7.3])


@pytest.mark.parametrize(
    ("rows", "periods"),
    [
        (["2016-Q4", "2017-Q1", "2017-Q2"], ["2016-Q4", "2017-Q1"]),
        (["2017-Q1"], ["2017-Q1"]),
        (["2016-09", "2016-12", "2017-03"], ["2016-12", "2017-03"]),
        (["2016", "2017"], ["2016"]),
        (["2016-10-01", "2017-01-01", "2017-04-01"], None),
    ],
)
def test_a_paths_dates_pin_what_they_name(tmp_path, rows, periods):
    (path := tmp_path / "path.csv").write_text(
        "when,rate\n" + "".join(f"{row},10.6\n" for row in rows)
    )
    if periods is None:
        with pytest.raises(UserError, match="may stand for its month, its quarter"):
            forecast(judgement=[{"id": "total", "file": path}])
        return
    entries = forecast(judgement=[{"id": "total", "file": path}]).judgement
    assert (list(entries["period"]), list(entries["forecast"])) == (
        periods,
        pytest.approx([10.6] * len(periods)),
    )


def test_an_event_in_the_wrong_unit_is_pointed_out():
    result = forecast(judgement=[{"id": "001", "from": "Q1 2017", "add": 800, "reason": None}])
    assert "check its unit" in result.attention[0]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("{id: Plase 001, period: 2016-12, value: 8}", "entry 1 .*no series 'Plase 001'. Did you"),
        ("{id: total, level: town, period: 2016-12, value: 8}", "no level 'town'"),
        (
            "{id: total, period: 2016-09, value: 8, reason: Old}",
            r"\(total, 2016-09, Old\) lies outside",
        ),
        ("{id: total, from: 2016-09-01, add: 1}", "2016-09 has passed"),
        ("{id: total, period: 2017, value: 8}", "needs 'horizon: 15'"),
        ("{id: total, period: 2027, value: 8}", "No horizon reaches it .* ends in 2016-09"),
        ("{id: total, period: soon, value: 8}", "entry 1.period: 'soon' is no period"),
        ("{id: total, period: 2016-12}", "give 'period' with 'value'"),
        ("{id: total, period: 2016-12, value: 8, half_life: 3}", "give 'period' with 'value'"),
        ("{id: total, period: 2016-12, valeu: 8}", "Did you mean 'value'"),
        (
            "{id: total, period: 2016-12, value: -1}",
            "entry 1 .* cannot be met with every series at least 0",
        ),
        ("{id: R0, from: 2016-12, add: -50}", "entry 1 .* cannot be met"),
        (
            "{id: R0, period: 2016-12, value: 8}, {id: '003', period: 2016-12, value: 8}, "
            "{id: '001', period: 2016-12, value: 7}, {id: '002', period: 2016-12, value: 7}",
            r"entry 4 .* contradicts Judgement, entry 1 [^J]*Judgement, entry 3 ",
        ),
    ],
)
def test_a_wrong_entry_is_refused_by_name(entries, message):
    with pytest.raises(UserError, match=message):
        forecast(judgement=yaml.safe_load(f"[{entries}]"))


def test_no_node_is_guessed():
    series = SERIES.assign(region=["002", "002", "B", "B", "C", "C"])
    with pytest.raises(UserError, match="give its 'level', one of series, region"):
        forecast(series=series, judgement=[{"id": "002", "period": "2016-12", "value": 8}])
    ids = ["03356", "06434", "3", "4", "5", "6"]
    with pytest.raises(UserError, match='in quotes, such as "06434"'):
        forecast(
            VALUES.set_axis(pd.Index(ids, name="id")),
            SERIES.assign(id=ids),
            judgement=yaml.safe_load("[{id: 06434, period: 2016-12, value: 8}]"),
        )

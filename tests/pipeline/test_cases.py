"""Ordinary input that must give the right number. The files in `cases/series` are made up: each
is `rates.csv` or `counts.csv` with one change."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import BOUNDS, ROOT

import konjunktur

CASES = ROOT / "tests/cases/series"
RATE, COUNT = 4.20, 36_100
JULY = "month == '2024-07'"


def frame(case):
    return pd.read_csv(CASES / f"{case}.csv", index_col=0)


def forecast(values, series="series", **settings):
    values = frame(values) if isinstance(values, str) else values
    series = CASES / f"{series}.csv" if isinstance(series, str) else series
    quiet = {"origins": 12, "progress": False, "compute": {"workers": 1}}
    if "origins" not in settings and len(values) >= 120:
        quiet["backtest"] = {"start": "2021-12"}
    return konjunktur.forecast(values, series=series, **quiet | settings)


def sums(values, series="series_without_weights", **settings):
    return forecast(values, series, aggregate="sum", **settings)


def july(result, key="total"):
    return result.forecasts.query(f"id == @key and {JULY}").iloc[0]


def width(row):
    return row["hi_80"] - row["lo_80"]


def noted(result, kind):
    return [tuple(pair) for pair in result.notes.query("kind == @kind")[["id", "month"]].to_numpy()]


@cache
def clean():
    return forecast("rates")


@pytest.mark.parametrize(("case", "value"), [("last_zero", 0), ("last_typo", 14.6)])
def test_a_wrong_last_value_is_set_aside_and_named(case, value):
    result = forecast(case)
    assert july(result)["forecast"] == pytest.approx(RATE, rel=0.02)
    assert july(result, "r1")["lo_95"] <= value <= july(result, "r1")["hi_95"]
    assert width(july(result)) < 1.5 * width(july(clean()))
    assert "r1, June 2024" in result.attention[0]
    assert '--accept "r1"' in result.attention[0]


def test_a_jump_counts_once_it_is_accepted_or_confirmed():
    accepted = forecast("last_typo", accept="r1", models=["naive"])
    assert july(accepted, "r1")["forecast"] == 14.6
    values = frame("rates")
    values.loc["2024-05":, "r1"] += 10
    confirmed = forecast(values, models=["naive"], backtest={"unfinished": True})
    assert (july(confirmed, "r1")["forecast"], noted(confirmed, "set_aside")) == (14.6, [])
    # The origin of the jump could not know that.
    assert confirmed.backtest.query("id == 'r1' and origin == '2024-05'")["forecast"].max() < 6
    with pytest.raises(konjunktur.UserError, match="no series 'r11' to accept"):
        forecast("rates", accept=["r11"])


def test_without_peers_a_jump_is_kept_and_named_until_it_has_gone_back():
    kept = forecast(frame("last_typo")["r1"], None)
    assert july(kept, "r1")["lo_95"] < 4.6 < 14 < july(kept, "r1")["forecast"]
    assert noted(kept, "jump") == [("r1", "2024-06")]
    calm, zero, gone = (
        forecast(frame(case)["r1"], None) for case in ("rates", "last_zero", "recent_typo")
    )
    for result in (zero, gone):
        assert july(result, "r1")["forecast"] == pytest.approx(
            july(calm, "r1")["forecast"], rel=0.04
        )
    assert width(july(gone, "r1")) < 1.3 * width(july(calm, "r1"))


@pytest.mark.parametrize(
    ("case", "month"), [("old_placeholder", "2022-01"), ("recent_typo", "2024-05")]
)
def test_an_earlier_wrong_value_is_set_aside_named_and_never_scored(case, month):
    result = forecast(case, origins=36)
    assert noted(result, "set_aside") == [("r1", month)]
    assert result.backtest.query("id == 'r1' and month == @month")["actual"].isna().all()
    assert july(result)["forecast"] == pytest.approx(RATE, rel=0.01)
    assert width(july(result, "r1")) == pytest.approx(width(july(clean(), "r1")), rel=0.2)


def test_zeros_to_december_are_not_yet_reported():
    for values in (frame("zeros_ahead"), frame("zeros_ahead").sum(axis=1).to_frame("r1")):
        result = sums(values)
        assert result.forecasts["month"].min() == "2024-07"
        assert july(result)["forecast"] == pytest.approx(COUNT, rel=0.015)


def test_a_month_that_may_be_partly_reported_is_named_and_spanned():
    result = sums("partly_reported")
    assert "partly reported" in result.attention[0]
    assert noted(result, "set_aside") == []
    assert july(result)["lo_95"] < 21_600 < COUNT < july(result)["hi_95"]


@pytest.mark.parametrize("case", ["small_behind", "large_behind"])
def test_a_series_behind_is_forecast_with_the_rest(case):
    result = forecast(case)
    assert set(result.forecasts.groupby(["level", "id"])["month"].max()) == {"2024-09"}
    assert july(result)["forecast"] == pytest.approx(RATE, rel=0.02)
    low, high = (0.9, 1.1) if case == "small_behind" else (1.4, 3)
    assert low < width(july(result)) / width(july(clean())) < high


def test_a_series_that_ended_is_named_with_its_shares():
    values = frame("rates")
    values.loc["2023-05":, "r1"] = np.nan
    assert "58.0% of North, 45.9% of the total" in forecast(values, models=["naive"]).attention[0]


def test_a_late_child_leaves_its_parents_scored_and_nothing_exact():
    methods = ["OLS", "WLSV", "MinT"]
    result = forecast("late_child", reconcile={"sarima": {"methods": methods}})
    totals = result.backtest.query("level == 'total'")
    weights = frame("series")["weight"][:7]
    known = frame("rates")[weights.index] @ weights / weights.sum()
    assert totals["origin"].nunique() == 12
    np.testing.assert_allclose(totals["actual"], totals["month"].map(known))
    assert (np.diff(result.forecasts[BOUNDS]) > 0.01).all()


@pytest.mark.parametrize("series", ["series_with_total", None])
def test_a_total_among_the_series_is_counted_once(series):
    result = sums("with_total", series, models=["seasonal_step"])
    assert july(result)["forecast"] == pytest.approx(COUNT, rel=0.015)
    assert noted(result, "counted_once") == [("Total", "")]


def test_subtotals_are_known_by_their_values_and_means_by_their_weights():
    counts, table = frame("counts"), frame("series").reset_index()
    north, south = counts.iloc[:, :4].sum(axis=1), counts.iloc[:, 4:7].sum(axis=1)
    more = pd.DataFrame({"id": ["x", "y", "z"], "region": ["North", "Other", ""]})
    result = sums(
        counts.assign(x=north, y=south, z=counts.sum(axis=1)),
        pd.concat([table.drop(columns="weight"), more], ignore_index=True),
        models=["naive"],
    )
    assert july(result)["forecast"] == counts.iloc[-1].sum()

    rates = frame("rates")
    rates["x"] = (rates @ table["weight"].to_numpy() / table["weight"].sum()).round(1)
    more = pd.DataFrame({"id": ["x"], "region": "North", "weight": table["weight"].sum()})
    result = forecast(rates, pd.concat([table, more], ignore_index=True), models=["naive"])
    assert noted(result, "counted_once") == [("x", "")]


def test_a_total_that_is_not_the_sum_of_its_parts_stops_the_run():
    values = frame("with_total").drop(columns="r2")
    with pytest.raises(konjunktur.UserError, match=r"'Total' is called a total.*--accept"):
        sums(values, "series_with_total")
    result = sums(values, "series_with_total", accept=["Total"], models=["naive"])
    assert july(result)["forecast"] == values.iloc[-1].sum()


def test_whole_numbers_without_weights_need_a_word_and_a_mean_is_called_one():
    with pytest.raises(konjunktur.UserError, match="--sum or --mean"):
        forecast("counts", "series_without_weights")
    mean = july(forecast("counts", "series_without_weights", aggregate="mean", models=["naive"]))
    assert (mean["name"], mean["forecast"]) == ("Mean", frame("counts").iloc[-1].mean())


@pytest.mark.parametrize(
    "name", ["labour_force", "Labor Force 2023", "Erwerbspersonen", "Bezugsgröße"]
)
def test_the_labour_force_is_the_weight(name, capsys):
    series = frame("series").rename(columns={"weight": name})
    result = forecast("rates", series, models=["naive"], progress=True)
    assert july(result)["forecast"] == pytest.approx(
        np.average(frame("rates").iloc[-1], 0, series[name])
    )
    assert f"weighted by '{name}'" in capsys.readouterr().out


def test_sparse_counts_add_up_to_their_usual_total():
    assert july(sums("sparse", "series_sparse"))["forecast"] == pytest.approx(24, rel=0.08)


def test_unrelated_series_are_forecast_as_if_alone_in_any_unit():
    mixed, rescaled = (forecast(case, None) for case in ("mixed_units", "mixed_units_rescaled"))
    ours, theirs = (each.forecasts.query("id == 'exchange'")[BOUNDS] for each in (mixed, rescaled))
    np.testing.assert_allclose(ours, theirs, rtol=1e-4)
    tests = (
        each.leaderboard.set_index(["model", "horizon"])["p_baseline"] for each in (mixed, rescaled)
    )
    pd.testing.assert_series_equal(*(each.sort_index() for each in tests), rtol=1e-2)
    alone = forecast(frame("mixed_units")["exchange"], None, models=["pooled"])
    pooled = (
        r.backtest.query("id == 'exchange' and model == 'pooled'")["forecast"]
        for r in (mixed, alone)
    )
    np.testing.assert_allclose(*pooled)


def test_a_new_trend_is_followed_and_damped():
    path = forecast("accelerating", None, horizon=12).forecasts.query("id == 'a'")["forecast"]
    growth = np.diff(np.log([frame("accelerating")["a"].iloc[-1], *path]))
    assert 0.03 < growth[0] < 0.042
    assert 0 < growth[-1] < 0.8 * growth[0]


def test_an_only_child_has_its_parents_interval():
    assert list(july(clean(), "Island")[BOUNDS]) == list(july(clean(), "r8")[BOUNDS])


def test_a_constant_series_that_starts_to_move_leaves_the_others_alone():
    still = frame("rates").assign(r8=5.0)
    moving = still.copy()
    moving.loc["2024-03":, "r8"] = [5.3, 5.9, 5.6, 6.1]
    before, after = forecast(still), forecast(moving)
    assert width(july(after, "r1")) == pytest.approx(width(july(before, "r1")), rel=0.1)
    assert july(after, "r1")["forecast"] == pytest.approx(july(before, "r1")["forecast"], abs=0.01)
    assert width(july(before, "r8")) == 0 < 0.3 < width(july(after, "r8"))


def test_a_covariates_later_values_are_named_as_unused():
    rates = frame("rates")
    result = forecast(rates[:-2], covariates={"x": rates["r1"]}, models=["naive"])
    assert noted(result, "unused_covariate") == [("x", "2024-05")]


@pytest.mark.parametrize(("months", "horizon"), [(80, 60), (50, 30), (16, 12)])
def test_a_long_horizon_fails_no_model(months, horizon):
    models = {"naive": {}, "pooled": {"refit_every": 6}, "mlp": {"epochs": 1}}
    result = forecast(frame("rates")[:months], horizon=horizon, origins=None, models=models)
    assert not result.notes["detail"].str.contains("failed").any()
    assert result.forecasts["horizon"].max() == horizon


@pytest.mark.parametrize(("back", "slip"), [([13, 1], 9999), ([13, 1], 0), ([10, 6, 1], 46)])
def test_earlier_slips_do_not_excuse_another(back, slip):
    values = frame("rates")
    values.iloc[[-each for each in back], 0] = slip
    result = forecast(values, models=["seasonal_step"])
    assert july(result)["forecast"] == pytest.approx(RATE, rel=0.03)
    assert len(noted(result, "set_aside")) == len(back)


def test_a_spike_like_earlier_ones_is_kept_named_and_spanned():
    values = frame("rates")
    values.iloc[[-10, -6, -1], 0] *= 2.5
    result = forecast(values, models=["naive"])
    assert noted(result, "jump") == [("r1", "2024-06")]
    assert july(result)["lo_95"] < RATE


def test_a_code_is_known_in_a_series_that_has_hardly_moved():
    result = forecast(frame("rates").assign(r1=[5] * 119 + [9999]), models=["naive"])
    assert (july(result, "r1")["forecast"], noted(result, "set_aside")) == (
        pytest.approx(5, 0.1),
        [("r1", "2024-06")],
    )


def test_a_jump_that_was_just_confirmed_is_named():
    values = frame("rates")
    values.iloc[-2:, 0] *= 10
    assert noted(forecast(values, models=["naive"]), "jump") == [("r1", "2024-05")]


@pytest.mark.parametrize("shares", [[0.6, 0.6], [0.8, 0.5], [0.6, 0.6, 0.6]])
def test_several_partly_reported_months_are_named_and_spanned(shares):
    values = frame("counts")
    values.iloc[-len(shares) :] = values[-len(shares) :].mul(shares, axis=0).astype(int)
    result = sums(values, models=["naive"])
    assert "8 of the 8 series" in result.attention[0]
    assert july(result)["hi_95"] > COUNT


def test_a_common_jump_counts_only_the_series_that_jump():
    values = frame("counts")
    values.iloc[-1, :4] = (values.iloc[-1, :4] * 0.6).astype(int)
    assert "4 of the 8 series" in sums(values, models=["naive"]).attention[0]


@pytest.mark.parametrize(("related", "kind"), [(True, "set_aside"), (False, "jump")])
def test_a_few_unrelated_series_do_not_speak_against_a_jump(related, kind):
    values = frame("last_typo").iloc[:, :4]
    if not related:
        values.iloc[:, 1:] = 100 + np.random.default_rng(0).normal(size=(120, 3)).cumsum(axis=0)
    assert noted(forecast(values, None, models=["naive"]), kind) == [("r1", "2024-06")]


@pytest.mark.parametrize(
    ("rows", "key", "factor"),
    [([-9], "r1", 10), (range(70), "r2", np.nan), (range(90), "DE", np.nan)],
)
def test_a_total_is_known_despite_a_typo_or_a_late_start(rows, key, factor):
    values = frame("counts").assign(DE=lambda parts: parts.sum(axis=1)).astype(float)
    values.loc[values.index[rows], key] *= factor
    assert noted(sums(values, None, models=["naive"]), "counted_once") == [("DE", "")]


def test_a_total_with_undeclared_subtotals_stops_the_run():
    parts = frame("counts")
    halves = {"West": parts.iloc[:, :4].sum(axis=1), "East": parts.iloc[:, 4:].sum(axis=1)}
    with pytest.raises(konjunktur.UserError, match="a multiple of 'DE'"):
        sums(parts.assign(DE=parts.sum(axis=1), **halves), None)


def test_undeclared_subtotals_stop_the_run_without_their_total_too():
    parts = frame("counts")
    halves = {"West": parts.iloc[:, :4].sum(axis=1), "East": parts.iloc[:, 4:].sum(axis=1)}
    with pytest.raises(konjunktur.UserError, match="'West' is the sum of r1, r2, r3"):
        sums(parts.assign(**halves), None)


def test_a_series_that_is_no_longer_sparse_is_forecast_like_any_other():
    values = frame("counts")
    values.iloc[:-40, 1], values.iloc[[-55, -48], 1] = 0, 3
    found = july(sums(values, models=["naive"]), "r2")["forecast"]
    assert found == values["r2"].iloc[-1]


@pytest.mark.parametrize("mean", [2, 5])
def test_small_counts_add_up_to_their_mean(mean):
    values = pd.DataFrame(
        np.random.default_rng(0).poisson(mean, (72, 60)), frame("counts").index[-72:]
    )
    result = sums(values, None, models={"pooled": {"transform": "sqrt"}})
    assert july(result)["forecast"] == pytest.approx(60 * mean, rel=0.03)


def test_a_series_too_new_for_a_year_on_year_rate_is_left_out(tmp_path):
    values = frame("rates")
    values.iloc[:-6, 0] = values.iloc[:-14, 1] = np.nan
    result = forecast(values, None, derive="year_on_year", aggregate="mean")
    assert noted(result, "left_out") == [("r1", "")]
    assert np.isfinite(result.forecasts[BOUNDS]).all(axis=None)
    result.save(tmp_path)


def test_a_column_named_labour_force_is_the_weight():
    found, expected = (
        forecast("rates", table, models=["naive"]).forecasts["forecast"]
        for table in ("series_labour_force", "series")
    )
    pd.testing.assert_series_equal(found, expected)


@pytest.mark.parametrize(("months", "is_short"), [(24, True), (25, False)])
def test_a_history_too_short_for_a_season_says_so(months, is_short):
    result = forecast(frame("rates")[-months:], models=["naive"], origins=3)
    assert any("too short to show a season" in line for line in result.attention) == is_short


def test_the_interval_after_a_shock_reaches_the_old_level_and_not_far_beyond():
    rates = pd.read_csv(ROOT / "data/01_raw/shipped/UNRATE.csv", index_col=0, parse_dates=True)
    rates = rates["UNRATE"]["2000":"2020-04"]
    lowest = forecast(rates, None, horizon=6, origins=6, models=["pooled"]).forecasts["lo_95"]
    assert lowest.between(rates.iloc[-2] / 2, rates.iloc[-2]).all()

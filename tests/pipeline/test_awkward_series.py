import numpy as np
import pandas as pd
import pytest
from support import BOUNDS, run_study, series_table, simulated, wide

from konjunktur.errors import UserError

CALM = wide(simulated(12, 72))
GAP, LATE, SHORT, BEHIND, ENDED, CONSTANT, TWIN, DOUBLE, ZERO = CALM.index[:9]


@pytest.fixture(scope="module")
def values():
    values = CALM.copy()
    values.loc[GAP, "2017-08"] = np.nan
    values.loc[LATE, :"2013-10"] = np.nan
    values.loc[SHORT, :"2017-06"] = np.nan
    values.loc[BEHIND, "2017-11":] = np.nan
    values.loc[ENDED, "2016-07":] = np.nan
    values.loc[CONSTANT] = 5.0
    values.loc[TWIN], values.loc[DOUBLE] = values.iloc[-1], 2 * values.iloc[-1]
    values.loc[ZERO] = np.maximum(3 - np.arange(72) / 23 + CALM.loc[ZERO] % 0.2, 0).round(2)
    values.loc[ZERO, "2017-12"] = 0
    return values


@pytest.fixture(scope="module")
def series(values):
    table = series_table(values.index)
    table.loc[11, ["name", "region"]] = "012"  # One child, and one name on two levels.
    return table


@pytest.fixture(scope="module")
def result(tmp_path_factory, values, series):
    models = {"naive": {}, "seasonal_step": {}, "sarima": {"transform": "log"}, "pooled": {}}
    return run_study(
        tmp_path_factory.mktemp("awkward"),
        values,
        series,
        models=models | {"var": {"clustering": "moves"}},
        clusterings={"moves": {"method": "comovement", "k": 5}},
        reconcile={"sarima": {"methods": ["PHA", "FP", "OLS", "WLSV", "MinT"]}},
        ensemble={"compare": ["max_entropy", "least_squares", "inverse_mse"]},
    )


def rows(result, key, level="series"):
    return result.forecasts.query("id == @key and level == @level")


def test_every_forecast_is_finite_and_none_is_negative(result):
    assert (result.forecasts[BOUNDS] >= 0).all(axis=None)
    assert (np.diff(result.forecasts[BOUNDS]) >= 0).all()
    assert rows(result, ZERO)["lo_95"].min() == 0
    assert result.backtest["forecast"].min() >= 0
    assert not [f for f in result.manifest["fallbacks"] if f["reason"].startswith("failed")]


def test_a_gap_is_listed_and_never_scored(result):
    assert [(g["id"], g["month"]) for g in result.manifest["filled_gaps"]] == [(GAP, "2017-08")]
    month = result.backtest.query("month == '2017-08'").set_index("id")["actual"]
    assert month[[GAP, "R0", "total"]].isna().all()
    assert month[LATE].notna().all()


def test_a_short_series_gets_a_named_baseline_and_models_share_their_cells(result):
    mine = pd.DataFrame(result.manifest["fallbacks"]).query("id == @SHORT")
    assert set(mine["model"]) == {"seasonal_step", "sarima", "pooled", "var"}
    assert set(mine["fallback"] + ": " + mine["reason"]) == {"naive: too short"}
    assert (result.leaderboard.groupby(["level", "horizon"])["cells"].nunique() == 1).all()


def test_awkward_series_leave_the_others_fits_alone(result, tmp_path):
    alone = run_study(tmp_path, CALM[-2:], models={"sarima": {"transform": "log"}})
    ours, theirs = (each.dataset("predictions/sarima") for each in (result, alone))
    last = "id == '011' and origin == '2017-12' and model == 'sarima'"
    np.testing.assert_allclose(ours.query(last)["forecast"], theirs.query(last)["forecast"])


def test_a_series_behind_is_forecast_from_its_own_last_month(result, values, series):
    assert list(rows(result, BEHIND)["month"]) == [
        "2017-11",
        "2017-12",
        "2018-01",
        "2018-02",
        "2018-03",
    ]
    assert list(rows(result, BEHIND)["horizon"]) == [-1, 0, 1, 2, 3]
    parent = rows(result, "R0", "region").set_index("month")["forecast"]
    children = values[:4].T.combine_first(
        result.forecasts.query("level == 'series'").pivot(
            index="month", columns="id", values="forecast"
        )
    )
    expected = np.average(children.loc[parent.index, values.index[:4]], 1, series["weight"][:4])
    np.testing.assert_allclose(parent, expected)


def test_an_ended_series_is_listed_and_left_out(result):
    assert [note["id"] for note in result.manifest["left_out"]] == [ENDED]
    assert rows(result, ENDED).empty


def test_a_constant_series_and_an_only_child(result):
    np.testing.assert_allclose(rows(result, CONSTANT)[BOUNDS], 5)
    parent, child = rows(result, "012", "region"), rows(result, "012")
    np.testing.assert_allclose(parent["forecast"], child["forecast"])


def test_a_brand_new_series_leaves_its_parents_dates_and_intervals_sound(tmp_path):
    values, series = CALM.copy(), series_table(CALM.index)
    whole = rows(run_study(tmp_path / "whole", values, series), "total", "total")
    values.iloc[0, :-1] = values.iloc[1, -1] = values.iloc[2, -6:-1] = np.nan
    result = run_study(tmp_path / "new", values, series)
    total = rows(result, "total", "total")
    assert list(total["month"]) == ["2017-12", "2018-01", "2018-02", "2018-03"]
    widths = [(table["hi_80"] - table["lo_80"])[-3:].mean() for table in (total, whole)]
    assert widths[0] == pytest.approx(widths[1], rel=0.3)
    assert [note["id"] for note in result.manifest["late"]] == ["001"]


def test_a_wild_last_value_and_a_singular_covariate(tmp_path):
    values = CALM[:3].copy()
    values.iloc[0, -1] *= 100
    wide(np.arange(72.0)[None]).to_csv(tmp_path / "trend.csv")
    result = run_study(tmp_path, values, covariates={"trend": {"file": "trend.csv"}})
    assert "Set aside: 001, December 2017." in " ".join(result.manifest["attention"])


def test_sums_negative_values_and_an_upper_limit(tmp_path):
    values = CALM[:4] - CALM[:4].mean(axis=1).to_numpy()[:, None]
    data = {"aggregate": "sum", "upper_limit": 0.4}
    result = run_study(tmp_path, values, series_table(values.index), data=data)
    series = result.forecasts.query("level == 'series'")
    assert series["lo_95"].min() < 0
    assert series["hi_95"].max() == 0.4
    totals = series.groupby("month")["forecast"].sum()
    np.testing.assert_allclose(rows(result, "total", "total")["forecast"], totals)


def test_a_study_may_allow_negative_forecasts(tmp_path):
    falling = wide(np.linspace(9, 0.1, 60)[None] + np.random.default_rng(0).normal(0, 0.01, 60))
    result = run_study(
        tmp_path, falling, data={"may_be_negative": True}, models={"seasonal_step": {}}
    )
    assert result.forecasts["forecast"].min() < 0


@pytest.mark.parametrize("months", [5, 14, 30])
def test_short_files_get_forecasts_with_intervals(tmp_path, months):
    result = run_study(tmp_path, CALM.iloc[:3, :months], series_table(CALM.index[:3]))
    assert (np.diff(result.forecasts[BOUNDS]) > 0).all()


def test_a_file_too_short_to_score_is_refused(tmp_path):
    with pytest.raises(UserError, match="No origin can be scored"):
        run_study(tmp_path, CALM.iloc[:, :3])

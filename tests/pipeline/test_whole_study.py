"""What must hold through all eight stages."""

import numpy as np
import pandas as pd
import pytest
from support import BOUNDS, run_study, series_table, simulated, wide

from konjunktur.models.arima import Sarima

VALUES = wide(simulated(9, 72))
SERIES = series_table(VALUES.index)
COVARIATE = wide(simulated(1, 72, seed=3))
SETTINGS = {
    "clusterings": {"moves": {"method": "comovement", "k": 3}},
    "covariates": {"x": {"file": "covariate.csv", "transform": "difference"}},
    "models": {
        "seasonal_step": {},
        "sarima": {"transform": "log"},
        "auto_arima": {},
        "var": {"clustering": "moves", "lags": "aic", "max_lags": 2},
        "pooled": {},
        "mlp": {"epochs": 2},
    },
    "reconcile": {"sarima": {"methods": ["AHP", "FP", "WLSV", "MinT"], "clusterings": ["moves"]}},
    "ensemble": {
        "members": ["sarima_MinT", "auto_arima", "var", "pooled", "mlp"],
        "compare": ["threshold", "max_entropy", "least_squares", "inverse_mse", "equal"],
    },
    "backtest": {"start": "2015-12", "score_from": "2016-03"},
}


def run(folder, values=VALUES, series=SERIES, covariate=COVARIATE):
    covariate.to_csv(folder / "covariate.csv")
    return run_study(folder, values, series, **SETTINGS)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return run(tmp_path_factory.mktemp("whole"))


def test_the_published_files_have_their_fixed_columns(result):
    bounds = "lo_80 hi_80 lo_95 hi_95"
    assert (
        " ".join(result.forecasts)
        == f"level id name month horizon forecast {bounds} adjusted p_rise"
    )
    assert " ".join(pd.read_csv(result.folder / "periods.csv")) == (
        f"level id name period known_months forecast {bounds} change_on_year"
    )
    assert " ".join(pd.read_csv(result.folder / "history.csv")) == "level id month value adjusted"
    assert " ".join(result.backtest) == (
        f"model level id origin month horizon forecast actual {bounds} p_rise rose"
    )
    assert " ".join(result.leaderboard).startswith(
        "model kind level horizon mae sd rmse mape mase bias"
    )
    assert set(result.forecasts["month"]) == {"2018-01", "2018-02", "2018-03"}
    assert (result.backtest.dtypes[["model", "level", "id", "origin", "month"]] == "str").all()
    assert (np.diff(result.forecasts[BOUNDS]) > 0).all()
    row = result.leaderboard.query("model == 'sarima_FP_moves'").iloc[0]
    assert list(row[["kind", "reconciler", "clustering"]]) == ["reconciled", "FP", "moves"]
    assert result.manifest["format_version"] == 1
    assert result.manifest["last_month_observed"] == "2017-12"


def test_the_leaderboard_is_what_the_backtest_says(result):
    cells = result.backtest.query("model == 'pooled' and level == 'series' and horizon == 2")
    outcomes = VALUES.stack().loc[list(zip(cells["id"], cells["month"], strict=True))].to_numpy()
    row = result.leaderboard.query("model == 'pooled' and level == 'series' and horizon == 2")
    errors = np.abs(cells["forecast"] - outcomes)
    assert row["mae"].item() == pytest.approx(errors.mean())
    scale = VALUES.loc[:, :"2016-03"].diff(12, axis=1).abs().mean(axis=1)
    assert row["mase"].item() == pytest.approx((errors / cells["id"].map(scale)).mean())


def test_parents_are_the_weighted_means_of_their_children(result):
    coherent = result.backtest.query("model != 'sarima'")
    for table, keys in ((result.forecasts, ["month"]), (coherent, ["model", "origin", "month"])):
        children = table[table["level"] == "series"].merge(SERIES.drop(columns="name"))
        children = children.assign(count=children["forecast"] * children["weight"], total="total")
        for level in ("region", "total"):
            sums = children.groupby([level, *keys])[["count", "weight"]].sum()
            parents = table[table["level"] == level].set_index(["id", *keys])["forecast"]
            np.testing.assert_allclose(parents.sort_index(), sums["count"] / sums["weight"])


@pytest.mark.parametrize("change", ["revised", "dropped"])
def test_later_months_change_no_earlier_forecast_weight_or_interval(result, tmp_path, change):
    cut, later = "2017-02", VALUES.columns > "2017-02"
    values, covariate = VALUES.copy(), COVARIATE.copy()
    values.loc[:, later] = np.random.default_rng(0).normal(0, 9, (9, later.sum()))
    covariate.loc[:, cut:] *= -3  # The covariate's value of the cut is released a month later.
    other = run(
        tmp_path, values if change == "revised" else VALUES.loc[:, :cut], covariate=covariate
    )
    for name in ("intervals", "ensembles", "weights", "reconciled/sarima", "parents/pooled"):
        ours, theirs = (
            table[table["origin"].astype(str) <= cut].astype(object).reset_index(drop=True)
            for table in (result.dataset(name), other.dataset(name))
        )
        assert len(ours)
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    # What was said live at the cut is what the whole run's backtest holds for it.
    said = result.dataset("chances").query("origin == @cut")
    if change == "dropped":
        columns = [*BOUNDS, "p_rise"]
        np.testing.assert_allclose(other.forecasts[columns], said[columns], rtol=1e-9)
    else:
        columns = [*BOUNDS, "p_rise", "rise_above"]
        pd.testing.assert_frame_equal(
            other.dataset("chances").query("origin == @cut")[columns].reset_index(drop=True),
            said[columns].reset_index(drop=True),
        )


def test_two_runs_give_the_same_numbers_in_any_row_order(result, tmp_path):
    again = run(tmp_path, VALUES[::-1], SERIES.sample(frac=1, random_state=0))
    for name in ("forecasts.csv", "leaderboard.csv", "backtest.parquet"):
        assert (again.folder / name).read_bytes() == (result.folder / name).read_bytes()


def test_other_units_give_the_same_forecasts(result, tmp_path):
    scaled = run(tmp_path, VALUES * 1000, SERIES.assign(weight=SERIES["weight"] / 7))
    np.testing.assert_allclose(scaled.forecasts[BOUNDS], 1000 * result.forecasts[BOUNDS], rtol=1e-6)


def test_a_failed_fit_falls_back_and_is_reported_under_its_own_name(tmp_path, monkeypatch):
    def fail(self, panel, calendar):
        raise ArithmeticError("no optimum")

    monkeypatch.setattr(Sarima, "estimates", fail)
    result = run_study(tmp_path, VALUES)
    fallbacks = pd.DataFrame(result.manifest["fallbacks"]).query("last_origin == '2017-12'")
    assert list(fallbacks["id"]) == list(VALUES.index)
    assert fallbacks[["model", "reason", "fallback"]].drop_duplicates().to_numpy().tolist() == [
        ["sarima", "failed: ArithmeticError: no optimum", "seasonal_step"]
    ]
    by_model = result.backtest.groupby("model")["forecast"]
    np.testing.assert_array_equal(by_model.get_group("sarima"), by_model.get_group("seasonal_step"))
    assert "stood in for sarima" in " ".join(result.manifest["attention"])


def test_a_rate_is_derived_from_forecasts_of_its_index(tmp_path):
    index = wide(100 * 1.01 ** np.arange(80.0)[None])
    index.iloc[0, -5] = np.nan
    models = {"naive": {}, "sarima": {"transform": "log", "order": [0, 1, 0], "drift": True}}
    result = run_study(tmp_path, index, data={"derive": "year_on_year"}, models=models, horizon=14)
    np.testing.assert_allclose(result.forecasts["forecast"], 100 * (1.01**12 - 1), atol=0.02)

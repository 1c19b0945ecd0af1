"""`konjunktur.forecast`, and the kinds of study that it is quickest to try through it."""

import importlib
import sys
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from support import (
    BOUNDS,
    MIRROR,
    Output,
    command,
    needs_real_data,
    quarterly,
    run_study,
    series_table,
    simulated,
    wide,
)

import konjunktur
from konjunktur.evaluation.leaderboard import over_all_horizons
from konjunktur.evaluation.metrics import LOSSES
from konjunktur.methods.backtest import workers
from konjunktur.sources import target

VALUES = wide(simulated(6, 62))
SERIES = series_table(VALUES.index)
WIDE = VALUES.T.set_axis(pd.to_datetime(VALUES.columns))
QUICK = {"models": ["naive", "pooled"], "origins": 4, "progress": False, "compute": {"workers": 1}}


def forecast(frame=WIDE, **settings):
    return konjunktur.forecast(frame, **QUICK | settings)


@pytest.fixture(scope="module")
def result():
    return forecast(series=SERIES, unit="%")


def test_it_gives_the_commands_numbers_without_kedro_or_a_file_in_the_folder(tmp_path):
    VALUES.iloc[:, :30].to_csv(tmp_path / "rates.csv")
    SERIES.to_csv(tmp_path / "series.csv", index=False)
    (empty := tmp_path / "empty").mkdir()
    script = """
import sys, pandas as pd, konjunktur
frame, series = (pd.read_csv(f"../{name}.csv", dtype={"id": str}) for name in ("rates", "series"))
konjunktur.forecast(frame.set_index("id").T, series=series, progress=False).save("../api")
assert not [name for name in sys.modules if name.startswith("kedro")]
"""
    run = command(empty, program=[sys.executable, "-c", script])
    assert (run.returncode, run.stdout, run.stderr, list(empty.iterdir())) == (0, "", "", [])
    command(tmp_path, "forecast", "rates.csv", "--series", "series.csv", "--out", "command")
    ours, theirs = Output(tmp_path / "api"), Output(tmp_path / "command")
    assert ours.manifest.keys() == theirs.manifest.keys()
    assert ours.manifest["files"].keys() == theirs.manifest["files"].keys()
    for name in ("forecasts.csv", "leaderboard.csv", "backtest.parquet"):
        assert (ours.folder / name).read_bytes() == (theirs.folder / name).read_bytes()


def long(*columns):
    return WIDE.stack().swaplevel().reset_index().set_axis(columns, axis=1)


@pytest.mark.parametrize(
    "frame",
    [
        long("id", "date", "value").sample(frac=1, random_state=0),
        long("unique_id", "ds", "y"),
        long("id", "date", "value").set_index("date"),
        long("id", "date", "value").set_index(["id", "date"])["value"],
        long("id", "date", "value").assign(date=lambda table: table["date"].dt.to_period("M")),
        WIDE.to_period("M"),
        WIDE.tz_localize("Asia/Tokyo")[::-1],
        WIDE.rename(columns=int).astype("Float64"),
        VALUES,
    ],
    ids=lambda _: "",
)
def test_every_form_of_a_frame_gives_the_same_forecasts(result, frame):
    pd.testing.assert_frame_equal(forecast(frame, series=SERIES).forecasts, result.forecasts)


def test_no_series_is_taken_for_a_heading():
    names = ["year", "value", "id", "date", "y", "notes"]
    assert set(forecast(WIDE.set_axis(names, axis=1)).forecasts["id"]) == set(names)
    assert set(forecast(WIDE["001"].rename(None)).forecasts["id"]) == {"series"}


def test_its_tables_are_the_published_files(result, tmp_path):
    saved = Output(result.save(tmp_path / "new/folder"))
    pd.testing.assert_frame_equal(result.forecasts, saved.forecasts)
    pd.testing.assert_frame_equal(result.backtest, saved.backtest)
    assert list(result.leaderboard) == list(saved.leaderboard)
    assert result.attention == saved.manifest["attention"]
    total = result.history.query("id == 'total'").set_index("month")["value"]
    np.testing.assert_allclose(total[VALUES.columns], np.average(VALUES, 0, SERIES["weight"]))


def test_it_plots_and_prints_a_node(result):
    for wanted in ("003", 3, "Place 003"):
        traces = {trace.name: trace for trace in result.plot(wanted).data}
        expected = result.forecasts.query("id == '003'")["forecast"]
        np.testing.assert_allclose(traces["Forecast"].y, [VALUES.iloc[2, -1], *expected])
    with pytest.raises(konjunktur.UserError, match="no series '003'"):
        result.plot("003", level="region")
    first = result.forecasts.query("id == 'total'").iloc[0]
    assert f"March 2017 {first.forecast:.2f}" in " ".join(repr(result).split())


def test_progress_is_shown_unless_silenced(capsys):
    forecast(progress=True)
    assert "6 series, 2012-01 to 2017-02" in capsys.readouterr().out
    forecast()
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"agregate": "sum"}, "Did you mean 'aggregate'"),
        ({"horizon": 0}, "horizon"),
        ({"models": ["poled"]}, "Did you mean 'pooled'"),
        ({"models": [int]}, "neither a name nor an instance"),
        ({"frame": WIDE[:0]}, "no values"),
        ({"frame": [1, 2, 3]}, "a DataFrame, a Series or a path"),
        ({"frame": WIDE.reset_index(drop=True)}, "no row or column of months"),
        ({"frame": WIDE[::12]}, "annual"),
        ({"frame": WIDE.replace(WIDE.iloc[5, 1], np.inf)}, "series '002', 2012-06"),
    ],
    ids=lambda _: "",
)
def test_errors_are_exceptions(settings, message):
    with pytest.raises(konjunktur.UserError, match=message):
        forecast(**settings)


MODEL = """
import numpy as np
from konjunktur.models.base import Model
STEP = 1.0
def shifted(values):
    import outside_helper
    return values + outside_helper.SCALE * STEP
class Step(Model):
    transform: str = "level"
    times: int = 1
    def predict(self, history, horizon):
        return np.repeat(shifted(history.values[:, -1:]), horizon, axis=1) * self.times
"""


@pytest.mark.parametrize("home", ["module", "notebook"])
def test_an_outside_model_is_cached_until_it_is_edited(tmp_path, monkeypatch, home):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    worked, work = [], workers.work
    monkeypatch.setattr(workers, "work", lambda unit: worked.append(unit) or work(unit))

    def run(code=MODEL, scale=0.01):
        (tmp_path / "outside_helper.py").write_text(f"SCALE = {scale}")
        (tmp_path / "outside_model.py").write_text(code)
        importlib.invalidate_caches()
        for name in ("outside_helper", "outside_model"):
            sys.modules.pop(name, None)
        names = {"__name__": "__main__"}
        exec(code if home == "notebook" else "from outside_model import Step", names)
        worked.clear()
        compute = {"cache": str(tmp_path / "cache"), "workers": 2}
        result = forecast(WIDE["001"], models=[names["Step"]()], compute=compute)
        assert set(result.leaderboard["model"]) == {"step", "ensemble"}
        return result.forecasts["forecast"][0] - WIDE["001"].iloc[-1], len(worked)

    change, units = run()
    assert (change > 0, units > 0, run()) == (True, True, (change, 0))
    assert run(MODEL.replace("STEP = 1.0", "STEP = 2.0"))[0] == pytest.approx(2 * change)
    assert run(MODEL.replace("values + ", "values - "))[0] == pytest.approx(-change)
    assert run(scale=0.03)[0] == pytest.approx(3 * change)


def test_a_file_is_parsed_once_a_run(tmp_path, monkeypatch):
    from konjunktur.commands import main

    parsed, parse = [], target.parse_target
    monkeypatch.setattr(target, "parse_target", lambda *given: parsed.append(1) or parse(*given))
    VALUES.to_csv(tmp_path / "rates.csv")
    with chdir(tmp_path):
        main(["forecast", "rates.csv", "--models", "naive"], standalone_mode=False)
    assert len(parsed) == 1


def test_quarters_pass_through_every_stage_with_a_monthly_covariate(tmp_path):
    random = np.random.default_rng(0)
    lead = random.normal(0, 0.3, 240)
    values = quarterly(simulated(6, 240, noise=0.02) + np.r_[0, 0, 0, lead[:-3]].cumsum()) + 10
    values = wide(values, "2000Q1", "Q")
    wide(lead[None], "2000-01").to_csv(tmp_path / "lead.csv")
    result = run_study(
        tmp_path,
        values,
        SERIES,
        horizon=2,
        covariates={"lead": {"file": "lead.csv", "release_lag": 0}},
        outside={
            "bank": {"file": "values.csv", "where": {"id": "001"}, "horizon": 1, "series": "1"}
        },
        backtest={"start": "2013-Q4", "score_from": "2015-03"},
        clusterings={"moves": {"method": "comovement", "k": 2}},
        models={"naive": {}, "sarima": {}, "pooled": {}, "pooled_alone": {"covariates": False}},
        reconcile={"sarima": {"clusterings": ["moves"]}},
    )
    assert list(result.forecasts["quarter"].unique()) == ["2020-Q1", "2020-Q2"]
    assert list(result.backtest[["origin", "quarter"]].iloc[0]) == ["2015-Q1", "2015-Q2"]
    assert result.manifest["fallbacks"] == []
    errors = result.leaderboard.query("level == 'series' and horizon == 1").set_index("model")[
        "mae"
    ]
    assert errors["pooled"] < 0.8 * errors["pooled_alone"]
    outside = pd.read_csv(result.folder / "outside_comparison.csv").set_index("model")["mae"]
    assert outside["bank"] == pytest.approx(outside["naive"])
    assert "Total, Q1 2020" in (result.folder / "report.html").read_text()


@needs_real_data
def test_the_states_quarters_are_forecast_better_than_by_the_seasonal_step():
    rows = pd.read_excel(MIRROR / "us/ststdnsadata.xlsx", header=None, dtype=str, engine="calamine")
    rows = rows[rows[0].str.fullmatch(r"\d\d") & (rows[2] < "2020")]
    quarters = pd.PeriodIndex(rows[2] + "-" + rows[3], freq="Q")
    rates = rows[10].astype(float).groupby([quarters, rows[0]]).mean().unstack()
    board = forecast(rates, horizon=4, origins=40, models=["seasonal_step", "pooled"]).leaderboard
    errors = board.groupby("model")["mae"].mean()
    assert errors["ensemble"] < 0.9 * errors["seasonal_step"]


CROSSED = SERIES.assign(sex=["f", "m"] * 3)


def test_crossed_groupings_add_up_both_ways():
    reconcile = {"pooled": {"methods": ["OLS", "MinT"]}}
    result = forecast(series=CROSSED, parents=["region", "sex"], reconcile=reconcile)
    for table in (result.forecasts, result.backtest.query("model == 'pooled_MinT'")):
        keys = [key for key in ("origin", "month") if key in table]
        series = table.query("level == 'series'").merge(CROSSED.drop(columns="name"))
        series["count"] = series["forecast"] * series["weight"]
        for level in ("region", "sex"):
            sums = series.groupby([level, *keys])[["count", "weight"]].sum()
            parents = table[table["level"] == level].set_index(["id", *keys])["forecast"]
            np.testing.assert_allclose(parents.sort_index(), sums["count"] / sums["weight"])
    assert (np.diff(result.forecasts[BOUNDS]) > 0).all()


@pytest.mark.parametrize("method", ["AHP", "PHA", "FP"])
def test_top_down_methods_refuse_crossed_groupings_by_name(method):
    with pytest.raises(konjunktur.UserError, match=f"{method}.*'region' and 'sex' cross"):
        forecast(
            series=CROSSED, parents=["region", "sex"], reconcile={"pooled": {"methods": [method]}}
        )


def test_a_total_is_not_held_to_the_limit_of_one_series():
    result = forecast(
        series=SERIES,
        aggregate="sum",
        upper_limit=20,
        clusterings={"moves": {"method": "comovement", "k": 2}},
        reconcile={"pooled": {"methods": ["OLS"], "clusterings": ["moves"]}},
    )
    totals = result.backtest.query("level == 'total' and model != 'naive'")
    assert totals["actual"].min() > 40
    assert (totals["forecast"] - totals["actual"]).abs().max() < 2


def test_the_spf_is_compared_with_the_total():
    quarters = [f"{year}:0{quarter}" for year in (2014, 2015, 2016) for quarter in (1, 2, 3, 4)]
    columns = [f"{kind}for_Step{step}" for kind in ("SPF", "DARM") for step in range(1, 6)]
    survey = pd.DataFrame(7.0, quarters, [*columns, "Realiz1"])
    result = forecast(
        pd.DataFrame({"001": 2.0, "002": 12.0}, WIDE.index),
        horizon=14,
        series=SERIES[:2].assign(weight=1),
        models=["naive"],
        backtest={"start": "2012-12", "unfinished": True},
        origins=None,
        spf={"file": survey, "windows": {"all": ["2015-01", "2016-12"]}},
    )
    errors = result._datasets["spf_comparison"].groupby("model")["mae_bp"].max()
    assert errors[["naive", "ensemble", "spf"]].max() == pytest.approx(0)


def test_an_added_measure_reaches_the_rankings(monkeypatch):
    monkeypatch.setitem(
        LOSSES, "too_high", lambda cells: 1.0 * (cells["forecast"] > cells["actual"])
    )
    result = forecast()
    cells = result.backtest.query("model == 'pooled'")
    ranking = over_all_horizons(result.leaderboard, "series")
    assert ranking["too_high"]["pooled"] == pytest.approx(
        (cells["forecast"] > cells["actual"]).mean()
    )

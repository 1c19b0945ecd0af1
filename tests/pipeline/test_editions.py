"""Months published one after the other."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support import BOUNDS, run_study, series_table, simulated, wide

import konjunktur
from konjunktur import UserError
from konjunktur.commands import main
from konjunktur.editions.archive import Archive
from konjunktur.editions.changes import PARTS
from konjunktur.editions.filing import Run, publish_edition
from konjunktur.methods.backtest import rolling

# October, November and December 2016. November's file has a value that December's revises.
VALUES = wide(simulated(6, 60))
SERIES = series_table(VALUES.index)
KEYS = ["level", "id", "month"]


def issue(number):
    values = VALUES.iloc[:, : 58 + number].copy()
    values.loc["002", "2016-10"] += 0.2 * (number < 2)
    return values


def csv(folder, name):
    return pd.read_csv(folder / f"{name}.csv", dtype={"id": str})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def invoke(folder, *arguments):
    with chdir(folder):
        return CliRunner().invoke(main, arguments)


def forecast(values, series=SERIES, **keywords):
    quick = {"models": ["naive"], "origins": 2, "progress": False, "compute": {"workers": 1}}
    return konjunktur.forecast(values.reset_index(), series=series, **quick | keywords)


@pytest.fixture(scope="module")
def routine(tmp_path_factory):
    """October is released and then tried again. November has judgement that is right."""
    project, written = tmp_path_factory.mktemp("routine"), {}
    shared = {"backtest": {"start": "2016-01", "origins": 3}, "ensemble": {"parents": []}}

    def run(number, **settings):
        folder = run_study(project, issue(number), SERIES, **shared, **settings).folder
        written.setdefault(issue(number).columns[-1], csv(folder, "forecasts"))
        return folder

    folder = run(0)
    assert "2016-10 is frozen" in invoke(project, "release").output
    frozen = contents(folder / "editions/2016-10")
    with pytest.MonkeyPatch.context() as patch:
        fitted, run_units = [], rolling.run_units
        patch.setattr(
            rolling,
            "run_units",
            lambda units, compute: fitted.extend(units) or run_units(units, compute),
        )
        run(0, judgement=[{"id": "total", "period": "2016-11", "value": 9.5}])
    trial = (
        json.loads((folder / "manifest.json").read_bytes()),
        invoke(project, "release", "trial"),
        fitted,
    )
    run(1, judgement=[{"id": "006", "period": "2016-12", "value": VALUES.loc["006", "2016-12"]}])
    run(2)
    return project, folder, written, frozen, trial


def test_the_scorecard_has_each_edition_as_it_was_first_written(routine):
    _, folder, written, *_ = routine
    card = csv(folder, "scorecard")
    assert card.groupby("edition")["month"].unique().map(list).to_dict() == {
        "2016-10": ["2016-11", "2016-12"],
        "2016-11": ["2016-12"],
    }
    for edition, rows in card.groupby("edition"):
        first = rows[KEYS].merge(written[edition])
        np.testing.assert_array_equal(rows[["horizon", *BOUNDS]], first[["horizon", *BOUNDS]])
    series = card.query("level == 'series'")
    np.testing.assert_array_equal(
        series["actual"], VALUES.stack()[list(zip(series["id"], series["month"], strict=True))]
    )
    np.testing.assert_allclose(card["error"], card["forecast"] - card["actual"])

    record = csv(folder, "track_record").query("level == 'series' and horizon == 1").iloc[-1]
    ahead = series.query("horizon == 1")
    assert (record["editions"], record["mae"]) == (2, pytest.approx(ahead["error"].abs().mean()))
    ahead = ahead[ahead["lo_95"] < ahead["hi_95"]]
    assert (
        record["coverage_80"]
        == ahead["actual"].between(ahead["lo_80"] - 1e-9, ahead["hi_80"] + 1e-9).mean()
    )


def test_the_revision_is_named_and_explains_its_part(routine):
    _, folder, written, *_ = routine
    value = VALUES.loc["002", "2016-10"]
    assert csv(folder, "revisions").to_numpy().tolist() == [
        ["002", "2016-10", pytest.approx(value + 0.2), value]
    ]
    changes = csv(folder, "changes")
    np.testing.assert_array_equal(
        changes["previous"], changes[KEYS].merge(written["2016-11"])["forecast"]
    )
    np.testing.assert_allclose(
        changes[PARTS].sum(axis=1), changes["forecast"] - changes["previous"], atol=1e-12
    )
    assert changes.loc[changes["from_revisions"].abs().idxmax(), "id"] == "002"
    assert not csv(folder / "editions/2016-11", "changes")["from_revisions"].any()


def test_the_parts_of_a_change_are_those_worked_out_by_hand(tmp_path):
    """Without change as the model, a forecast is the last value."""
    before = VALUES.iloc[:, :-1].copy()
    before.iloc[0, -1] -= 0.125
    before.iloc[1, -1] = np.nan
    forecast(before).save(tmp_path)
    event = {"id": "001", "from": "2017-01", "add": 0.5}
    review = forecast(VALUES, judgement=[event]).review(tmp_path)
    changes = review["changes"].query("month == '2017-01'").set_index("id")[PARTS]
    np.testing.assert_allclose(
        changes.loc["001"], [0.125, VALUES.iloc[0, -1] - VALUES.iloc[0, -2], 0.5]
    )
    # A value that comes in late is new, and no revision.
    assert list(review["revisions"]["id"]) == ["001"]
    np.testing.assert_allclose(changes.loc["002"].iloc[[0, 2]], 0, atol=1e-12)


def test_a_trial_refits_nothing_and_leaves_the_frozen_edition_alone(routine):
    project, folder, _, frozen, (manifest, second_release, fitted) = routine
    assert (manifest["trial"], fitted) == (True, [])
    assert any("This is a trial" in line for line in manifest["attention"])
    assert "already frozen" in second_release.output
    assert invoke(project, "prune", "--keep", "1").exit_code == 0
    assert len(list(project.glob("data/07*/trial/forecasts.parquet/*"))) == 1
    assert contents(folder / "editions/2016-10") == frozen


def test_the_summary_leads_with_the_last_edition_and_its_judgement(routine, capsys):
    project, folder, *_ = routine
    shutil.copytree(project, copy := project.with_name("again"))
    run_study(
        copy,
        issue(2),
        SERIES,
        backtest={"start": "2016-01", "origins": 3},
        ensemble={"parents": []},
    )
    summary = capsys.readouterr().out.split("\n\n")[1]
    assert summary.startswith("How the last edition did\nThe edition of November 2016 forecast")
    assert "Judgement has helped so far (series" in summary
    assert csv(copy / "data/08_reporting/trial", "scorecard").equals(csv(folder, "scorecard"))


def test_other_data_and_a_damaged_edition_are_named_and_not_scored(tmp_path):
    forecast(100 * issue(0)).save(tmp_path)
    forecast(issue(1)).save(tmp_path)
    (tmp_path / "editions/2016-11/forecasts.parquet").write_bytes(b"?")
    forecast(issue(2)).save(tmp_path)
    attention = " ".join(json.loads((tmp_path / "manifest.json").read_bytes())["attention"])
    assert "October 2016 is not scored: it was made from other data" in attention
    assert "November 2016 is not scored: its file forecasts.parquet" in attention
    assert csv(tmp_path, "scorecard").empty


@pytest.mark.parametrize("change", ["gone", "weights", "sums"])
def test_a_parent_that_is_made_up_otherwise_is_not_scored(tmp_path, change):
    forecast(issue(0)).save(tmp_path)
    result = {
        "gone": lambda: forecast(issue(1)[:-1], SERIES[:-1]),
        "weights": lambda: forecast(issue(1), SERIES.assign(weight=[*SERIES["weight"][:5], 1])),
        "sums": lambda: forecast(issue(1), aggregate="sum"),
    }[change]()
    parents = result.review(tmp_path)["scorecard"].query("level != 'series'")["id"]
    assert list(parents) == ([] if change == "sums" else ["R0", "R1"])


def test_release_freezes_the_run_that_the_folder_shows(tmp_path):
    for number in (1, 0):
        forecast(issue(number)).save(tmp_path)
    assert konjunktur.release(tmp_path).name == "2016-10"


def run_of(text):
    manifest = {
        "packages": {"konjunktur": ""},
        "format_version": 1,
        "last_month_observed": "2016-10",
        "version": text,
    }
    return Run(
        {"a.csv": text.encode(), "b.csv": text.encode()}, manifest, {"c.parquet": text.encode()}
    )


def test_runs_and_a_release_at_once_freeze_one_whole_run(tmp_path):
    publish_edition(run_of("first"), tmp_path)
    with ThreadPoolExecutor(4) as pool:
        before = [pool.submit(publish_edition, run_of(f"{n}"), tmp_path) for n in range(6)]
        frozen = contents(pool.submit(konjunktur.release, tmp_path).result())
        after = [pool.submit(publish_edition, run_of(f"later {n}"), tmp_path) for n in range(6)]
    assert not any(each.exception() for each in [*before, *after])
    assert frozen["a.csv"] == frozen["b.csv"] == frozen["c.parquet"]
    assert contents(tmp_path / "editions/2016-10") == frozen
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


def test_an_edited_edition_is_kept_and_not_frozen(tmp_path):
    publish_edition(run_of("first"), tmp_path)
    (tmp_path / "editions/2016-10/a.csv").write_text("mine")
    with pytest.raises(UserError, match=r"a\.csv .* is not as it was written"):
        konjunktur.release(tmp_path)
    publish_edition(run_of("second"), tmp_path)
    [kept] = konjunktur.release(tmp_path).glob("a-edited-*")
    assert kept.read_text() == "mine"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_after_a_kill_at_any_step_the_edition_is_what_the_folder_shows(tmp_path):
    forecast(issue(0)).save(start := tmp_path / "start")
    frozen = contents(konjunktur.release(start))
    forecast(issue(1)).save(source := tmp_path / "source")
    files, manifest = Archive(source).editions()[-1].intact()
    shown = {name: files[name] for name in ("forecasts.csv", "backtest.parquet")}
    run = Run(shown, manifest, {"forecasts.parquet": files["forecasts.parquet"]})
    for fatal in range(1, 100):
        shutil.copytree(start, folder := tmp_path / str(fatal))
        if not (child := os.fork()):
            steps, replace = iter(range(1, 1000)), os.replace
            os.replace = lambda *paths: os._exit(1) if next(steps) == fatal else replace(*paths)  # noqa: B023
            try:
                publish_edition(run, folder)
            finally:
                os._exit(0)
        finished = os.waitpid(child, 0)[1] == 0
        home = konjunktur.release(folder)
        assert (home / "forecasts.csv").read_bytes() == (folder / "forecasts.csv").read_bytes()
        assert contents(folder / "editions/2016-10") == frozen
        shutil.rmtree(folder)
        if finished:
            break
    assert (finished, home.name) == (True, "2016-11")

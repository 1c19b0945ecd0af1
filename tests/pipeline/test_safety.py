"""Real processes: killed, interrupted, out of disk, and side by side."""

import os
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest
from support import KONJUNKTUR, Output, command, kedro, simulated, wide, write_study

from konjunktur.project import session
from konjunktur.runtime.claims import PARTIAL, claim

VALUES = wide(simulated(4, 60))
QUICK = {"models": {"naive": {}, "seasonal_step": {}}}
SABOTAGE = """
import errno, os, signal, pandas as pd
from konjunktur.commands import main
whole = pd.DataFrame.to_parquet
def sabotaged(table, path, **options):
    whole(table, path, **options)
    if path.name == "leaderboard.parquet":
        os.truncate(path, 100)
        {}
pd.DataFrame.to_parquet = sabotaged
main()
"""


def published(folder):
    return {path.name: path.read_bytes() for path in (folder / "out").glob("[!.]*.*")}


def test_a_kill_or_a_full_disk_during_a_save_loses_nothing(tmp_path):
    arguments = "run", "study.yml", "--out", "out"
    write_study(tmp_path, VALUES, **QUICK)
    assert command(tmp_path, *arguments).returncode == 0
    before = published(tmp_path)

    write_study(tmp_path, VALUES + 1, **QUICK)
    for fault in ("os.kill(os.getpid(), 9)", "raise OSError(errno.ENOSPC, 'No space left')"):
        run = command(tmp_path, *arguments, program=[sys.executable, "-c", SABOTAGE.format(fault)])
        assert run.returncode != 0
        assert "Traceback" not in run.stderr
        assert published(tmp_path) == before
    assert "No space left" in run.stderr
    [only_version] = tmp_path.glob("data/07*/trial/leaderboard.parquet/[!.]*/*.parquet")
    assert len(pd.read_parquet(only_version))

    (tmp_path / f"data/09_cache/.partial-{'0' * 32}").touch()
    assert len(list(tmp_path.glob("data/07*/**/.partial-*/"))) == 1
    with claim(tmp_path / "data/09_cache", PARTIAL) as of_live_run:
        of_live_run.touch()
        assert command(tmp_path, *arguments).returncode == 0
        assert {path.stem for path in tmp_path.rglob(".partial-*")} == {of_live_run.name}
        assert of_live_run.exists()
    assert published(tmp_path)["forecasts.csv"] != before["forecasts.csv"]


def test_two_runs_at_once_do_not_mix(tmp_path):
    write_study(tmp_path, VALUES, **QUICK)
    (VALUES + 1000).to_csv(tmp_path / "other.csv")
    runs = [
        subprocess.Popen(
            [*KONJUNKTUR, "run", "study.yml", "--set", f"data.file={file}"], cwd=tmp_path
        )
        for file in ("values.csv", "other.csv")
    ]
    assert [run.wait() for run in runs] == [0, 0]
    result = Output(tmp_path / "data/08_reporting/trial")
    high = result.manifest["settings"]["data"]["file"] == "other.csv"
    assert set(result.forecasts["forecast"] > 500) == {high}
    assert set((result.backtest[["forecast", "actual"]] > 500).stack()) == {high}
    versions = [
        pd.read_parquet(p) for p in tmp_path.glob("data/07*/trial/backtest.parquet/*/*.parquet")
    ]
    assert sorted(v[["forecast", "actual"]].gt(500).mean(axis=None) for v in versions) == [0, 1]


def test_runs_that_start_in_one_millisecond_get_two_versions(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "generate_timestamp", iter(["noon", "noon", "later"]).__next__)
    with claim(tmp_path, "run") as first, claim(tmp_path, "run") as second:
        assert [session.own_version(each) for each in (first, second)] == ["noon", "later"]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_stops_the_workers_too(tmp_path, name):
    slow = {"models": {"auto_arima": {"refit_every": 1}}, "compute": {"workers": 2}}
    write_study(tmp_path, wide(simulated(600, 120)), **slow)
    run = psutil.Popen(
        [*KONJUNKTUR, "run", "study.yml"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(tmp_path.glob("data/09_cache/*"))) < 6 and run.poll() is None:
        time.sleep(0.1)
    workers = run.children(recursive=True)
    (os.killpg if name == "SIGINT" else os.kill)(run.pid, signal.Signals[name])
    try:
        errors = run.communicate(timeout=15)[1].decode()  # The workers hold the pipe too.
    except subprocess.TimeoutExpired:
        os.killpg(run.pid, signal.SIGKILL)
        raise
    assert name == "SIGKILL" or (run.returncode, errors.strip()) == (1, "Aborted!")
    assert len(workers) >= 2
    alive = psutil.wait_procs(workers, timeout=1)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_a_stage_reruns_alone_but_not_on_stale_datasets(project):
    write_study(project, VALUES, name="conf/base/study_trial.yml", **QUICK)
    assert kedro(project, "run", "--pipeline", "trial").stderr == ""
    assert kedro(project, "run", "--pipelines", "trial.reporting").returncode == 0
    manifest = Output(project / "data/08_reporting/trial").manifest
    assert manifest["dataset_versions"]["trial.forecasts"] < manifest["version"]

    changed = "trial.models.seasonal_step.works_on=series"
    run = kedro(project, "run", "--pipelines", "trial.evaluation", "--params", changed)
    assert run.returncode != 0
    assert "--pipelines trial.training,trial.ensemble,trial.evaluation" in run.stderr
    (VALUES + 1).to_csv(project / "values.csv")
    run = kedro(project, "run", "--pipelines", "trial.training")
    assert "Rerun from the stage trial.ingestion" in run.stderr
    assert "Traceback" not in run.stderr


def test_a_misspelt_setting_stops_kedro_before_any_node(project):
    run = kedro(project, "run", "--params", "us_industries.horizn=2")
    assert run.returncode != 0
    assert "Did you mean 'horizon'" in run.stderr
    assert not list(project.glob("data/*/us_industries"))

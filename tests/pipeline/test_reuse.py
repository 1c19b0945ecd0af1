"""The cache and the workers change the time that a run takes, and nothing else."""

import os
import signal
import sys
import threading
import time

import pandas as pd
import pytest
from support import command, run_study, series_table, simulated, wide

import konjunktur
from konjunktur.evaluation.cells import Scored
from konjunktur.methods.backtest import rolling, workers
from konjunktur.project.notebooks import open_catalog
from konjunktur.runtime.cache import Cache

VALUES = wide(simulated(6, 68))
SETTINGS = {"backtest": {"start": "2016-06"}, "series": series_table(VALUES.index)}
QUICK = {"naive": {}, "seasonal_step": {}}


@pytest.fixture
def worked(monkeypatch):
    """The model, origin and whether it needed a fit, of each forecast worked out."""
    log, work = [], workers.work

    def logged(unit):
        log.extend((unit.model.family, origin, not unit.fit) for origin in unit.origins)
        return work(unit)

    monkeypatch.setattr(workers, "work", logged)
    return log


def numbers(result):
    return [(result.folder / name).read_bytes() for name in ("forecasts.csv", "backtest.parquet")]


@pytest.fixture(scope="module")
def cold(tmp_path_factory):
    return numbers(run_study(tmp_path_factory.mktemp("cold"), VALUES, **SETTINGS))


def test_a_new_month_works_out_only_the_new_origin(tmp_path, worked, cold):
    run_study(tmp_path, VALUES.iloc[:, :-1], **SETTINGS)
    worked.clear()
    assert numbers(run_study(tmp_path, VALUES, **SETTINGS)) == cold
    august_2017 = 571
    assert sorted(worked) == [
        ("naive", august_2017, False),
        *[("pooled", august_2017, False)] * 2,  # the series, and the parents
        *[("sarima", august_2017, False)] * 2,
        ("seasonal_step", august_2017, False),
    ]


def test_a_revision_or_a_setting_invalidates_what_it_touches(tmp_path, worked, cold):
    revised = VALUES.copy()
    revised.loc["002", "2017-05"] += 0.5
    run_study(tmp_path, revised, **SETTINGS)
    worked.clear()
    assert numbers(run_study(tmp_path, VALUES, **SETTINGS)) == cold
    assert {origin for _, origin, _ in worked} == {568, 569, 570, 571}
    worked.clear()
    run_study(tmp_path, VALUES, **SETTINGS, models={"sarima": {}, "pooled": {"half_life": 9}})
    assert {family for family, _, _ in worked} == {"pooled"}


def test_damaged_entries_are_recomputed(tmp_path, cold):
    run_study(tmp_path, VALUES, **SETTINGS)
    for number, path in enumerate(sorted(tmp_path.glob("data/09_cache/*"))):
        stored = path.read_bytes()
        path.write_bytes([stored, stored[:40], b"", stored[:-9] + b"flipped.."][number % 4])
    assert numbers(run_study(tmp_path, VALUES, **SETTINGS)) == cold


def test_changed_code_invalidates_only_the_models_that_import_it(project):
    script = (
        "from konjunktur.runtime.digests import code_digest as d;"
        "from konjunktur.models import family_of as f;"
        "print(*(d('konjunktur.methods.backtest.units', f(m).__module__)"
        " for m in ('sarima', 'var', 'mlp')))"
    )

    def digests():
        program = [sys.executable, "-c", script]
        return command(project, program=program, PYTHONPATH=str(project / "src")).stdout.split()

    before = digests()
    for name in ("models/nets/architectures.py", "report/page.py"):
        with (project / "src/konjunktur" / name).open("a") as file:
            file.write("CHANGED = True\n")
    assert [old == new for old, new in zip(before, digests(), strict=True)] == [True, True, False]


def test_the_cache_keeps_the_latest_used_within_its_limit(tmp_path):
    cache = Cache(tmp_path, megabytes=0.25)
    for age, key in enumerate("abcd"):
        cache.put(key, bytes(100_000))
        os.utime(cache.path(key), (age, age))
    cache.get("a")
    cache.trim()
    assert [key for key in "abcd" if cache.get(key)] == ["a", "d"]


def test_local_workers_give_the_same_numbers(tmp_path, cold):
    assert numbers(run_study(tmp_path, VALUES, **SETTINGS, compute={"workers": 2})) == cold


def test_dask_gives_the_same_numbers_even_when_a_worker_is_killed(tmp_path, cold, worked):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        victim, killed = cluster.workers[0].pid, threading.Event()

        def kill_when_busy():
            for _ in range(60_000):
                if all(worker.processing for worker in list(cluster.scheduler.workers.values())):
                    os.kill(victim, signal.SIGKILL)
                    return killed.set()
                time.sleep(0.001)
            return None

        threading.Thread(target=kill_when_busy, daemon=True).start()
        result = run_study(
            tmp_path, VALUES, **SETTINGS, compute={"dask": cluster.scheduler_address}
        )
        assert killed.is_set()
    assert numbers(result) == cold
    assert {family for family, _, _ in worked} == {"naive", "seasonal_step"}


def test_a_changed_scenario_reuses_the_backtest_and_gives_a_cold_runs_files(tmp_path, monkeypatch):
    def run(folder, add, **settings):
        scenarios = {"closure": [{"id": "002", "from": "2017-10", "add": add}]}
        return run_study(folder, VALUES, **SETTINGS, scenarios=scenarios, models=QUICK, **settings)

    first, alone = run(tmp_path / "a", 1).manifest, run(tmp_path / "b", 2).manifest
    run(tmp_path / "a", 1, horizon=5)
    monkeypatch.delattr(Scored, "of")
    second = run(tmp_path / "a", 2).manifest
    assert second["files"] == alone["files"] != first["files"]
    assert open_catalog(tmp_path / "a").load("trial.leaderboard")["horizon"].max() == 3


def test_a_damaged_dataset_is_made_anew(tmp_path):
    before = run_study(tmp_path, VALUES, models=QUICK).manifest
    next(tmp_path.glob("data/07*/trial/weights.parquet/*/weights.parquet")).write_bytes(b"")
    assert run_study(tmp_path, VALUES, models=QUICK).manifest["files"] == before["files"]


def test_a_large_panel_is_pooled_in_parts_that_keep_their_groups(monkeypatch):
    def pooled(values):
        result = konjunktur.forecast(
            values.T, series=table, origins=2, models=["pooled"], ensemble={"parents": []}
        )
        return result.forecasts.query("level == 'series'").set_index("id")["forecast"]

    table = pd.DataFrame({"id": VALUES.index, "region": list("ababab"), "weight": 1})
    apart = pd.concat([pooled(VALUES[first::2]) for first in (0, 1)]).sort_index(kind="stable")
    monkeypatch.setattr(rolling, "LARGEST_POOL", 3)
    pd.testing.assert_series_equal(pooled(VALUES), apart)

"""Dataset versions take little room, and old ones can be pruned."""

import shutil
import time
from pathlib import Path

import pytest
from kedro.io import Version
from support import command, run_study, simulated, wide

from konjunktur.errors import UserError
from konjunktur.project import hooks
from konjunktur.project.datasets import FileDataset
from konjunktur.project.notebooks import open_catalog
from konjunktur.project.pruning import prune

VALUES = wide(simulated(2, 40))


def run(folder, shift=0, **settings):
    return run_study(folder, VALUES + shift, models={"naive": {}}, **settings)


def stored_bytes(folder):
    files = [path.stat() for path in folder.glob("data/0[3-7]*/**/*") if path.is_file()]
    return sum({file.st_ino: file.st_size for file in files}.values())


def versions(folder):
    return sorted(folder.glob("data/07_model_output/trial/forecasts.parquet/*"))


def test_a_rerun_stores_nothing_twice_and_each_version_stands_alone(tmp_path):
    first = run(tmp_path).manifest["version"]
    size = stored_bytes(tmp_path)
    time.sleep(1)  # A workbook's clock counts seconds.
    run(tmp_path)
    assert stored_bytes(tmp_path) == size
    for version in list(tmp_path.rglob(first)):
        shutil.rmtree(version)
    assert len(open_catalog(tmp_path).load("trial.forecasts")) == 6


def test_versions_are_copies_where_links_fail(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    for version in "12":
        FileDataset(str(tmp_path / "file"), Version(None, version)).save(b"same")
    assert [path.read_bytes() for path in tmp_path.glob("file/*/file")] == [b"same"] * 2


def test_prune_keeps_the_newest_the_published_and_what_is_not_ours(tmp_path):
    run(tmp_path, report={"out": "data/08_reporting/january"})
    run(tmp_path, 1, report={"out": str(tmp_path / "elsewhere")})
    for shift in (2, 3, 4):
        run(tmp_path, shift)
    january, elsewhere, annotated, _, newest = versions(tmp_path)
    (annotated / "notes.txt").write_text("mine")
    (foreign := newest.with_name("2001-01-01T00.00.00.000Z")).mkdir()
    (foreign / "forecasts.parquet").touch()
    published, size = sorted(tmp_path.glob("data/08*/**/*")), stored_bytes(tmp_path)

    assert command(tmp_path, "prune", "--keep", 0).returncode == 2
    pruned = command(tmp_path, "prune", "--keep", 1)
    assert versions(tmp_path) == [foreign, january, elsewhere, annotated, newest]
    assert f"Freed: {(size - stored_bytes(tmp_path)) / 1e6:.1f} MB" in pruned.stdout
    assert sorted(tmp_path.glob("data/08*/**/*")) == published

    (tmp_path / "elsewhere/manifest.json").write_text("{")
    with pytest.raises(UserError, match="is damaged"):
        prune(tmp_path / "data", 1)


def test_prune_is_refused_during_a_run(tmp_path, monkeypatch):
    def during_the_run(*arguments):
        with pytest.raises(UserError, match="A run is at work"):
            prune(tmp_path / "data", 1)
        refusals.append(True)

    refusals = []
    monkeypatch.setattr(hooks, "refuse_stale_inputs", during_the_run)
    run(tmp_path)
    assert refusals
    assert prune(tmp_path / "data", 1) == (0, 0)

import json
import os
import signal
from hashlib import sha256
from itertools import count
from pathlib import Path

import pytest
from support import run_study, simulated, wide

from konjunktur.errors import UserError
from konjunktur.runtime import publishing
from konjunktur.runtime.publishing import Publication, locked, replace_files


def publish(publication, folder):
    with locked(folder, publication.files):
        replace_files(publication, folder)


def edition(text, names=("a.csv", "b.csv")):
    return Publication(
        dict.fromkeys(names, text), {"format_version": 1, "packages": {"konjunktur": "0"}}
    )


def contents(folder):
    """The files that the manifest lists, after checking that they are the ones it means."""
    files = json.loads((folder / "manifest.json").read_bytes())["files"]
    found = {name: (folder / name).read_bytes() for name in files}
    assert {name: sha256(content).hexdigest() for name, content in found.items()} == files
    return set(found.values())


def killed_at_step(step, folder):
    """Publish in a child process that is killed before its so-manyth change to the disk."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    steps = count()

    def fatal(function):
        def call(*arguments, **options):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **options)

        return call

    for name in ("replace", "symlink", "link", "unlink", "fsync", "mkdir", "rmdir"):
        setattr(os, name, fatal(getattr(os, name)))
    publish(edition(b"new", ("b.csv", "c.csv")), folder)
    os._exit(0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_leaves_one_whole_edition(tmp_path):
    seen = set()
    for step in count():
        folder = tmp_path / str(step)
        publish(edition(b"old"), folder)
        if not killed_at_step(step, folder):
            break
        [survivor] = contents(folder)
        seen.add(survivor)
        publish(edition(b"next"), folder)
        assert contents(folder) == {b"next"}
        assert not any(path.is_symlink() for path in folder.iterdir())
        assert {path.name for path in folder.glob("[!.]*")} == {"a.csv", "b.csv", "manifest.json"}
    assert seen == {b"old", b"new"}


def test_a_foreign_file_is_never_overwritten(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    with pytest.raises(UserError, match=r"a\.csv, which Konjunktur did not write"):
        publish(edition(b"new"), tmp_path)
    assert (tmp_path / "a.csv").read_text() == "mine"


def test_an_edited_file_is_kept_beside_the_new_one(tmp_path):
    publish(edition(b"old"), tmp_path)
    (tmp_path / "a.csv").write_text("my notes")
    publish(edition(b"new"), tmp_path)
    assert contents(tmp_path) == {b"new"}
    assert [path.read_text() for path in tmp_path.glob("a-edited-*.csv")] == ["my notes"]


def test_publishing_works_without_links(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    publish(edition(b"old"), tmp_path)
    publish(edition(b"new", ["c.csv"]), tmp_path)
    assert contents(tmp_path) == {b"new"}
    assert not (tmp_path / publishing.STAGING).exists()


def denied(*arguments, **options):
    raise PermissionError(13, "Permission denied")


def hold(monkeypatch, path, from_the_start=True):
    """As Excel does on Windows. It may also open the file after the check."""
    open_file, replace = Path.open, Path.replace

    def guarded_open(self, mode="r", *arguments, **options):
        writes = self == path and set(mode) & set("wa+")
        return (denied if writes else open_file)(self, mode, *arguments, **options)

    monkeypatch.setattr(Path, "replace", lambda *both: (denied if path in both else replace)(*both))
    if from_the_start:
        monkeypatch.setattr(Path, "open", guarded_open)


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("from_the_start", [True, False])
def test_an_open_file_leaves_all_as_it_was(tmp_path, monkeypatch, links, from_the_start):
    publish(edition(b"old", ("a.csv", "b.csv", "d.xlsx")), tmp_path)
    (tmp_path / "b.csv").write_text("my notes")
    before = everything(tmp_path)
    hold(monkeypatch, tmp_path / "d.xlsx", from_the_start)
    if not links:
        monkeypatch.setattr(Path, "symlink_to", denied)
    with pytest.raises(UserError, match="open in another program"):
        publish(edition(b"new", ("b.csv", "c.csv", "d.xlsx")), tmp_path)
    assert everything(tmp_path) == before


def test_old_files_that_cannot_be_put_back_are_kept(tmp_path, monkeypatch):
    publish(edition(b"old"), tmp_path)
    replaces = iter([Path.replace])
    monkeypatch.setattr(Path, "symlink_to", denied)
    monkeypatch.setattr(Path, "replace", lambda *both: next(replaces, denied)(*both))
    with pytest.raises(UserError, match="mixes two runs"):
        publish(edition(b"new"), tmp_path)
    assert [path.read_text() for path in tmp_path.glob("previous-*/*/a.csv")] == ["old"]


def test_an_unfit_folder_is_refused_before_training(tmp_path, monkeypatch):
    def run(**report):
        return run_study(tmp_path, wide(simulated(2, 40)), models={"naive": {}}, report=report)

    hold(monkeypatch, run().folder / "forecasts.xlsx")
    before = everything(tmp_path)
    with pytest.raises(UserError, match=r"forecasts\.xlsx .* is open in another program"):
        run()
    with pytest.raises(UserError, match=r"values\.csv is a file"):
        run(out="values.csv/results")
    monkeypatch.setattr(publishing, "TemporaryFile", denied)
    with pytest.raises(UserError, match="Cannot write to new/results: Permission denied"):
        run(out="new/results")
    assert everything(tmp_path) == before

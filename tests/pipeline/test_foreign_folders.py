"""Nothing in a colleague's project folder runs as code."""

import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import command, simulated, wide, write_study

from konjunktur.errors import UserError
from konjunktur.project.running import chosen_studies
from konjunktur.runtime import signing
from konjunktur.runtime.cache import Cache
from konjunktur.runtime.digests import digest

VALUES = wide(simulated(4, 60))
# Like the installed command, and unlike `python -m`, this imports nothing from the working folder.
INSTALLED = [sys.executable, "-P", "-m", "konjunktur"]


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_the_cache_unpickles_only_what_this_user_wrote(tmp_path, monkeypatch):
    cache, marker = Cache(tmp_path / "cache", 1), Marker(tmp_path / "ran")
    monkeypatch.setattr(signing, "user_folder", lambda: tmp_path / "colleague")
    cache.put("theirs", marker)
    monkeypatch.setattr(signing, "user_folder", lambda: tmp_path / "me")
    payload = pickle.dumps(marker)
    cache.path("unsigned").write_bytes(bytes.fromhex(digest("unsigned", payload)) + payload)
    cache.put("mine", 1)
    shutil.copy(cache.path("mine"), cache.path("renamed"))
    assert [cache.get(key) for key in ("theirs", "unsigned", "renamed")] == [None] * 3
    assert cache.get("mine") == 1
    assert not marker.path.exists()


def test_the_secret_is_private_and_made_once(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [secret] = set(pool.map(signing.secret_in.__wrapped__, [tmp_path / "user"] * 8))
    path = tmp_path / "user" / signing.SECRET
    assert path.read_bytes() == secret
    assert os.name != "posix" or path.stat().st_mode & 0o777 == 0o600
    path.write_bytes(b"")
    assert signing.secret_in.__wrapped__(path.parent) == path.read_bytes() != b""


def test_the_cache_works_where_no_secret_can_be_stored(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(signing, "user_folder", lambda: tmp_path / "file/user")
    cache = Cache(tmp_path / "cache", 1)
    cache.put("key", 1)
    assert cache.get("key") == 1


@pytest.fixture
def folder(tmp_path):
    """Each file that something might run leaves a mark if it does."""
    mark = f"open({str(tmp_path)!r} + '/ran_' + __name__, 'w')"
    logging = "version: 1\nhandlers: {file: {class: logging.FileHandler, filename: ran_logging}}"
    catalog = '"{study}.raw": {type: planted.Dataset}'
    modules = "joblib", "multiprocessing", "planted", "settings", "dynaconf_hooks"
    planted = {f"{name}.py": mark for name in (*modules, "src/konjunktur/settings")}
    planted |= {"conf/logging.yml": logging, "conf/base/catalog.yml": catalog}
    planted[".env"] = "LOAD_DOTENV_FOR_DYNACONF=1\nSECRETS_FOR_DYNACONF=planted.py"
    for name, text in planted.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "conf/local").mkdir()
    if shutil.which("git"):
        for step in (
            ["init"],
            [
                "-c",
                "user.name=T",
                "-c",
                "user.email=t@example.org",
                "commit",
                "--allow-empty",
                "-m1",
            ],
            ["config", "core.fsmonitor", "touch ran_git"],
        ):
            subprocess.run(["git", *step], cwd=tmp_path, check=True, capture_output=True)
    settings = {"models": {"var": {"refit_every": 1}}, "compute": {"workers": 2}}
    write_study(tmp_path, VALUES, name="conf/base/study_trial.yml", **settings)
    return tmp_path


def test_the_command_runs_nothing_from_the_folder(folder):
    run = command(folder, "run", "trial", program=INSTALLED)
    assert list(folder.glob("ran_*")) == []
    assert (run.returncode, run.stderr) == (0, "")


def test_the_library_runs_nothing_from_the_folder(folder, tmp_path_factory):
    script = tmp_path_factory.mktemp("elsewhere") / "script.py"
    script.write_text(
        "import konjunktur\n"
        "konjunktur.forecast('values.csv', models=['var'], compute={'workers': 2, 'cache': None})\n"
        "from konjunktur.project.notebooks import open_catalog\n"
        "open_catalog()\n"
    )
    run = command(folder, script, program=[sys.executable])
    assert list(folder.glob("ran_*")) == []
    assert (run.returncode, run.stderr) == (0, "")


def test_a_study_file_alone_cannot_choose_a_remote_scheduler(tmp_path):
    """Only the settings are read here. Nothing connects."""
    file, other = str(tmp_path / "study.yml"), "tcp://127.0.0.2:1"
    write_study(tmp_path, VALUES, compute={"dask": other})
    with pytest.raises(UserError, match=r"--set compute\.dask="):
        chosen_studies(file, {}, None, None)
    assert chosen_studies(file, {"compute.dask": other}, None, None)["trial"].compute.dask == other
    write_study(tmp_path, VALUES, compute={"dask": "tcp://127.0.0.1:1"})
    assert chosen_studies(file, {}, None, None)


def test_the_folders_own_overrides_still_count(folder, monkeypatch):
    (folder / "conf/local/study_mine.yml").write_text("trial: {horizon: 5}")
    monkeypatch.chdir(folder)
    assert chosen_studies("trial", {}, None, None)["trial"].horizon == 5

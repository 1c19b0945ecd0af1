import gc
import os
import shutil
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
# Many tests start the command, which would otherwise compile its source each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Tests run side by side, so each gets one core unless it asks for workers.
os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")

from support import MIRROR, ROOT

os.environ["KONJUNKTUR_DATA_MIRROR"] = str(MIRROR)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)


@pytest.fixture(scope="session", autouse=True)
def user_folders(tmp_path_factory):
    """No test touches the user's own cache, but for the pretrained models."""
    home = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
    os.environ.setdefault("HF_HOME", str(home / "huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("user_cache"))


@pytest.fixture
def serve():
    """Starts a handler on the loopback address, and gives its server."""
    started = []

    def start(handler):
        handler.log_message = lambda *arguments: None
        started.append(served := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        served.requests, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.02], daemon=True).start()
        return served

    yield start
    for served in started:
        served.shutdown()
        served.server_close()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the project, without any results."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("src", "conf/base", "conf/live", "data/01_raw/shipped", "notebooks"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".telemetry", "conf/logging.yml"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "conf/local").mkdir()
    (folder / "conf/local/.gitkeep").touch()
    return folder

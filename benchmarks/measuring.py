"""Run commands, and measure their wall time and the peak memory of all their processes."""

import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

import psutil

HERE = Path(__file__).absolute().parent
ROOT = HERE.parent
# Outside the checkout, in which a command would find the project and its cache.
WORK = Path(gettempdir(), "konjunktur-benchmarks")
KONJUNKTUR = [sys.executable, "-m", "konjunktur"]
KEDRO = [sys.executable, "-m", "kedro"]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def resident_bytes(process: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total


def measure(folder: Path, *command: object, succeeds: bool = True, **environment: str) -> Cost:
    """The command's output goes to `log.txt` in its folder."""
    with (folder / "log.txt").open("a") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | environment,
            stdout=log,
            stderr=log,
        )
        while process.poll() is None:
            peak = max(peak, resident_bytes(process))
            time.sleep(min(0.2, 0.005 + (time.perf_counter() - start) / 100))
    if (process.returncode == 0) != succeeds:
        raise SystemExit(f"{command} ended with {process.returncode}. See {folder / 'log.txt'}.")
    return Cost(time.perf_counter() - start, peak / 1e9)


def empty_folder(name: str) -> Path:
    shutil.rmtree(WORK / name, ignore_errors=True)
    (WORK / name).mkdir(parents=True)
    return WORK / name


def fresh_project(name: str) -> Path:
    """A copy of the project with nothing cached but compiled code."""
    folder = empty_folder(name)
    for part in ("src", "conf/base", "conf/live", "data/01_raw/shipped"):
        shutil.copytree(ROOT / part, folder / part)
    for part in ("pyproject.toml", ".telemetry", "conf/logging.yml"):
        shutil.copy(ROOT / part, folder / part)
    (folder / "conf/local").mkdir()
    return folder

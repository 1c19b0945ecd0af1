"""`python -m` in a new process that has the large libraries imported already, which is half of a
small run's time. Kedro and Konjunktur are not among them: they read the folder as they load."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()
LIBRARIES = [
    "pandas",
    "pyarrow.dataset",
    "pyarrow.parquet",
    "scipy.ndimage",
    "scipy.optimize",
    "scipy.signal",
    "scipy.stats",
    "numba",
    "bs4",
    "pydantic",
    "joblib",
    "fsspec",
    "jinja2",
    "xlsxwriter",
    "filelock",
    "dynaconf",
    "omegaconf",
]


def as_main(folder, line, environment, streams):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    multiprocessing.set_start_method(None, force=True)
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = line
    runpy.run_module(line[0], run_name="__main__", alter_sys=True)


def run_module(folder, *line):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    with TemporaryDirectory() as kept:
        streams = [Path(kept, name) for name in ("out", "err")]
        process = context.Process(target=as_main, args=(folder, [*line], dict(os.environ), streams))
        process.start()
        process.join()
        return subprocess.CompletedProcess(line, process.exitcode, *map(Path.read_text, streams))

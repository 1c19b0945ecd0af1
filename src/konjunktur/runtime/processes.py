"""How a run's processes start and stop."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import psutil

SAFE_PATH = "PYTHONSAFEPATH"
WATCH_SECONDS = 0.5


@contextmanager
def safe_import_path() -> Iterator[None]:
    """Workers start as `python -m`, which would import a joblib.py from the working folder."""
    if os.environ.get(SAFE_PATH):
        yield
        return
    os.environ[SAFE_PATH] = "1"
    try:
        yield
    finally:
        os.environ.pop(SAFE_PATH, None)


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """Stop as on Ctrl-C, unless the program has a handler of its own."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def start_worker(parent: int) -> None:
    # On Ctrl-C the main process stops the workers, which would otherwise each print a trace.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(parent)


@cache
def end_with(parent: int) -> None:
    """A killed process cannot stop its workers, so each watches for that itself."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

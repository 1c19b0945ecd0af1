"""How a run's processes start and stop."""

import atexit
import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import psutil

WATCH_SECONDS = 0.5
WORKERS_VARIABLES = {
    # Workers start as `python -m`, which would import a joblib.py from the working folder.
    "PYTHONSAFEPATH": "1",
    # Or glibc hands each large array back to the system, which clears it for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


@contextmanager
def workers_environment() -> Iterator[None]:
    """What the processes inherit that start meanwhile."""
    added = {name: value for name, value in WORKERS_VARIABLES.items() if not os.environ.get(name)}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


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


def collect_seldom() -> None:
    """Or the collector would keep rescanning the libraries, as they are imported and at the end."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def start_worker(parent: int) -> None:
    from joblib.externals.loky import process_executor

    # It would take importing torch for a leak, and start the worker anew. There is no public way.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2**31
    # On Ctrl-C the main process stops the workers, which would otherwise each print a trace.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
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

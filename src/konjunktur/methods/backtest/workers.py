"""Run units of work here, on local cores or on a Dask cluster."""

import os
import time
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing import parent_process

from joblib import Parallel, delayed, parallel_config

from konjunktur.errors import UserError
from konjunktur.methods.backtest.fitting import Outcome
from konjunktur.methods.backtest.units import StoredFit, Unit, work
from konjunktur.models import is_outside
from konjunktur.models.baselines import Naive
from konjunktur.runtime.processes import start_worker, workers_environment
from konjunktur.study.running import Compute

# joblib's remarks on a worker that ends for being idle just as work comes, and on Ctrl-C.
for message in (
    r"A worker stopped while some jobs were given",
    r".*tasks which were still being processed by the workers have been cancelled",
):
    warnings.filterwarnings("ignore", message)

Result = tuple[int, tuple[StoredFit | None, list[Outcome]]]


# A run works alone for as long as starting workers would take, so that a small one ends sooner.
PATIENCE_SECONDS = 2.0
# In values, over all origins. Such a job plainly needs the workers.
LARGE_JOB = 1_000_000
# A worker that waits this long ends, and leaves its memory to the later stages.
IDLE_SECONDS = 5

seconds_alone = ContextVar("seconds_alone", default=0.0)


def numbered(number: int, unit: Unit) -> Result:
    return number, work(unit)


def run_units(units: list[Unit], compute: Compute) -> Iterator[Result]:
    """Each unit's position and result, as they finish."""
    # Starting workers costs more than a baseline, or a forecast from a stored fit.
    slow = sum(not (unit.fit or isinstance(unit.model, Naive)) for unit in units)
    # A process of a pool, such as ParallelRunner's, would wait minutes for idle workers to end.
    nested = parent_process() is not None and not compute.dask
    # A worker could lack an outside model's code, or hold it as it was before an edit.
    if slow <= (0 if compute.dask else 1) or nested or is_outside(units[0].model):
        yield from map(numbered, range(len(units)), units)
        return
    waiting = deque(enumerate(units))
    if sum(unit.history.values.size * len(unit.origins) for unit in units) > LARGE_JOB:
        seconds_alone.set(PATIENCE_SECONDS)
    while (
        waiting and not (compute.workers or compute.dask) and seconds_alone.get() < PATIENCE_SECONDS
    ):
        start, result = time.perf_counter(), numbered(*waiting.popleft())
        seconds_alone.set(seconds_alone.get() + time.perf_counter() - start)
        yield result
    if waiting:
        with workers_environment(), backend(compute):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
            yield from parallel(delayed(numbered)(*item) for item in waiting)


@contextmanager
def backend(compute: Compute) -> Iterator[None]:
    workers = compute.workers or -1
    if not compute.dask:
        start = {
            "initializer": start_worker,
            "initargs": (os.getpid(),),
            "idle_worker_timeout": IDLE_SECONDS,
        }
        with parallel_config(
            "loky", n_jobs=workers, max_nbytes=None, inner_max_num_threads=1, **start
        ):
            yield
        return
    try:
        from distributed import Client

        client = Client(compute.dask, timeout=10)
    except ImportError:
        raise UserError(
            'A Dask cluster needs an extra. In the project\'s folder, run: pip install ".[dask]"'
        ) from None
    except (OSError, ValueError):
        raise UserError(f"No Dask scheduler answers at {compute.dask}.") from None
    with client, parallel_config("dask", n_jobs=workers):
        yield

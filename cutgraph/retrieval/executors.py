"""Where analysis runs: on this machine's cores, or on the workers of a Dask scheduler."""

import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from cutgraph import stop
from cutgraph.errors import CutgraphError, InputError
from cutgraph.settings import Settings

CONNECT_TIMEOUT_S = 2
FIRST_WORKER_TIMEOUT_S = 60


@contextmanager
def analysis_executor(settings: Settings) -> Iterator[Executor]:
    with _cluster(settings.scheduler) if settings.scheduler else stop.WorkerPool(settings.concurrency) as executor:
        yield executor


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise CutgraphError('A scheduler needs Dask: pip install "cutgraph[cluster]".') from error
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{address}: no Dask scheduler answers at this address.") from error
    with client:
        deadline = time.monotonic() + FIRST_WORKER_TIMEOUT_S
        while not client.nthreads():
            if time.monotonic() > deadline:
                raise InputError(f"{address}: the scheduler has no workers; start one with `dask worker {address}`.")
            stop.pause(0.2)
        yield client.get_executor(pure=False)

"""Stopping work that is under way. Cancelling LangGraph leaves a running node alone, so long loops check a token."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import Any, TypeVar

from cutgraph.errors import StoppedError

LOCK_POLL_S = 0.1

Result = TypeVar("Result")


class StopToken(threading.Event):
    """Call `set()` from any thread to stop the run that watches this token."""


_watched: ContextVar[StopToken | None] = ContextVar("stop_token", default=None)


@contextmanager
def watching(token: StopToken) -> Iterator[None]:
    """Make `raise_if_stopped` and `pause` obey this token, in graph nodes and `WorkerPool` threads too."""
    previous = _watched.set(token)
    try:
        yield
    finally:
        _watched.reset(previous)


def raise_if_stopped() -> None:
    token = _watched.get()
    if token and token.is_set():
        raise StoppedError("Stopped.")


def pause(seconds: float) -> None:
    """Sleep, but wake and raise as soon as the run is stopped."""
    (_watched.get() or StopToken()).wait(seconds)
    raise_if_stopped()


@contextmanager
def holding(lock_file: Path) -> Iterator[None]:
    """Take turns with other threads and processes. The system frees the lock of one that is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    while not lock.is_locked:
        raise_if_stopped()
        with suppress(Timeout):
            lock.acquire(timeout=LOCK_POLL_S)
    try:
        yield
    finally:
        lock.release()


class WorkerPool(ThreadPoolExecutor):
    """A thread pool whose tasks see the caller's stop token and event sink."""

    def submit(self, task: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return super().submit(copy_context().run, lambda: task(*args, **kwargs))

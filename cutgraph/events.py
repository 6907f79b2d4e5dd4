"""The events that a run reports, as JSON-plain dicts, and the sink that receives them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

Phase = Literal["deconstruct", "plan", "assemble", "review", "render"]
EventType = Literal[
    "phase.start", "phase.progress", "phase.end", "agent.thought", "agent.tool_call", "review.fail", "error"
]
Event = dict[str, Any]
EventSink = Callable[[Event], None]
OnProgress = Callable[[float], None]
"""Told the share of a job that is done, from 0 to 1."""

_listener: ContextVar[tuple[Phase, EventSink] | None] = ContextVar("event_listener", default=None)


def ignore_progress(share_done: float) -> None:
    """The default for callers that show no progress."""


def new_event(kind: EventType, phase: Phase, **fields: Any) -> Event:
    """`ts` is Unix time in milliseconds."""
    return {"type": kind, "phase": phase, "ts": round(time.time() * 1000), **fields}


@contextmanager
def reporting(phase: Phase, sink: EventSink) -> Iterator[None]:
    """Send everything emitted inside the block to `sink`, as part of `phase`."""
    previous = _listener.set((phase, sink))
    try:
        yield
    finally:
        _listener.reset(previous)


def emit(kind: EventType, **fields: Any) -> None:
    if listener := _listener.get():
        phase, sink = listener
        sink(new_event(kind, phase, **fields))


def progress_between(first_pct: float, last_pct: float, message: str) -> OnProgress:
    """Report one job's progress as the stretch of its phase from `first_pct` to `last_pct`."""

    def report(share_done: float) -> None:
        emit("phase.progress", pct=round(first_pct + (last_pct - first_pct) * share_done, 3), message=message)

    return report

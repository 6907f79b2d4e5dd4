"""Doing long work from inside another graph's node or tool: out of its streams, and stopped when it is cancelled."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, copy_context
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig

from cutgraph.events import EventSink, Phase, new_event, reporting
from cutgraph.graph.runner import run
from cutgraph.request import EditRequest
from cutgraph.settings import Settings
from cutgraph.stop import StopToken

Result = TypeVar("Result")


def run_apart(
    request: EditRequest | dict[str, Any], settings: Settings, on_event: EventSink, stop: StopToken
) -> dict[str, Any]:
    """In the caller's context, the Editor's private messages would show up in the caller's chat."""
    callers = copy_context()
    return Context().run(run, request, settings, on_event=lambda event: callers.run(on_event, event), stop=stop)


def stop_token_of(config: RunnableConfig) -> StopToken:
    """A host may pass its own as `configurable["stop"]`."""
    given = config.get("configurable", {}).get("stop")
    return given if isinstance(given, StopToken) else StopToken()


async def until_cancelled(work: Callable[[], Result], stop: StopToken) -> Result:
    """Cancelling a task leaves its thread running, so the work is told."""
    try:
        return await asyncio.to_thread(work)
    except asyncio.CancelledError:
        stop.set()
        raise


@contextmanager
def as_phase(phase: Phase, on_event: EventSink) -> Iterator[None]:
    """Report work that is done outside the montage graph as one of its phases."""
    start = new_event("phase.start", phase)
    on_event(start)
    with reporting(phase, on_event):
        yield
    end = new_event("phase.end", phase, output=None)
    on_event(end | {"durationMs": end["ts"] - start["ts"]})

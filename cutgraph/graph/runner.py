"""The one way that interfaces run the graph: from any phase, with events, a stop token, questions and resuming."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, cast

import xxhash
from filelock import FileLock, Timeout
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from cutgraph.errors import CutgraphError, InputError, ReviewError
from cutgraph.events import Event, EventSink, Phase, new_event
from cutgraph.graph.montage import MontageGraph, graph
from cutgraph.graph.state import Result
from cutgraph.media.discover import find_footage
from cutgraph.paths import local_path
from cutgraph.request import Ban, EditRequest, Pin, Replace
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings
from cutgraph.stop import StopToken, watching

AskUser = Callable[[dict[str, Any]], Any]
"""Given an interrupt's question, blocks until it has the person's answer."""


def run(
    request: EditRequest | dict[str, Any],
    settings: Settings | None = None,
    *,
    on_event: EventSink = lambda event: None,
    stop: StopToken | None = None,
    ask_user: AskUser | None = None,
    parallel: bool = True,
) -> dict[str, Any]:
    """Run a request and give the graph's result. The same request picks up where a killed or stopped run left off."""
    relay = _Relay(on_event)
    try:
        request = request if isinstance(request, EditRequest) else EditRequest.checked(request)
        settings = settings or Settings()
        if ask_user is None and (request.approve_plan or request.on_fail == "ask-user"):
            raise InputError("Plan approval and ask-user reviews need someone to ask.")
        with watching(stop or StopToken()), _checkpoints(request, settings) as saver:
            config: RunnableConfig = {
                "configurable": {"thread_id": "run"},
                "max_concurrency": settings.concurrency if parallel else 1,
            }
            return _drive(graph.copy({"checkpointer": saver}), request, settings, config, relay, ask_user)
    except CutgraphError as error:
        relay(new_event("error", relay.phase, error=str(error)))
        raise


def revise(
    edit: str | Path,
    *,
    replace: Sequence[Replace | dict[str, Any]] = (),
    pin: Sequence[Pin | dict[str, Any]] = (),
    ban: Sequence[Ban | dict[str, Any]] = (),
    settings: Settings | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Save and render a new revision of an edit. `options` are more fields of the request, such as `output`."""
    return run({"from_edit": edit, "replace": replace, "pin": pin, "ban": ban, **options}, settings)


def _drive(
    saved: MontageGraph,
    request: EditRequest,
    settings: Settings,
    config: RunnableConfig,
    relay: "_Relay",
    ask_user: AskUser | None,
) -> dict[str, Any]:
    state = saved.get_state(config)
    # Not `state.next`, which is empty when the kill came between a step's last task and its checkpoint.
    is_resumable = (
        state.tasks and "job" in state.values and (Store(settings.home).runs_dir / state.values["job"]["id"]).exists()
    )
    step: Any = None if is_resumable else request.model_dump(mode="json")
    if is_resumable and state.values.get("phase"):
        relay(new_event("phase.start", state.values["phase"]["name"], resumed=True))
    while True:
        for _, event in saved.stream(step, config, context=settings, stream_mode="custom", subgraphs=True):
            relay(cast(Event, event))
        state = saved.get_state(config)
        if not state.interrupts:
            return {key: state.values.get(key) for key in Result.__annotations__}
        assert ask_user is not None
        step = Command(resume={question.id: ask_user(question.value) for question in state.interrupts})


@contextmanager
def _checkpoints(request: EditRequest, settings: Settings) -> Iterator[SqliteSaver]:
    """A database for this very request, kept only if the run was cut short by something that may pass."""
    path = Store(settings.home).runs_dir / f"{_fingerprint(request, settings)}.sqlite"
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(path.with_suffix(".lock"), timeout=0))
        except Timeout:  # Another process is on the same request and owns the file.
            yield SqliteSaver(held.enter_context(closing(sqlite3.connect(":memory:", check_same_thread=False))))
            return
        is_worth_resuming = False
        try:
            with closing(sqlite3.connect(path, check_same_thread=False)) as connection:
                yield SqliteSaver(connection)
        except sqlite3.Error as error:
            raise CutgraphError(f"{path}: {error}.") from error
        except BaseException as error:
            is_worth_resuming = not isinstance(error, InputError | ReviewError)
            raise
        finally:
            for file in [] if is_worth_resuming else path.parent.glob(f"{path.name}*"):
                file.unlink()


def _fingerprint(request: EditRequest, settings: Settings) -> str:
    """Changes with the request, the models, and the state of any file that the request names."""
    named = [request.audio, request.beats, request.subtitles, request.ending, request.from_plan, request.from_edit]
    footage = find_footage([Path(video) for video in request.videos]).files if request.videos else []
    files = [*(path for path, _ in footage), *(local_path(name) for name in filter(None, named))]
    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if os.access(file, os.R_OK)]
    models = settings.model_dump(
        mode="json", include={"model", "base_url", "text_only", "reasoning", "vision", "video_vlm"}
    )
    described = json.dumps([request.model_dump(mode="json"), str(Path.cwd()), states, models])
    return xxhash.xxh3_64_hexdigest(described.encode())


class _Relay:
    """Passes events on, remembering the phase, and never lets a bar run backwards when parallel nodes share it."""

    def __init__(self, sink: EventSink) -> None:
        self.sink = sink
        self.phase: Phase = "deconstruct"
        self.pct = 0.0

    def __call__(self, event: Event) -> None:
        self.phase = event["phase"]
        self.pct = 0.0 if event["type"] == "phase.start" else max(self.pct, event.get("pct", 0))
        self.sink(event | {"pct": self.pct} if "pct" in event else event)

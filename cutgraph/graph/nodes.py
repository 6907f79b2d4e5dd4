"""What every node has in common: its job, its place in a phase, and a stop check."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from langgraph.config import get_stream_writer
from langgraph.runtime import Runtime

from cutgraph.agents.job import ChatModels, Job
from cutgraph.errors import CutgraphError
from cutgraph.events import Phase, new_event, reporting
from cutgraph.graph.state import State
from cutgraph.request import EditRequest
from cutgraph.settings import Settings, settings_from
from cutgraph.stop import raise_if_stopped
from cutgraph.tools.desk import Json

Step = Callable[[Job, Any], Any]
"""A node's own work: from the job and the state to an update or a Command."""

RESULT_OF_PHASE: dict[Phase, str] = {
    "deconstruct": "asset_hash",
    "plan": "shot_plan",
    "assemble": "shot_point",
    "review": "shot_point",
    "render": "output",
}


def as_node(step: Step, models: ChatModels) -> Callable[..., Any]:
    def node(state: Any, runtime: Runtime[Settings]) -> Any:
        raise_if_stopped()
        ticket = state["job"]
        job = Job(
            ticket["id"], EditRequest(**ticket["request"]), settings_from(runtime.context), ticket["asset_hash"], models
        )
        # An editor's state has no phase of its own.
        with reporting((state.get("phase") or {"name": "assemble"})["name"], runtime.stream_writer):
            try:
                job.folder.mkdir(parents=True, exist_ok=True)  # While it exists, the run can be resumed.
                return step(job, state)
            except OSError as error:
                raise CutgraphError(f"{error.filename or job.settings.home}: {error.strerror or error}.") from error

    node.__doc__ = step.__doc__
    return node


def ticket_of(job: Job) -> Json:
    """The part of a job that lives in the state. The settings, which hold keys, stay out."""
    request = job.request.model_dump(mode="json", exclude_defaults=True)
    return {"id": job.id, "asset_hash": job.asset_hash, "request": request}


def enter(phase: Phase | None, state: Mapping[str, Any]) -> State:
    """End the phase under way and start another, or none. Gives the state's update."""
    current, write, now_ms = state.get("phase"), get_stream_writer(), round(time.time() * 1000)
    if current and current["name"] == phase:
        return {}
    if current:
        output = state.get(RESULT_OF_PHASE[current["name"]])
        write(new_event("phase.end", current["name"], durationMs=now_ms - current["started_ms"], output=output))
    if phase:
        write(new_event("phase.start", phase))
    return {"phase": {"name": phase, "started_ms": now_ms} if phase else None}

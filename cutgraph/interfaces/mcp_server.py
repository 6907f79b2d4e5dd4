"""The MCP server. Long work starts a job and returns at once; `status` waits on it and reports progress."""

import functools
import inspect
import json
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib.metadata import version
from typing import Annotated, Any, get_args

from anyio import to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from cutgraph.errors import CutgraphError
from cutgraph.events import Phase
from cutgraph.graph.conversation.actions import Actions, Work
from cutgraph.interfaces.jobs import BackgroundJob, Jobs
from cutgraph.settings import Settings

MAX_WAIT_S = 50  # Many clients give up on a call after a minute.
WAKE_S = 0.5
PHASES = get_args(Phase)
INSTRUCTIONS = (
    "Cuts footage to a song's beat, on this machine. search, start_edit, revise and generate each return a job_id at "
    "once. Call status with wait_s until the job has ended, then result. Look at the storyboard before you revise. "
    "Paths must lie inside: {folders}."
)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(destructive_hint=False, open_world_hint=False)
SPENDS = ToolAnnotations(destructive_hint=False, open_world_hint=True)


def build_server(settings: Settings) -> MCPServer:
    jobs, actions = Jobs(settings), Actions(settings)

    @asynccontextmanager
    async def lifespan(server: MCPServer) -> AsyncIterator[None]:
        try:
            yield
        finally:
            jobs.close()

    server = MCPServer(
        "cutgraph",
        version=version("cutgraph"),
        instructions=INSTRUCTIONS.format(folders=", ".join(map(str, settings.allowed_folders))),
        lifespan=lifespan,
        log_level="WARNING",
    )
    server.tool("search", annotations=READS)(_as_job(jobs, actions.search))
    server.tool("start_edit", annotations=ADDS)(_as_job(jobs, actions.edit))
    server.tool("revise", annotations=ADDS)(_as_job(jobs, actions.revise))
    server.tool("generate", annotations=SPENDS)(_as_job(jobs, actions.generate, is_light=True))

    @server.tool(annotations=READS)
    async def status(
        job_id: str,
        context: Context,
        wait_s: Annotated[float, Field(ge=0, description=f"Wait up to this long, {MAX_WAIT_S} at most.")] = 0,
    ) -> dict[str, Any]:
        """How far a job is: queued, running, done, failed or cancelled. Returns early when the job ends."""
        with _mistakes_for_the_model():
            job = jobs.get(job_id)
        deadline_s, reported = time.monotonic() + min(wait_s, MAX_WAIT_S), -1.0
        while True:
            seen_events, summary = len(job.events), _summary(job)
            if summary["progress"] > reported:
                reported = summary["progress"]
                await context.report_progress(reported, 1, summary["message"])
            left_s = deadline_s - time.monotonic()
            if summary["status"] not in ("queued", "running") or left_s <= 0:
                return summary
            await to_thread.run_sync(job.wait, seen_events, min(left_s, WAKE_S))

    @server.tool(annotations=READS)
    def result(job_id: str) -> CallToolResult:
        """What a finished job made. A montage comes with its storyboard, whose numbers are the shots to revise."""
        with _mistakes_for_the_model():
            job = jobs.get(job_id)
            if job.result is None:
                raise ToolError(job.error or f"Job {job.id} is {job.status}, so it has no result.")
            storyboard = job.result.get("storyboard")
            pictures = [Image(storyboard).to_image_content()] if storyboard else []
        text = TextContent(type="text", text=json.dumps(job.result, ensure_ascii=False))
        return CallToolResult(content=[text, *pictures], structured_content=job.result)

    @server.tool(annotations=ADDS)
    def cancel(job_id: str) -> dict[str, Any]:
        """Stop a job. Analysis done so far is kept. A clip that the video service has started is still billed."""
        with _mistakes_for_the_model():
            job = jobs.get(job_id)
        job.cancel()
        job.wait_until_finished(timeout_s=2)
        return _summary(job)

    return server


def _as_job(jobs: Jobs, action: Callable[..., Work], *, is_light: bool = False) -> Callable[..., dict[str, Any]]:
    """A tool with the action's arguments, which starts its work in the background."""

    @functools.wraps(action)
    def start(**arguments: Any) -> dict[str, Any]:
        with _mistakes_for_the_model():
            work = action(**arguments)
            job = jobs.start(lambda on_event, stop, _: work(on_event, stop), label=action.__name__, is_light=is_light)
        return _summary(job)

    start.__doc__ = f"{inspect.getdoc(action)}\n\nReturns a job_id at once: call status, then result."
    start.__signature__ = inspect.signature(action).replace(return_annotation=dict[str, Any])  # type: ignore[attr-defined]
    start.__annotations__ = action.__annotations__ | {"return": dict[str, Any]}
    return start


def _summary(job: BackgroundJob) -> dict[str, Any]:
    """A montage's progress gives each phase an equal share. Other jobs have one phase."""
    status, steps = job.status, [event for event in job.events if event["type"].startswith("phase.")]
    is_montage = job.label in ("edit", "revise")
    shares = [
        (PHASES.index(step["phase"]) + step.get("pct", 0)) / len(PHASES) if is_montage else step.get("pct", 0)
        for step in steps
    ]
    return {
        "job_id": job.id,
        "status": status,
        "progress": 1.0 if status == "done" else round(min(0.99, max(shares, default=0.0)), 3),
        "message": steps[-1].get("message", steps[-1]["phase"]) if steps and status == "running" else status,
        "error": job.error,
    }


@contextmanager
def _mistakes_for_the_model() -> Iterator[None]:
    """The SDK hides the text of any other exception."""
    try:
        yield
    except (CutgraphError, OSError) as error:
        raise ToolError(str(error)) from error

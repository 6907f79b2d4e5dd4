"""The WebSocket protocol of docs/web.md. Jobs belong to the server, and a connection only follows them."""

import asyncio
import json
import logging
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from fastapi import WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool

from cutgraph.errors import CutgraphError, InputError
from cutgraph.interfaces.jobs import BackgroundJob, Jobs, Work
from cutgraph.interfaces.web import chat, files, library, payloads, pictures
from cutgraph.interfaces.web.access import Access
from cutgraph.interfaces.web.payloads import Envelope, Json, Wire
from cutgraph.interfaces.web.steps import graph_work

POLL_S = 0.05

SHORT: dict[str, tuple[type[Wire], Callable[[Access, Any], Json]]] = {
    "app.info": (Wire, library.app_info),
    "files.list": (payloads.Listing, files.list_folder),
    "files.describe": (payloads.Describe, files.describe_files),
    "video.assets.list": (Wire, library.assets),
    "video.assets.remove": (payloads.OfAsset, library.remove_asset),
    "video.search": (payloads.Search, library.search),
    "video.frames": (payloads.Frames, pictures.analysed_frames),
    "video.edits.list": (Wire, library.edits),
    "video.edits.get": (payloads.OfEdit, library.timeline),
    "video.export": (payloads.Export, library.export),
    "chat.history": (Wire, chat.history),
}
LONG: dict[str, tuple[type[Wire], Callable[[Access, Any], Work]]] = {
    "video.deconstruct": (payloads.Deconstruct, graph_work),
    "video.plan": (payloads.Plan, graph_work),
    "video.assemble": (payloads.Assemble, graph_work),
    "video.render": (payloads.Render, graph_work),
    "video.edit": (payloads.WholeEdit, graph_work),
    "video.revise": (payloads.Revise, graph_work),
    "chat.send": (payloads.Turn, chat.turn_work),
}
RETOLD = {"video_path", "asset_hash", "edit_id"}
"""What a front end that attaches late is told of the request."""

logger = logging.getLogger(__name__)
_requests: WeakKeyDictionary[BackgroundJob, Json] = WeakKeyDictionary()


class Connection:
    def __init__(self, socket: WebSocket, jobs: Jobs) -> None:
        self.socket, self.jobs = socket, jobs
        self._replies: set[asyncio.Task[None]] = set()

    async def serve(self) -> None:
        await self.socket.accept()
        try:
            while (received := await self.socket.receive())["type"] == "websocket.receive":
                reply = asyncio.create_task(self._reply(received.get("text") or received.get("bytes") or ""))
                self._replies.add(reply)
                reply.add_done_callback(self._replies.discard)
        finally:
            for reply in self._replies:
                reply.cancel()

    async def _reply(self, text: str | bytes) -> None:
        request_id = None
        try:
            message = _parsed(text)
            request_id = message.id = uuid.uuid4().hex if message.id is None else message.id
            await self._dispatch(message)
        except (CutgraphError, OSError) as error:
            await self._send("error", request_id, {"error": str(error), "cancelled": False})
        except Exception as error:
            logger.exception("A request failed.")
            problem = f"An unexpected {type(error).__name__}; the server's log has the details."
            await self._send("error", request_id, {"error": problem, "cancelled": False})

    async def _dispatch(self, message: Envelope) -> None:
        """A job is registered before the first `await`, so a cancel that comes right behind it finds it."""
        fields = {**(message.model_extra or {}), **message.payload}
        access = Access(self.jobs.settings, message.conversation)
        if message.type in LONG:
            return await self._follow(self._start(message, access, fields), message)
        if message.type == "video.attach":
            return await self._follow(self._job(message, payloads.OfJob.checked(fields)), message)
        if message.type in SHORT:
            shape, answer = SHORT[message.type]
            result = await run_in_threadpool(answer, access, shape.checked(fields))
        else:
            result = self._control(message, fields)
        return await self._send(f"{message.type}.end", message.id, result)

    def _start(self, message: Envelope, access: Access, fields: Json) -> BackgroundJob:
        shape, make_work = LONG[message.type]
        asked = shape.checked(fields)
        only_waits = isinstance(asked, payloads.Turn) and asked.specialist == "video"
        job = self.jobs.start(make_work(access, asked), label=message.type, job_id=str(message.id), is_light=only_waits)
        _requests[job] = asked.model_dump(include=RETOLD, by_alias=True)
        return job

    def _control(self, message: Envelope, fields: Json) -> Json:
        match message.type:
            case "video.jobs.list":
                return {"jobs": [{"id": job.id, "type": job.label, "status": job.status} for job in self.jobs.all()]}
            case "video.cancel":
                self._job(message, payloads.OfJob.checked(fields)).cancel()
            case "video.answer":
                asked = payloads.Answer.checked(fields)
                self._job(message, asked).answer(asked.answer)
            case unknown:
                raise InputError(f"There is no message type {unknown!r}.")
        return {}

    def _job(self, message: Envelope, asked: payloads.OfJob) -> BackgroundJob:
        return self.jobs.get(str(message.id if asked.id is None else asked.id))

    async def _follow(self, job: BackgroundJob, message: Envelope) -> None:
        """Tell the job's story from its beginning."""
        await self._send("stream.job", message.id, {"type": job.label, **_requests[job]})
        sent, told = 0, None
        while True:
            is_finished, standing = job.is_finished, {"status": job.status, "question": job.question}
            for event in job.events[sent:]:
                await self._send("stream.event", message.id, event)
                sent += 1
            if is_finished:
                break
            if standing != told:
                await self._send("stream.status", message.id, standing)
                told = standing
            await asyncio.sleep(POLL_S)
        if job.result is not None:
            await self._send(f"{job.label}.end", message.id, job.result)
        else:
            await self._send("error", message.id, {"error": job.error or "Cancelled.", "cancelled": not job.error})

    async def _send(self, kind: str, request_id: str | int | None, payload: Json) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `serve` is about to learn that the other end has gone.
            await self.socket.send_text(json.dumps({"type": kind, "id": request_id, "payload": payload}))


def _parsed(text: str | bytes) -> Envelope:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError("A message is one JSON object.") from error
    return Envelope.checked(fields)

"""The wire format of Seedance on Volcengine Ark."""

import re
from typing import Any
from urllib.parse import quote

from cutgraph.generation.families import ADAPTIVE
from cutgraph.generation.request import Order
from cutgraph.generation.service import CANCEL_TIMEOUT_S, GenerationError, Report, Service

TASKS_PATH = "/contents/generations/tasks"
ENDINGS = {"failed": "no reason was given", "cancelled": "it was cancelled", "expired": "it waited too long"}
# Ark reads "--dur 12" in a prompt as a parameter, which would get round the checks.
FLAG_DASHES = re.compile(r"-{2,}(?=[A-Za-z])")


class Seedance(Service):
    def create(self, order: Order) -> str:
        return self._text_at(self._call("POST", TASKS_PATH, json=_body(order)), "id")

    def poll(self, task_id: str) -> Report:
        reply = self._call("GET", _task_path(task_id))
        status = self._text_at(reply, "status")
        if status == "succeeded":
            url = self._text_at(reply, "content", "video_url")
            return Report("succeeded", url=url, finished_at_s=reply.get("updated_at"))
        if status in ENDINGS:
            return Report("failed", reason=self._explain(reply) or ENDINGS[status])
        return Report("queued" if status == "queued" else "running")

    def cancel(self, task_id: str) -> None:
        """Looks first, because the same DELETE erases a finished task, and with it a clip that is paid for."""
        if self._call("GET", _task_path(task_id), timeout=CANCEL_TIMEOUT_S).get("status") != "queued":
            raise GenerationError("The task is no longer waiting.")
        self._call("DELETE", _task_path(task_id), timeout=CANCEL_TIMEOUT_S)


def _task_path(task_id: str) -> str:
    return f"{TASKS_PATH}/{quote(task_id, safe='')}"


def _body(order: Order) -> dict[str, Any]:
    content: list[dict[str, Any]] = [{"type": "text", "text": FLAG_DASHES.sub("—", order.prompt)}]
    if order.frame_uri:
        content.append({"type": "image_url", "image_url": {"url": order.frame_uri}, "role": "first_frame"})
    return {
        "model": order.model,
        "content": content,
        "resolution": order.resolution,
        "ratio": order.ratio or ADAPTIVE,
        "duration": order.duration_s,
        **({} if order.seed is None else {"seed": order.seed}),
        **order.extra,
    }

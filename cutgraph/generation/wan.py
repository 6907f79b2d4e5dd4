"""The wire format of Wan on Alibaba DashScope."""

from typing import Any
from urllib.parse import quote

from cutgraph.generation.families import WAN_RATIOS
from cutgraph.generation.request import Order
from cutgraph.generation.service import CANCEL_TIMEOUT_S, Report, Service

CREATE_PATH = "/services/aigc/video-generation/video-synthesis"
INPUT_EXTRAS = ("audio_url", "template")
# In the order of WAN_RATIOS.
SIZES = {
    "480p": ("832*480", "480*832", "624*624"),
    "720p": ("1280*720", "720*1280", "960*960", "1088*832", "832*1088"),
    "1080p": ("1920*1080", "1080*1920", "1440*1440", "1632*1248", "1248*1632"),
}
ENDINGS = {"FAILED": "no reason was given", "CANCELED": "it was cancelled", "UNKNOWN": "the service has forgotten it"}


class Wan(Service):
    def create(self, order: Order) -> str:
        reply = self._call("POST", CREATE_PATH, json=_body(order), headers={"X-DashScope-Async": "enable"})
        return self._text_at(reply, "output", "task_id")

    def poll(self, task_id: str) -> Report:
        reply = self._call("GET", _task_path(task_id))
        status = self._text_at(reply, "output", "task_status")
        if status == "SUCCEEDED":
            place = ["video_url"] if reply["output"].get("video_url") else ["results", "video_url"]
            return Report("succeeded", url=self._text_at(reply, "output", *place))
        if status in ENDINGS:
            return Report("failed", reason=self._explain(reply["output"]) or ENDINGS[status])
        return Report("queued" if status == "PENDING" else "running")

    def cancel(self, task_id: str) -> None:
        self._call("POST", f"{_task_path(task_id)}/cancel", timeout=CANCEL_TIMEOUT_S)


def _task_path(task_id: str) -> str:
    return f"/tasks/{quote(task_id, safe='')}"


def _body(order: Order) -> dict[str, Any]:
    inputs: dict[str, Any] = {"prompt": order.prompt}
    parameters: dict[str, Any] = {"duration": order.duration_s}
    if order.frame_uri and order.frame_field == "img_url":
        inputs["img_url"] = order.frame_uri
    elif order.frame_uri:
        inputs["media"] = [{"type": "first_frame", "url": order.frame_uri}]

    if order.frame_field == "img_url" and not order.frame_uri:
        parameters["size"] = SIZES[order.resolution][WAN_RATIOS.index(order.ratio)]
    else:
        parameters["resolution"] = order.resolution.upper()
        if order.ratio:
            parameters["ratio"] = order.ratio

    if order.negative_prompt:
        inputs["negative_prompt"] = order.negative_prompt
    if order.seed is not None:
        parameters["seed"] = order.seed
    for name, value in order.extra.items():
        (inputs if name in INPUT_EXTRAS else parameters)[name] = value
    return {"model": order.model, "input": inputs, "parameters": parameters}

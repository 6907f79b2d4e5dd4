"""Loopback stand-ins for DashScope Wan and Ark Seedance, which refuse a wrong body as the references say they do.

    with WanServer() as wan:
        clip = generate_clip(ClipRequest("fog"), wan.endpoint("wan2.7-t2v"), folder, options=QUICK)

Their limits are written out here on their own, so that a slip in the client's tables shows.
"""

import base64
import io
import re
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache

import av
import numpy as np
from PIL import Image

from cutgraph.generation.options import GenerationOptions
from cutgraph.settings import Endpoint
from tests.loopback import Http, LoopbackServer

KEY = "sk-video-secret-0123"
QUICK = GenerationOptions(poll_interval_s=0.005)
CLIP_FPS = 12


@cache
def clip_bytes(number, seconds, aspect):
    """A small H.264 MP4 of a slow pan over a patchwork that is this task's own."""
    width, height = (2 * round(side / 2) for side in ((180 * aspect, 180) if aspect >= 1 else (180, 180 / aspect)))
    frames = seconds * CLIP_FPS
    random = np.random.default_rng(number)
    patches = random.integers(0, 130, (5 + number % 5, 12, 3)) + random.integers(20, 120, 3)
    scene = np.asarray(Image.fromarray(patches.astype(np.uint8)).resize((width + frames, height), Image.NEAREST))
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=CLIP_FPS, options={"preset": "ultrafast"})
        stream.width, stream.height = width, height
        for left in range(frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(scene[:, left : left + width].copy(), "rgb24")))
        container.mux(stream.encode())
    return file.getvalue()


class Refusal(Exception):
    def __init__(self, message, status=400, code="InvalidParameter"):
        self.status, self.code, self.message = status, code, message


def need(condition, message):
    if not condition:
        raise Refusal(message)


def read_picture(uri, sides, widest):
    header, _, payload = uri.partition(",")
    need(re.fullmatch(r"data:image/(jpeg|png|webp|bmp);base64", header), "bad image address")
    picture = Image.open(io.BytesIO(base64.b64decode(payload)))
    need(picture.mode == "RGB" and all(side in sides for side in picture.size), "bad image mode or size")
    need(max(picture.size) / min(picture.size) <= widest, "bad image shape")
    return picture


def aspect_of(text):
    width, height = re.split(r"[:*]", text)
    return int(width) / int(height)


@dataclass
class Job:
    body: dict
    seconds: int
    aspect: float
    picture: Image.Image | None
    polls: int = 0
    cancelled: bool = False


class Storage(LoopbackServer):
    """The download host. `faults` are given out first."""

    def __init__(self, jobs):
        super().__init__()
        self.jobs, self.faults = jobs, []

    def respond(self, received):
        assert "Authorization" not in received.headers and KEY not in str(received.headers) + received.path
        if self.faults:
            return self.faults.pop(0)
        number = int(re.match(r"/(\d+)\.mp4", received.path)[1])
        job = self.jobs[number]
        return Http(200, clip_bytes(number, job.seconds, job.aspect), {"Content-Type": "video/mp4"})


class VideoServer(LoopbackServer, ABC):
    """`jobs` are the tasks paid for. Each poll moves a job along `statuses`, to rest on the last.

    `create_faults` and `poll_faults` are given out before any true answer, and `lost_replies` after a create has been
    accepted. Each is an `Http`, or a function that returns one.
    """

    def __init__(self):
        super().__init__()
        self.jobs, self.create_faults, self.lost_replies, self.poll_faults = [], [], [], []
        self.statuses = [self.QUEUED, self.RUNNING, self.SUCCEEDED]
        self.storage = Storage(self.jobs)
        self.url = self.origin + self.API_PATH

    def __enter__(self):
        self.storage.__enter__()
        return super().__enter__()

    def __exit__(self, *details):
        self.storage.__exit__(*details)
        super().__exit__(*details)

    def endpoint(self, model=None):
        return Endpoint(model=model or self.MODEL, base_url=self.url, api_key=KEY)

    @property
    def environment(self):
        values = {"MODEL": self.MODEL, "BASE_URL": self.url, "API_KEY": KEY, "POLL_INTERVAL_S": "0.005"}
        return {f"CUTGRAPH_GENERATION_{name}": value for name, value in values.items()}

    @property
    def creates(self):
        return [request for request in self.requests if request.path == self.API_PATH + self.CREATE_PATH]

    def respond(self, received):
        try:
            if received.headers["Authorization"] != f"Bearer {KEY}":
                raise Refusal(f"bad key {received.headers['Authorization']}", 401, self.BAD_KEY)
            if (received.method, received.path) == ("POST", self.API_PATH + self.CREATE_PATH):
                return _next(self.create_faults) or self._create(received)
            found = re.fullmatch(rf"{self.API_PATH}{self.TASKS_PATH}/task-(\d+)(/cancel)?", received.path)
            if not found:
                raise Refusal("no such path", 404, "NotFound")
            number = int(found[1])
            job = self.jobs[number]
            status = self.CANCELLED if job.cancelled else self.statuses[min(job.polls, len(self.statuses) - 1)]
            if received.method == "GET":
                job.polls += 1
                return _next(self.poll_faults) or Http(200, self.report(number, status))
            assert (received.method, found[2]) == self.CANCEL
            return self.cancel(job, status)
        except Refusal as refusal:
            return self.error(refusal.status, refusal.code, refusal.message)

    def link(self, number):
        return f"{self.storage.origin}/{number}.mp4?Signature=abc"

    def _create(self, received):
        need(received.headers["Content-Type"] == "application/json", "not JSON")
        job = self.accept(received)
        self.jobs.append(job)
        number = next(index for index, each in enumerate(self.jobs) if each is job)
        return _next(self.lost_replies) or Http(200, self.created(f"task-{number}"))

    def cancel(self, job, status):
        if status != self.QUEUED:
            raise Refusal("the task has started", code="UnsupportedOperation")
        job.cancelled = True
        return Http(200, {})

    @abstractmethod
    def accept(self, received):
        """The `Job` for a create, or a `Refusal`."""


def _next(faults):
    fault = faults.pop(0) if faults else None
    return fault() if callable(fault) else fault


WAN_SIZES = {
    "480": "832*480 480*832 624*624",
    "720": "1280*720 720*1280 960*960 1088*832 832*1088",
    "1080": "1920*1080 1080*1920 1440*1440 1632*1248 1248*1632",
}
RATIOS = ["16:9", "9:16", "1:1", "4:3", "3:4"]
WAN_MODELS = {
    "wanx2.1-t2v-turbo": ("size", "480 720", [5]),
    "wanx2.1-t2v-plus": ("size", "720", [5]),
    "wan2.2-t2v-plus": ("size", "480 1080", [5]),
    "wan2.5-t2v-preview": ("size", "480 720 1080", [5, 10]),
    "wan2.6-t2v": ("size", "720 1080", range(2, 16)),
    "wan2.6-t2v-us": ("size", "720 1080", [5, 10]),
    "wanx2.1-i2v-turbo": ("img_url", "480 720", [3, 4, 5]),
    "wanx2.1-i2v-plus": ("img_url", "720", [5]),
    "wan2.2-i2v-flash": ("img_url", "480 720 1080", [5]),
    "wan2.2-i2v-plus": ("img_url", "480 1080", [5]),
    "wan2.5-i2v-preview": ("img_url", "480 720 1080", [5, 10]),
    "wan2.6-i2v": ("img_url", "720 1080", range(2, 16)),
    "wan2.6-i2v-flash": ("img_url", "720 1080", range(2, 16)),
    "wan2.6-i2v-us": ("img_url", "720 1080", [5, 10, 15]),
    "wan2.7-t2v": ("ratio", "720 1080", range(2, 16)),
    "wan2.7-t2v-2026-04-25": ("ratio", "720 1080", range(2, 16)),
    "wan2.7-i2v": ("media", "720 1080", range(2, 16)),
    "wan2.7-i2v-2026-04-25": ("media", "720 1080", range(2, 16)),
    "wan3.0-video": ("both", "480 720 1080", [-1, *range(2, 31)]),
    "wan3.0-video-prime": ("both", "480 720 1080", [-1, *range(2, 31)]),
}
# For each form: the input that it needs, and the other inputs and the parameters that it allows.
WAN_FORMS = {
    "size": ("prompt", "negative_prompt audio_url", "size shot_type"),
    "img_url": ("img_url", "negative_prompt audio_url template", "resolution shot_type audio"),
    "ratio": ("prompt", "negative_prompt audio_url", "resolution ratio"),
    "media": ("media", "negative_prompt", "resolution"),
    "both": ("prompt", "media", "resolution ratio audio"),
}


class WanServer(VideoServer):
    MODEL, BAD_KEY, CANCEL = "wan2.7-t2v", "InvalidApiKey", ("POST", "/cancel")
    API_PATH, CREATE_PATH, TASKS_PATH = "/api/v1", "/services/aigc/video-generation/video-synthesis", "/tasks"
    QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED = "PENDING", "RUNNING", "SUCCEEDED", "FAILED", "CANCELED"

    def error(self, status, code, message="no"):
        return Http(status, {"request_id": "r", "code": code, "message": message})

    def created(self, task_id):
        return {"request_id": "r", "output": {"task_id": task_id, "task_status": self.QUEUED}}

    def report(self, number, status):
        details = {
            self.SUCCEEDED: {"video_url": self.link(number)},
            self.FAILED: {"code": "DataInspectionFailed", "message": f"moderated, for {KEY}"},
        }
        return {"output": {"task_id": f"task-{number}", "task_status": status, **details.get(status, {})}}

    def accept(self, received):
        if received.headers["X-DashScope-Async"] != "enable":
            raise Refusal("synchronous calls are not supported", 403, "AccessDenied")
        body = received.body
        need(set(body) <= {"model", "input", "parameters"}, "unknown field")
        if body["model"] not in WAN_MODELS:
            raise Refusal("no such model", 404, "ModelNotFound")
        form, tiers, durations = WAN_MODELS[body["model"]]
        needed, other_inputs, allowed = WAN_FORMS[form]
        inputs, parameters = body["input"], body.get("parameters", {})
        need(inputs.get(needed) and set(inputs) <= {"prompt", needed, *other_inputs.split()}, "bad input")
        need(set(parameters) <= {"duration", "seed", "watermark", "prompt_extend", *allowed.split()}, "bad parameter")
        seconds = parameters.get("duration", 5)
        need(type(seconds) is int and seconds in durations, "bad duration")
        legal = {
            "size": [size for tier in tiers.split() for size in WAN_SIZES[tier].split()],
            "resolution": [f"{tier}P" for tier in tiers.split()],
            "ratio": RATIOS,
            "seed": range(2**31),
        }
        for name, values in legal.items():
            need(name not in parameters or parameters[name] in values, f"bad {name}")
        media = inputs.get("media", [])
        need([item["type"] for item in media] in ([], ["first_frame"]), "bad media")
        uri = media[0]["url"] if media else inputs.get("img_url")
        picture = read_picture(uri, range(240, 8001), 8) if uri else None
        shape = f"{picture.width}:{picture.height}" if picture else "16:9"
        aspect = aspect_of(parameters.get("size") or parameters.get("ratio") or shape)
        return Job(body, 5 if seconds == -1 else seconds, aspect, picture)


SEEDANCE_MODELS = {
    "doubao-seedance-2-5-260628": ("480p 720p 1080p", [-1, *range(4, 31)], "generate_audio priority draft"),
    "doubao-seedance-2-0-260128": ("480p 720p 1080p 4k", [-1, *range(4, 16)], "generate_audio priority"),
    "doubao-seedance-2-0-fast-260128": ("480p 720p", [-1, *range(4, 16)], "generate_audio priority"),
    "doubao-seedance-2-0-mini-260615": ("480p 720p", [-1, *range(4, 16)], "generate_audio priority"),
    "doubao-seedance-1-0-pro-250528": ("480p 720p 1080p", range(2, 13), "seed camera_fixed frames service_tier"),
    "doubao-seedance-1-0-pro-fast-251015": ("480p 720p 1080p", range(2, 13), "seed camera_fixed frames service_tier"),
}


class SeedanceServer(VideoServer):
    MODEL, BAD_KEY, CANCEL = "doubao-seedance-2-0-260128", "AuthenticationError", ("DELETE", None)
    API_PATH, CREATE_PATH, TASKS_PATH = "/api/v3", "/contents/generations/tasks", "/contents/generations/tasks"
    QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED = "queued", "running", "succeeded", "failed", "cancelled"

    def error(self, status, code, message="no"):
        return Http(status, {"error": {"code": code, "message": message, "param": "", "type": "Error"}})

    def created(self, task_id):
        return {"id": task_id}

    def report(self, number, status):
        details = {
            self.SUCCEEDED: {"content": {"video_url": self.link(number)}, "error": None},
            self.FAILED: {"error": {"code": "OutputVideoSensitiveContentDetected", "message": f"moderated, for {KEY}"}},
        }
        return {"id": f"task-{number}", "status": status, "updated_at": int(time.time()), **details.get(status, {})}

    def cancel(self, job, status):
        assert status in (self.QUEUED, self.RUNNING), "DELETE erased a finished task"
        return super().cancel(job, status)

    def accept(self, received):
        body = received.body
        if body["model"] not in SEEDANCE_MODELS:
            raise Refusal("no such model", 404, "InvalidEndpointOrModel.NotFound")
        resolutions, durations, allowed = SEEDANCE_MODELS[body["model"]]
        common = {"model", "content", "resolution", "ratio", "duration", "watermark", "return_last_frame"}
        need(set(body) <= {*common, *allowed.split()}, "unknown field")
        text, *frames = body["content"]
        need(text["type"] == "text" and not re.search(r"--(rs|rt|dur|seed|cf|wm)\b", text["text"]), "bad text")
        need([(item["type"], item["role"]) for item in frames] in ([], [("image_url", "first_frame")]), "bad content")
        picture = read_picture(frames[0]["image_url"]["url"], range(300, 6001), 2.5) if frames else None
        seconds, ratio = body["duration"], body["ratio"]
        need(type(seconds) is int and seconds in durations, "bad duration")
        need(body["resolution"] in resolutions.split(), "bad resolution")
        need(ratio in [*RATIOS, "21:9", "adaptive"], "bad ratio")
        need(not ("2-5" in body["model"] and picture and ratio != "adaptive"), "a first frame needs adaptive")
        need(not ("1-0" in body["model"] and not picture and ratio == "adaptive"), "adaptive needs a first frame")
        shape = f"{picture.width}:{picture.height}" if picture else "16:9"
        return Job(body, 5 if seconds == -1 else seconds, aspect_of(shape if ratio == "adaptive" else ratio), picture)

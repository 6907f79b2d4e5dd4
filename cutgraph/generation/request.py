"""A request for a clip, and the checks that turn it into an order before any money is spent."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cutgraph.errors import InputError
from cutgraph.generation.extras import checked_extras
from cutgraph.generation.families import ADAPTIVE, Family, family_of, serving_model
from cutgraph.generation.options import FrameField, GenerationOptions

DEFAULT_PROMPT = "Bring this picture to life in one continuous shot, with natural movement and a gentle camera."
DEFAULT_DURATION_S = 5
DEFAULT_RESOLUTION = "720p"
MAX_NEGATIVE_CHARACTERS = 500
MAX_SEED = 2**31 - 1
FRAME_LONG_SIDE_PX = 2048
FRAME_SHORT_SIDE_PX = 300


@dataclass(frozen=True)
class ClipRequest:
    """What is left out gets a cheap default: 5 s at 720p, in the frame's shape or else 16:9."""

    prompt: str = ""
    first_frame: Path | None = None
    duration_s: float | None = None
    resolution: str | None = None
    ratio: str | None = None
    seed: int | None = None
    negative_prompt: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Order:
    """A request that its model accepts, with nothing left to the service's costly defaults."""

    model: str
    prompt: str
    frame_uri: str | None
    frame_field: FrameField
    duration_s: int
    resolution: str
    ratio: str | None
    """None when the frame gives the shape."""
    seed: int | None
    negative_prompt: str | None
    extra: dict[str, Any]


def check_request(request: ClipRequest, model: str, options: GenerationOptions) -> Order:
    """Raises `InputError` with what the model does take."""
    has_frame = request.first_frame is not None
    model = serving_model(model, options, has_frame=has_frame)
    family = family_of(model)
    prompt = request.prompt.strip() or (DEFAULT_PROMPT if has_frame else "")
    _check_words_and_seed(replace(request, prompt=prompt), model, family)

    duration_s = DEFAULT_DURATION_S if request.duration_s is None else request.duration_s
    resolution = _resolution(request, family)
    ratio = None if request.ratio == ADAPTIVE else request.ratio
    _require(model, "a duration in seconds", duration_s, family.durations_s)
    _require(model, "a resolution", resolution, family.resolutions)
    if ratio:
        _require(model, f"at {resolution} a ratio", ratio, family.ratios_at(resolution, has_frame=has_frame))
    return Order(
        model=model,
        prompt=prompt,
        frame_uri=_frame_uri(request.first_frame, ratio, family) if request.first_frame else None,
        frame_field=(has_frame and options.frame_field) or family.frame_field,
        duration_s=int(duration_s),
        resolution=resolution,
        ratio=(ratio if family.ratio_with_frame else None) if has_frame else ratio or "16:9",
        seed=request.seed,
        negative_prompt=request.negative_prompt or None,
        extra=checked_extras(request.extra, model, resolution),
    )


def fit_to_shot(
    request: ClipRequest, model: str, *, length_s: float, aspect: float, options: GenerationOptions | None = None
) -> ClipRequest:
    """Set the shortest legal duration that covers a shot (else the longest), and the ratio nearest width / height."""
    has_frame = request.first_frame is not None
    family = family_of(serving_model(model, options or GenerationOptions(), has_frame=has_frame))
    long_enough = [seconds for seconds in family.durations_s if seconds >= length_s]
    ratios = family.ratios_at(_resolution(request, family), has_frame=has_frame)
    return replace(
        request,
        duration_s=min(long_enough, default=max(family.durations_s)),
        ratio=min(ratios, key=lambda ratio: abs(math.log(_aspect(ratio) / aspect))),
    )


def _check_words_and_seed(request: ClipRequest, model: str, family: Family) -> None:
    if not request.prompt:
        raise InputError("Describe the clip, or give a picture for it to start from.")
    if len(request.prompt) > family.max_prompt_characters:
        raise InputError(f"{model} reads a prompt of at most {family.max_prompt_characters} characters.")
    if request.negative_prompt and not family.takes_negative_prompt:
        raise InputError(f"{model} takes no negative prompt; say what to avoid in the prompt.")
    if len(request.negative_prompt or "") > MAX_NEGATIVE_CHARACTERS:
        raise InputError(f"{model} reads a negative prompt of at most {MAX_NEGATIVE_CHARACTERS} characters.")
    if request.seed is not None and not family.takes_seed:
        raise InputError(f"{model} takes no seed.")
    if not 0 <= (request.seed or 0) <= MAX_SEED:
        raise InputError(f"A seed lies between 0 and {MAX_SEED}.")


def _resolution(request: ClipRequest, family: Family) -> str:
    if request.resolution:
        return request.resolution.lower() + ("p" if request.resolution.isdecimal() else "")
    return DEFAULT_RESOLUTION if DEFAULT_RESOLUTION in family.resolutions else family.resolutions[0]


def _require(model: str, what: str, value: object, legal: Sequence[object]) -> None:
    if value not in legal:
        raise InputError(f"{model} takes {what} of {', '.join(map(str, legal))}; not {value}.")


def _aspect(ratio: str) -> float:
    width, height = ratio.split(":")
    return int(width) / int(height)


def _frame_uri(path: Path, ratio: str | None, family: Family) -> str:
    """The picture as an upright JPEG with no metadata, cropped to the ratio, in a size that both services take."""
    from PIL import Image, ImageOps

    from cutgraph.media.probe import probe
    from cutgraph.media.reader import FrameReader

    info = probe(path)
    if info.kind != "photo":
        raise InputError(f"{path}: a first frame must be a picture.")
    aspect = _aspect(ratio) if ratio else info.width / info.height
    if max(aspect, 1 / aspect) > family.widest_frame:
        raise InputError(f"{path}: one side is over {family.widest_frame:g} times the other; give a ratio to crop to.")
    width, height = min(info.width, info.height * aspect), min(info.height, info.width / aspect)
    scale = max(min(1, FRAME_LONG_SIDE_PX / max(width, height)), FRAME_SHORT_SIDE_PX / min(width, height))
    with FrameReader(path) as reader:
        picture = Image.fromarray(next(iter(reader.frames_at([0]))).rgb(info.width, info.height))
    jpeg = io.BytesIO()
    ImageOps.fit(picture, (round(width * scale), round(height * scale))).save(jpeg, "JPEG", quality=95)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"

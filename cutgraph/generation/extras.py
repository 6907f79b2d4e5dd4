"""Checks on the extra parameters that the two services document. Any other is passed on as it is."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from cutgraph.documents import first_problem
from cutgraph.errors import InputError

SET_BY_THE_REQUEST = {
    *("model", "input", "parameters", "content", "prompt", "negative_prompt", "img_url", "media"),
    *("size", "resolution", "ratio", "duration", "seed"),
}
DOCUMENTED_MODELS = r"wanx?(2\.[125-7]|3\.0)|seedance-(1-0|2-[05])"
# The models that take each parameter, and its values.
EXTRAS: dict[str, tuple[str, Any]] = {
    "watermark": ("", bool),
    "prompt_extend": ("wan", bool),
    "shot_type": (r"wan2\.6", Literal["single", "multi"]),
    "audio": (r"wan2\.6-i2v-flash|wan3", bool),
    "audio_url": (r"wan2\.[56]|wan2\.7-t2v", Annotated[str, Field(pattern="^https?://")]),
    "template": (r"2\.[1-6]-i2v", str),
    "generate_audio": ("seedance-2", bool),
    "camera_fixed": ("seedance-1", bool),
    "frames": ("seedance-1", Annotated[int, Field(ge=29, le=289)]),
    "return_last_frame": ("seedance", bool),
    "output_format": ("seedance-2-5", Literal["mp4"]),
    "draft": ("seedance-2-5", bool),
    "service_tier": ("seedance-1", Literal["default", "flex"]),
    "execution_expires_after": ("seedance", Annotated[int, Field(ge=3600, le=259_200)]),
    "priority": ("seedance-2", Annotated[int, Field(ge=0, le=9)]),
    "safety_identifier": ("seedance", Annotated[str, Field(max_length=64)]),
}


def checked_extras(extra: Mapping[str, Any], model: str, resolution: str) -> dict[str, Any]:
    """The parameters with their proper types, so that "false" from a command line is sent as false."""
    checked = {name: _checked(name, value, model) for name, value in extra.items()}
    if checked.get("frames", 25) % 4 != 1:
        raise InputError("frames must be 25 plus a multiple of 4.")
    if checked.get("draft") and resolution != "480p":
        raise InputError("A draft is made only at 480p.")
    if "shot_type" in checked and checked.get("prompt_extend") is False:
        raise InputError("shot_type works only while prompt_extend is on.")
    try:
        json.dumps(checked, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"The extra parameters are not JSON: {error}.") from error
    return checked


def _checked(name: str, value: Any, model: str) -> Any:
    if name in SET_BY_THE_REQUEST:
        raise InputError(f"{name} cannot be an extra parameter; it comes from the request itself.")
    if name not in EXTRAS:
        return value
    models, values = EXTRAS[name]
    if re.search(DOCUMENTED_MODELS, model) and not re.search(models, model):
        raise InputError(f"{model} does not take {name}.")
    try:
        return TypeAdapter(values).validate_python(value)
    except ValidationError as error:
        raise InputError(f"{name}: {first_problem(error)}.") from error

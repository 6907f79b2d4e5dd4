"""What each family of video models accepts, and which model serves a request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cutgraph.generation.options import FrameField, GenerationOptions

MODEL_CHOOSES = -1
"""The duration that leaves the length to the model."""
ADAPTIVE = "adaptive"
WAN_RATIOS = ("16:9", "9:16", "1:1", "4:3", "3:4")


@dataclass(frozen=True)
class Family:
    resolutions: Sequence[str]
    durations_s: Sequence[int]
    max_prompt_characters: int
    """Wan cuts a longer prompt without a word, so it is refused here."""
    ratios: Sequence[str] = WAN_RATIOS
    takes_seed: bool = True
    takes_negative_prompt: bool = True
    frame_field: FrameField = "img_url"
    """Wan only. The `img_url` families are also those that take a `size` for text-to-video."""
    ratio_with_frame: bool = False
    """Whether a ratio may be sent beside a first frame."""
    widest_frame: float = 8
    """The most that a first frame's long side may be, in short sides."""

    def ratios_at(self, resolution: str, *, has_frame: bool) -> Sequence[str]:
        only_three_sizes = self.frame_field == "img_url" and resolution == "480p" and not has_frame
        return WAN_RATIOS[:3] if only_three_sizes else self.ratios


def _seconds(first: int, last: int, *, model_chooses: bool = False) -> list[int]:
    return [*range(first, last + 1), *([MODEL_CHOOSES] if model_chooses else [])]


ALL_THREE = ("480p", "720p", "1080p")
HD = ("720p", "1080p")
WAN_3 = Family(
    ALL_THREE,
    _seconds(2, 30, model_chooses=True),
    20_000,
    takes_negative_prompt=False,
    frame_field="media",
    ratio_with_frame=True,
)
SEEDANCE_2 = Family(
    (*ALL_THREE, "4k"),
    _seconds(4, 15, model_chooses=True),
    20_000,
    ratios=(*WAN_RATIOS, "21:9"),
    takes_seed=False,
    takes_negative_prompt=False,
    frame_field="media",
    ratio_with_frame=True,
    widest_frame=2.5,
)
SEEDANCE_NAME = r"seedance|^ep-"

# The first pattern found in the model's name decides. A name from no known family gets its service's widest limits.
FAMILIES = {
    r"seedance-1-0": replace(SEEDANCE_2, resolutions=ALL_THREE, durations_s=_seconds(2, 12), takes_seed=True),
    r"seedance-2-0-(fast|mini)": replace(SEEDANCE_2, resolutions=("480p", "720p")),
    r"seedance-2-0": SEEDANCE_2,
    r"seedance-2-5": replace(
        SEEDANCE_2, resolutions=ALL_THREE, durations_s=_seconds(4, 30, model_chooses=True), ratio_with_frame=False
    ),
    SEEDANCE_NAME: replace(SEEDANCE_2, durations_s=_seconds(2, 30, model_chooses=True), takes_seed=True),
    r"2\.1-t2v-turbo": Family(("480p", "720p"), [5], 800),
    r"2\.1-i2v-turbo": Family(("480p", "720p"), [3, 4, 5], 800),
    r"wanx?2\.1": Family(("720p",), [5], 800),
    r"wan2\.2-i2v-flash": Family(ALL_THREE, [5], 800),
    r"wan2\.2": Family(("480p", "1080p"), [5], 800),
    r"wan2\.5": Family(ALL_THREE, [5, 10], 1500),
    r"wan2\.6-t2v-us": Family(HD, [5, 10], 1500),
    r"wan2\.6-i2v-us": Family(HD, [5, 10, 15], 1500),
    r"wan2\.6": Family(HD, _seconds(2, 15), 1500),
    r"wan2\.7": Family(HD, _seconds(2, 15), 5000, frame_field="media"),
    r"wan3\.0": WAN_3,
    r"": replace(WAN_3, takes_negative_prompt=True, ratio_with_frame=False),
}
TEXT_TWINS = {"wan2.6-i2v-flash": "wan2.6-t2v", "wan2.2-i2v-flash": "wan2.2-t2v-plus"}


def is_seedance(model: str) -> bool:
    """Ark's names are Seedance's or an endpoint's id. Any other name is DashScope's."""
    return bool(re.search(SEEDANCE_NAME, model.lower()))


def family_of(model: str) -> Family:
    return next(family for pattern, family in FAMILIES.items() if re.search(pattern, model.lower()))


def serving_model(model: str, options: GenerationOptions, *, has_frame: bool) -> str:
    """A text-to-video name gives way to its image-to-video twin when there is a frame, and the other way round."""
    if not has_frame:
        return TEXT_TWINS.get(model) or model.replace("-i2v", "-t2v")
    if "-t2v" in model:
        return options.image_model or model.replace("-t2v", "-i2v")
    return model

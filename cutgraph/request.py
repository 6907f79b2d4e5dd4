"""What a caller asks of the graph: its input schema."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from cutgraph.brief import Pace
from cutgraph.documents import first_problem
from cutgraph.errors import InputError
from cutgraph.events import Phase
from cutgraph.notation import parse_aspect, parse_resolution, parse_seconds

MAX_DURATION_S = 1800
MAX_TEXT_CHARACTERS = 4000

Seconds = Annotated[float, BeforeValidator(parse_seconds), Field(ge=0, allow_inf_nan=False)]
PathText = Annotated[str, BeforeValidator(str), Field(min_length=1, max_length=4096)]
Words = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]


class Replace(BaseModel):
    """Find other footage for one shot."""

    shot: int = Field(ge=1, description="Its number on the storyboard.")
    description: Words | None = Field(None, description='What to show instead, such as "a close-up of the rabbit".')


class _Range(BaseModel):
    start: Seconds = 0
    end: Seconds | None = None

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("the range must end after it starts")
        return self


class Pin(_Range):
    """Fill one shot from a range, or from its best part if it is longer. With no source, keep the shot as it is."""

    shot: int = Field(ge=1, description="Its number on the storyboard.")
    source: PathText | None = None


class Ban(_Range):
    """Keep a range, or a whole file, out of this revision and later ones."""

    source: PathText


class EditRequest(BaseModel):
    """Footage, a song and a sentence. Everything else is optional."""

    model_config = ConfigDict(extra="forbid")

    videos: list[PathText] = Field(default_factory=list, description="Video files, photos or folders of them.")
    audio: PathText | None = Field(None, description="The song.")
    instruction: Words = Field("", description="One sentence that says what the montage should show.")
    output: PathText | None = Field(None, description="The MP4 to write. Empty: a new file in the store.")
    duration: Seconds | Literal["full"] = Field(30.0, description='Seconds, met to the nearest bar, or "full".')

    protagonist: PathText | None = Field(None, description="Who it is about: words, or the path of a photo.")
    pace: Pace | None = Field(None, description="How quickly it cuts. Empty: as the instruction suggests.")
    order: Literal["story", "chronological"] = Field("story", description="Chronological follows recording times.")
    seed: int = Field(0, ge=0, description="Another seed gives another take.")
    music_start: Seconds | None = Field(None, description="Where in the song to start. Empty: the best stretch.")
    beats: PathText | None = Field(None, description="A file of beat times to use instead of the tracker's.")
    hook: bool = Field(False, description="Open on spoken lines from the footage.")
    subtitles: PathText | None = Field(None, description="An SRT, VTT or ASS file for the footage's first video.")
    ending: PathText | None = Field(None, description="A clip or picture to close on.")
    slow_motion: bool | None = Field(None, description="For high frame rates. Empty: where the music is calm.")
    generate: int = Field(0, ge=0, le=50, description="Most clips to generate, at a price, for what the footage lacks.")

    aspect: str | None = Field(None, description='Such as "9:16". Empty: that of most of the footage.')
    resolution: str | None = Field(None, description='Such as "720p" or "1080x1920".')
    fit: Literal["crop", "blur", "pad"] | None = Field(None, description="How other shapes fit. Empty: crop.")
    show_boxes: bool | None = Field(None, description="Draw detections and shot numbers.")
    font: PathText | None = Field(None, description="A font file for the subtitles.")
    source_volume: float | None = Field(None, ge=0, le=4, description="The shots' own sound; 1 matches the music.")
    ducking: bool | None = Field(None, description="Halve the music under spoken lines. Empty: yes.")
    preview: bool = Field(False, description="Render a small, quick draft.")
    overwrite: bool = Field(False, description="Replace the output if it exists.")

    review: bool = Field(True, description="Pass every shot through the quality gate.")
    on_fail: Literal["rerun", "ask-user", "abort"] = Field("rerun", description="What a failed review does.")
    max_reruns: int = Field(3, ge=0, le=10, description="Rounds of reruns for conflicts, and as many for reviews.")
    approve_plan: bool = Field(False, description="Pause for approval or changes once the plan is made.")

    until: Phase = Field("render", description="The last phase to run.")
    speech: bool = Field(True, description="When stopping after deconstruct: recognise all the speech.")
    caption_all: bool = Field(False, description="Have the chat model caption every shot, not only the shortlist.")
    from_asset: str | None = Field(None, description="An asset hash, in place of the videos.")
    from_plan: PathText | None = Field(None, description="Start by assembling this shot_plan.json.")
    from_edit: PathText | None = Field(None, description="Render or revise this edit id or shot_point.json.")
    snap_beats: bool = Field(True, description="Move the cuts of a changed plan or shot list onto beats.")
    replace: list[Replace] = Field(default_factory=list, description="With from_edit: shots to replace.")
    pin: list[Pin] = Field(default_factory=list, description="With from_edit: footage to put in given shots.")
    ban: list[Ban] = Field(default_factory=list, description="With from_edit: footage to keep out.")

    @classmethod
    def checked(cls, fields: dict[str, Any]) -> Self:
        """Validate, with a one-line error for a person."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{first_problem(error)}.") from error

    @field_validator("videos", mode="before")
    @classmethod
    def _one_or_many(cls, videos: Any) -> Any:
        return videos if isinstance(videos, list | tuple) else [videos]

    @field_validator("duration", mode="before")
    @classmethod
    def _within_limits(cls, duration: Any) -> float | str:
        if re.fullmatch(r"\s*full\s*", str(duration), re.IGNORECASE):
            return "full"
        seconds = parse_seconds(duration)
        if not 2 <= seconds <= MAX_DURATION_S:
            raise ValueError(f'must be from 2 to {MAX_DURATION_S} seconds, or "full"')
        return seconds

    @field_validator("aspect")
    @classmethod
    def _readable_aspect(cls, aspect: str | None) -> str | None:
        return aspect if aspect and parse_aspect(aspect) else None

    @field_validator("resolution")
    @classmethod
    def _readable_resolution(cls, resolution: str | None) -> str | None:
        return resolution if resolution and parse_resolution(resolution) else None

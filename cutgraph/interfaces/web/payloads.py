"""What a front end sends. Names are camelCase on the wire."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from cutgraph.documents import first_problem
from cutgraph.errors import InputError
from cutgraph.request import PathText, Words
from cutgraph.settings import Category

Json = dict[str, Any]
RequestId = Annotated[str, Field(min_length=1, max_length=100)] | int
Paths = Annotated[list[PathText], BeforeValidator(lambda paths: paths if isinstance(paths, list) else [paths])]
ConversationId = Annotated[str, Field(min_length=1, max_length=100)]


class Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", hide_input_in_errors=True)

    @classmethod
    def checked(cls, fields: Any) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{first_problem(error)}.") from error


class Envelope(Wire):
    """The payload's fields may also stand beside `type`."""

    model_config = ConfigDict(extra="allow")

    type: str = Field(max_length=100)
    id: RequestId | None = None
    payload: Json = Field(default_factory=dict)
    conversation: ConversationId | None = Field(None, description="Its attachments may be named too.")


class ModelChoice(Wire):
    model: str = Field(max_length=200)
    base_url: str | None = Field(None, max_length=2000)


class Step(Wire):
    options: Json = Field(default_factory=dict, description="More fields of the graph's request.")
    model: str | None = Field(None, max_length=200)
    models: dict[Category, ModelChoice] = Field(default_factory=dict)
    parallel: bool = True


class AudioMix(Wire):
    source_volume: float | None = None
    ducking: bool | None = None


class Delivery(Step):
    output_path: PathText | None = None
    audio_mix: AudioMix = Field(default_factory=AudioMix)


class Deconstruct(Step):
    video_path: Paths
    audio_path: PathText | None = None


class Plan(Step):
    asset_hash: str
    instruction: Words = ""
    audio_path: PathText | None = None


class Assemble(Step):
    asset_hash: str | None = None
    shot_plan: Json | str


class Render(Delivery):
    asset_hash: str | None = None
    shot_point: Json | str


class WholeEdit(Delivery, Deconstruct):
    instruction: Words = ""


class Revise(Delivery):
    edit_id: PathText
    replace: list[Json] = Field(default_factory=list)
    pin: list[Json] = Field(default_factory=list)
    ban: list[Json] = Field(default_factory=list)


class OfJob(Wire):
    id: RequestId | None = Field(None, description="Empty: the job with the message's own id.")


class Answer(OfJob):
    answer: Any


class OfAsset(Wire):
    hash: str


class OfEdit(Wire):
    edit_id: PathText


class Export(OfEdit):
    format: Literal["otio", "xml", "edl"] = "otio"


class Search(Wire):
    asset_hash: str
    query: Words
    limit: int = Field(10, ge=1, le=100)


class Frames(Wire):
    video_path: Paths
    pct: float = Field(1, ge=0, le=1, description="How far the analysis has come.")


class Listing(Wire):
    path: PathText | None = None


class Describe(Wire):
    paths: Paths


class Turn(Wire):
    text: Words = ""
    attachments: Paths = Field(default_factory=list)
    specialist: Literal["editing", "video"] | None = None

"""The assistant's state, what the manager makes of a turn, and what is remembered from one turn to the next."""

from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.graph import add_messages
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from cutgraph.brief import Pace
from cutgraph.graph.conversation.context import ClipChoices, Specialist
from cutgraph.request import Replace, Words


class Messages(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Input(Messages):
    specialist: NotRequired[Specialist | None]


class State(Input, total=False):
    words: str
    """The turn's text, with a mark in the place of each file that it names."""
    problem: str | None
    """Why one of the turn's files cannot be used."""
    picked: Specialist | None
    intent: dict[str, Any] | None


class Intent(BaseModel):
    """What one turn asks for. Only what it states is filled in."""

    action: Literal["edit", "undo", "generate", "talk"]
    instruction: Words | None = Field(None, description="The whole new sentence for the montage, if that changes.")
    duration: float | Literal["full", "longer", "shorter"] | None = Field(None, description="In seconds.")
    aspect: str | None = Field(None, description='Such as "9:16".')
    resolution: str | None = Field(None, description='Such as "720p".')
    pace: Pace | Literal["slower", "faster"] | None = None
    replace: list[Replace] = Field(default_factory=list, description="Shots to swap for other footage.")
    another_take: bool = Field(False, description="They want a different version of the same thing.")
    photo_is_protagonist: bool = Field(False, description="The attached photo shows who the montage is about.")
    clips_to_generate: int = Field(0, ge=0, le=50, description="For an edit: paid clips to fill the footage's gaps.")
    asked_to_generate: str = Field("", description="The exact words of this message that ask for generated video.")
    reply: str = Field("", description='For "talk": the answer, in their language.')


class Draft(BaseModel):
    """The montage as asked for so far. Files are attachment ids, so a forged draft opens nothing."""

    footage: list[str] = Field(default_factory=list)
    song: str | None = None
    protagonist: str | None = None
    instruction: str = ""
    duration: float | Literal["full"] | None = None
    aspect: str | None = None
    resolution: str | None = None
    pace: Pace | None = None
    seed: int = 0
    generate: int = 0


class ClipOrder(ClipChoices):
    prompt: str = ""
    first_frame: str | None = None


class Memory(BaseModel):
    """Travels on each reply, so it needs no checkpointer and follows a conversation that is branched or replayed."""

    draft: Draft = Field(default_factory=Draft)
    is_cut: bool = Field(False, description="The montage was made from the draft as it now stands.")
    montage: list[str] = Field(default_factory=list, description="The storyboard's and the video's ids.")
    previous_montage: list[str] = Field(default_factory=list)
    clip: ClipOrder | None = None
    topic: Literal["montage", "clip", "unfinished clip"] = "montage"
    language: Literal["en", "zh"] = "en"

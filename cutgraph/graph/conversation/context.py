"""The assistant's context: the settings of a run, and the choices that a host makes for one conversation."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from cutgraph.settings import Endpoint, Settings

Specialist = Literal["video", "editing"]


class ClipChoices(BaseModel):
    """What is left empty gets the video model's cheap default."""

    duration_s: float | None = None
    resolution: str | None = None
    ratio: str | None = None
    seed: int | None = None
    negative_prompt: str | None = None
    extra: dict[str, Any] = Field(default_factory=dict)


class AssistantSettings(Settings):
    """Plain `Settings` serve as the context too; the rest then comes from the environment."""

    specialist: Specialist | None = Field(None, description="Who takes every turn. Empty: the manager chooses.")
    video_shortcut: bool = Field(True, description="A turn for the video specialist goes past the manager.")
    reuse_last_image: bool = Field(True, description="With no image in a turn, a clip starts from the latest one.")
    video_endpoint: Endpoint = Field(default_factory=Endpoint, description="This conversation's video model.")
    clip: ClipChoices = Field(default_factory=ClipChoices, description="Defaults for generated clips.")


def assistant_settings(context: object) -> AssistantSettings:
    """The context is None without `context=`, and the host's own object inside another graph."""
    if isinstance(context, AssistantSettings):
        return context
    return AssistantSettings(**dict(context)) if isinstance(context, Settings) else AssistantSettings()

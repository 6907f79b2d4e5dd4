"""Settings of clip generation, beside the model, address and key in `Settings.generation`."""

from typing import Literal

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

FrameField = Literal["img_url", "media"]


class GenerationOptions(BaseSettings):
    """Explicit values beat the `CUTGRAPH_GENERATION_*` environment variables."""

    model_config = SettingsConfigDict(env_prefix="CUTGRAPH_GENERATION_", env_ignore_empty=True)

    image_model: str | None = Field(None, description="Stands in for a text-to-video model when there is a frame.")
    frame_field: FrameField | None = Field(None, description="How Wan is given the frame. Empty: by the model's name.")
    poll_interval_s: float = Field(5, gt=0, description="Time between two questions about a task.")
    timeout_s: float = Field(1800, gt=0, description="Longest wait for a clip. The task can be resumed afterwards.")
    request_timeout_s: float = Field(60, gt=0, description="Longest silence from the service in one request.")

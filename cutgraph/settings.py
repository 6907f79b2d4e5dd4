"""Settings of a run, and the graph's context. Explicit values beat `CUTGRAPH_*` environment variables."""

import os
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
from pydantic import BaseModel, Field, SecretStr, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_settings import BaseSettings, SettingsConfigDict

Category = Literal["reasoning", "vision", "video_vlm"]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Endpoint(BaseModel, hide_input_in_errors=True):
    """A remote model: its name, its server's address and the key for that address."""

    model: str | None = Field(None, description="The model's name on its server.")
    base_url: str | None = Field(None, description="The server's address.")
    api_key: SkipJsonSchema[SecretStr | None] = Field(None, exclude=True)

    def filled_from(self, fallback: "Endpoint") -> "Endpoint":
        """Fill the gaps from `fallback`, but never lend its key to another address."""
        same_server = not self.base_url or self.base_url.rstrip("/") == (fallback.base_url or "").rstrip("/")
        return Endpoint(
            model=self.model or fallback.model,
            base_url=self.base_url or fallback.base_url,
            api_key=self.api_key or (fallback.api_key if same_server else None),
        )


class Settings(BaseSettings):
    """Where things are kept and which models are used. With no model named, nothing leaves the machine."""

    model_config = SettingsConfigDict(
        env_prefix="CUTGRAPH_",
        env_nested_delimiter="_",
        env_nested_max_split=1,
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )

    home: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("cutgraph"),
        description="The store: analysis, edits and generated clips.",
    )
    model: str | None = Field(None, description="A chat model for all the agents. Empty: they work locally.")
    base_url: str | None = Field(None, description="Address of its OpenAI-compatible server.")
    api_key: SkipJsonSchema[SecretStr | None] = Field(None, exclude=True)
    text_only: bool = Field(False, description="The main model takes no images, so the seeing stays local.")
    reasoning: Endpoint = Field(default_factory=Endpoint, description="The model that plans and edits.")
    vision: Endpoint = Field(default_factory=Endpoint, description="The model that looks at single frames.")
    video_vlm: Endpoint = Field(default_factory=Endpoint, description="The model that looks at runs of frames.")
    asr: Endpoint = Field(default_factory=Endpoint, description="A transcription endpoint. Empty: local Whisper.")
    generation: Endpoint = Field(default_factory=Endpoint, description="The Wan or Seedance model that makes clips.")
    max_calls: int = Field(150, ge=0, description="Most requests to chat models in one edit; then agents work locally.")
    timeout_s: float = Field(120, gt=0, description="Longest wait for one reply from a chat model.")
    prompts_dir: Path | None = Field(None, description="A folder of AGENT.md files that replace the packaged prompts.")
    models_dir: Path | None = Field(None, description="A folder that holds the local models, instead of the hub.")
    concurrency: int = Field(default_factory=usable_cores, ge=1, description="Jobs run side by side.")
    scheduler: str | None = Field(None, description="Address of a Dask scheduler that analyses the footage.")
    chroma_url: str | None = Field(None, description="Address of a Chroma server that holds the scene index.")
    allowed_folders: list[Path] = Field(
        default_factory=list, description="Folders whose files a chat message or the web page may name."
    )

    @field_validator("home", "prompts_dir", "models_dir")
    @classmethod
    def _absolute(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser().absolute()

    @model_validator(mode="after")
    def _keep_keys_at_their_addresses(self) -> Self:
        """A key from the environment is dropped when an explicit address replaces the one it was set for."""
        holders: dict[str, Any] = {"": self, "GENERATION_": self.generation, "ASR_": self.asr}
        holders |= {"REASONING_": self.reasoning, "VISION_": self.vision, "VIDEO_VLM_": self.video_vlm}
        for prefix, holder in holders.items():
            key, address = (os.environ.get(f"CUTGRAPH_{prefix}{name}") for name in ("API_KEY", "BASE_URL"))
            moved = address and (holder.base_url or "").rstrip("/") != address.rstrip("/")
            if moved and holder.api_key and holder.api_key.get_secret_value() == key:
                holder.api_key = None
        return self

    @property
    def main_endpoint(self) -> Endpoint:
        return Endpoint(model=self.model, base_url=self.base_url, api_key=self.api_key)

    def endpoint(self, category: Category) -> Endpoint | None:
        """The chat model that serves a category, or None if that work stays local."""
        fallback = self.main_endpoint
        if category != "reasoning" and self.text_only:
            fallback.model = None
        if category == "video_vlm":
            fallback = self.vision.filled_from(fallback)
        chosen: Endpoint = getattr(self, category).filled_from(fallback)
        return chosen if chosen.model else None


def settings_from(context: object) -> Settings:
    """A graph's context is None without `context=`, and the host's own object inside another graph."""
    return context if isinstance(context, Settings) else Settings()

"""The two kinds of chat model: one named in the settings, and a LangChain model handed to the graph."""

import os
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from cutgraph.errors import ModelError
from cutgraph.remote import OPENAI_URL, checked_address, header_key
from cutgraph.settings import Endpoint

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class ChatModel(ABC):
    label: str
    """Names the model in messages and in cache keys."""
    keys: list[str]
    speaks_openai: bool

    @property
    @abstractmethod
    def langchain(self) -> "BaseChatModel": ...


class NamedModel(ChatModel):
    """A model on an OpenAI-compatible server. Address and key are always passed on, so the SDK looks for neither."""

    speaks_openai = True

    def __init__(self, endpoint: Endpoint, timeout_s: float) -> None:
        self.name = endpoint.model or ""
        self.address = checked_address(endpoint.base_url or OPENAI_URL)
        self.key = header_key(endpoint.api_key) or (_openai_key() if self.address == OPENAI_URL else "none")
        self.label = f"{self.name} at {self.address}"
        self.keys = [self.key]
        self._timeout_s = timeout_s

    @cached_property
    def langchain(self) -> "BaseChatModel":
        from langchain_openai import ChatOpenAI

        return ChatOpenAI(
            model=self.name,
            base_url=self.address,
            api_key=SecretStr(self.key),
            timeout=self._timeout_s,
            max_retries=0,
            use_responses_api=False,
            disable_streaming=True,
        )


class GivenModel(ChatModel):
    def __init__(self, model: "BaseChatModel") -> None:
        fields = vars(model)
        name = fields.get("model_name") or fields.get("model") or fields.get("model_id") or type(model).__name__
        self.label = str(name)
        self.keys = [value.get_secret_value() for value in fields.values() if isinstance(value, SecretStr)]
        changes: dict[str, Any] = {"disable_streaming": True}
        if sdk := fields.get("root_client"):
            # Retries inside the SDK would slip past the cap on calls.
            sdk = sdk.with_options(max_retries=0)
            changes |= {"root_client": sdk, "client": sdk.chat.completions}
        self.speaks_openai = bool(sdk) and not fields.get("use_responses_api")
        self._model = model.model_copy(update=changes) if sdk else model

    @property
    def langchain(self) -> "BaseChatModel":
        return self._model


def _openai_key() -> str:
    """OPENAI_API_KEY, unless the environment shows that it belongs to another server."""
    meant_for = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE") or OPENAI_URL
    key = header_key(SecretStr(os.environ.get("OPENAI_API_KEY", "")))
    if not key or meant_for.rstrip("/") != OPENAI_URL:
        raise ModelError(
            "A model named without an address is OpenAI's, and there is no key for OpenAI: "
            "set CUTGRAPH_API_KEY, or CUTGRAPH_BASE_URL for another server."
        )
    return key

"""One run as the agents see it: the request, the footage, the song and the chat models."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from cutgraph.agents.chat.client import Chat
from cutgraph.agents.chat.ledger import MAX_IMAGES, Ledger
from cutgraph.errors import InputError
from cutgraph.events import emit
from cutgraph.perception.music.analysis import Music
from cutgraph.request import EditRequest
from cutgraph.retrieval.assets import Asset, SourceFile, load_asset
from cutgraph.retrieval.catalogue import Catalogue, catalogue_of
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.sound import load_music
from cutgraph.retrieval.store import Store
from cutgraph.settings import Category, Settings

Reply = TypeVar("Reply", bound=BaseModel)
ChatModels = Mapping[Category, BaseChatModel]


@dataclass
class Job:
    id: str
    request: EditRequest
    settings: Settings
    asset_hash: str
    models: ChatModels

    @cached_property
    def store(self) -> Store:
        return Store(self.settings.home)

    @property
    def folder(self) -> Path:
        """For work in progress that is too large for the graph's state. Removed when the run finishes."""
        return self.store.runs_dir / self.id

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.folder / "calls", max_images=sys.maxsize if self.request.caption_all else MAX_IMAGES)

    @cached_property
    def chat(self) -> Chat:
        """Whoever asks for every shot to be captioned is held only to a cap that they set themselves."""
        settings = self.settings
        if self.request.caption_all and "max_calls" not in settings.model_fields_set:
            settings = settings.model_copy(update={"max_calls": sys.maxsize})
        return Chat(settings, self.ledger, self.models)

    @cached_property
    def asset(self) -> Asset:
        return load_asset(self.store, self.asset_hash)

    @cached_property
    def catalogue(self) -> Catalogue:
        return catalogue_of(open_footage(self.store, self.asset, self.settings), self.settings.models_dir)

    @property
    def song(self) -> SourceFile:
        if self.asset.song is None:
            raise InputError("A montage needs a song: give one as audio (--audio).")
        return self.asset.song

    @cached_property
    def music(self) -> Music:
        return load_music(self.store, self.song, Path(self.request.beats) if self.request.beats else None)

    def ask(
        self,
        agent: str,
        category: Category,
        schema: type[Reply],
        data: dict[str, Any],
        *,
        images: Sequence[bytes] = (),
        check: Callable[[Reply], None] | None = None,
        cache: bool = False,
    ) -> Reply | None:
        """The chat model's answer, or None when the agent must work locally. Either way is recorded."""
        reply = None
        if self.chat.serves(category):
            reply = self.chat.ask(agent, category, schema, data, images=images, check=check, cache=cache)
        if reply is None:
            self.worked_locally(agent)
        return reply

    def worked_locally(self, agent: str) -> None:
        self.ledger.record_filled(agent, "local")


def think_aloud(agent: str, content: str) -> None:
    emit("agent.thought", agent=agent, content=content)


def require_known(kind: str, named: Sequence[int], known: Sequence[int]) -> None:
    """For `check`: send a reply back for repair when it names an id that it was not given."""
    if invented := sorted(set(named) - set(known)):
        raise ValueError(f"There is no {kind} {invented}. Use only the numbers you were given.")

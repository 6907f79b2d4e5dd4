"""One run's account with its chat models, kept on disk so that parallel nodes and a resumed process share it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import BaseModel, Field

from cutgraph.documents import Document

MAX_IMAGES = 300
Way = Literal["local", "model"]


class LocalFallback(Exception):
    """The model gives no usable answer, so the agent works locally. The message says why."""


class Usage(BaseModel):
    calls: int = 0
    images: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class ServerNotes(BaseModel):
    """What this run has learnt about one model on one server."""

    reached: bool = False
    takes_json_schema: bool = True
    takes_images: bool = True
    failures_in_a_row: int = 0
    last_failure: str = ""


class Account(Document):
    usage: dict[str, Usage] = Field(default_factory=dict)
    fallbacks: dict[str, str] = Field(default_factory=dict)
    filled_by: dict[str, Way | Literal["both"]] = Field(default_factory=dict)
    servers: dict[str, ServerNotes] = Field(default_factory=dict)

    def totals(self) -> dict[str, int]:
        return {name: sum(getattr(usage, name) for usage in self.usage.values()) for name in Usage.model_fields}


class Ledger:
    """Ledgers on one folder are one ledger. Nothing is written until something is recorded."""

    def __init__(self, folder: Path, *, max_images: int = MAX_IMAGES) -> None:
        self.folder = folder
        self.replies_dir = folder / "replies"
        self._max_images = max_images
        self._path = folder / "ledger.json"

    def reserve(self, agent: str, *, images: int, max_calls: int) -> None:
        """Count a request before it is sent, or raise `LocalFallback` if it would pass a cap."""
        with self._changing() as account:
            spent = account.totals()
            if spent["calls"] >= max_calls:
                raise LocalFallback(f"the cap of {max_calls} calls (--max-calls) was reached")
            if spent["images"] + images > self._max_images:
                raise LocalFallback(f"the cap of {self._max_images} images was reached")
            usage = account.usage.setdefault(agent, Usage())
            usage.calls += 1
            usage.images += images

    def record_tokens(self, agent: str, input_tokens: int, output_tokens: int) -> None:
        with self._changing() as account:
            usage = account.usage.setdefault(agent, Usage())
            usage.input_tokens += input_tokens
            usage.output_tokens += output_tokens

    def record_fallback(self, agent: str, reason: str) -> None:
        """An agent's first reason is kept, since later ones tend to follow from it."""
        with self._changing() as account:
            account.fallbacks.setdefault(agent, reason)

    def record_filled(self, agent: str, way: Way) -> None:
        with self._changing() as account:
            if account.filled_by.setdefault(agent, way) != way:
                account.filled_by[agent] = "both"

    def usage(self) -> dict[str, Any]:
        account = self._read()
        by_agent = {agent: usage.model_dump() for agent, usage in sorted(account.usage.items())}
        return {**account.totals(), "by_agent": by_agent}

    def fallbacks(self) -> dict[str, str]:
        return dict(sorted(self._read().fallbacks.items()))

    def filled_by(self) -> dict[str, str]:
        return dict(sorted(self._read().filled_by.items()))

    def notes(self, server: str) -> ServerNotes:
        return self._read().servers.get(server, ServerNotes())

    @contextmanager
    def noting(self, server: str) -> Iterator[ServerNotes]:
        with self._changing() as account:
            yield account.servers.setdefault(server, ServerNotes())

    def _read(self) -> Account:
        return Account.load(self._path) if self._path.exists() else Account()

    @contextmanager
    def _changing(self) -> Iterator[Account]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "ledger.lock"):
            account = self._read()
            before = account.model_dump()
            yield account
            if account.model_dump() != before:
                account.save(self._path)

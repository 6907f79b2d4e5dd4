"""What the two services have in common: create a task once, ask after it, and cancel it while it waits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import httpx

from cutgraph.errors import CutgraphError, ModelError
from cutgraph.generation.request import Order
from cutgraph.remote import header_key, quoted
from cutgraph.settings import Endpoint

CANCEL_TIMEOUT_S = 0.8
"""Short, because someone who has pressed Stop is waiting."""
OWNERS_OWN_CAP = "SetLimitExceeded"


class GenerationError(CutgraphError):
    """The service made no clip, or none yet."""


class NotAccepted(GenerationError):
    """The service certainly did not act on the request, so sending it again is safe."""


class NoAnswer(GenerationError):
    """The service may or may not have acted on the request."""


@dataclass(frozen=True)
class Report:
    """What a service says of a task. A status that is not known here counts as running."""

    state: Literal["queued", "running", "succeeded", "failed"]
    url: str = ""
    reason: str = ""
    finished_at_s: float | None = None


class Service(ABC):
    def __init__(self, api_root: str, endpoint: Endpoint, timeout_s: float) -> None:
        self.api_root = api_root
        self._key = header_key(endpoint.api_key)
        if not self._key:
            raise ModelError(f"No key is set for {api_root}.")
        self._timeout_s = timeout_s
        self._tls = httpx.create_ssl_context()

    @abstractmethod
    def create(self, order: Order) -> str:
        """Start a paid task and return its id."""

    @abstractmethod
    def poll(self, task_id: str) -> Report: ...

    @abstractmethod
    def cancel(self, task_id: str) -> None:
        """Raises `GenerationError` if the task has already started."""

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """Redirects are not followed: they could resend a create, or carry the key elsewhere."""
        headers = {"Authorization": f"Bearer {self._key}", **options.pop("headers", {})}
        options.setdefault("timeout", self._timeout_s)
        try:
            response = httpx.request(method, self.api_root + path, headers=headers, verify=self._tls, **options)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NotAccepted(f"{self.api_root} cannot be reached ({self._quote(error)}).") from None
        except httpx.HTTPError as error:
            raise NoAnswer(f"{self.api_root} did not answer ({self._quote(error)}).") from None
        try:
            body = response.json()
        except ValueError:
            body = None
        if response.is_success and isinstance(body, dict):
            return body
        raise self._refusal(response.status_code, self._explain(body) or self._quote(response.text))

    def _refusal(self, status: int, words: str) -> CutgraphError:
        if status in (401, 403):
            return ModelError(f"{self.api_root} refused the key, which must be for this region and model ({words}).")
        if status == 404 or 300 <= status < 400:
            return ModelError(f"{self.api_root} has no such model, task or path (HTTP {status}, {words}).")
        if status == 429 and OWNERS_OWN_CAP not in words:
            return NotAccepted(f"{self.api_root} is too busy ({words}).")
        if 400 <= status < 500 and status != 408:
            return GenerationError(f"{self.api_root} refused the request ({words}).")
        return NoAnswer(f"{self.api_root} gave no usable answer (HTTP {status}, {words}).")

    def _explain(self, holder: Any) -> str:
        """The `code` and `message` that Wan gives side by side, and Seedance inside `error`."""
        problem = holder.get("error") or holder if isinstance(holder, dict) else None
        if not isinstance(problem, dict):
            return ""
        return self._quote(": ".join(str(problem[name]) for name in ("code", "message") if problem.get(name)))

    def _text_at(self, body: Any, *path: str) -> str:
        """A field that the reply must have."""
        for name in path:
            body = body.get(name) if isinstance(body, dict) else None
        if not body or not isinstance(body, str):
            raise NoAnswer(f"{self.api_root} answered without {'.'.join(path)}.")
        return body

    def _quote(self, words: object) -> str:
        return quoted(str(words), [self._key])

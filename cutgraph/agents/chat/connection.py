"""Getting one reply out of one model: counted, stoppable, retried a little, and fitted to what its server takes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from cutgraph import stop
from cutgraph.agents.chat.failures import Failure, diagnose, retry_after_s
from cutgraph.agents.chat.ledger import Ledger, LocalFallback
from cutgraph.agents.chat.models import ChatModel, NamedModel
from cutgraph.agents.chat.replies import Answer
from cutgraph.errors import ModelError, StoppedError
from cutgraph.remote import quoted, stoppable
from cutgraph.settings import Settings

RETRY_PAUSES_S = (0.5, 2.0)
LONGEST_PAUSE_S = 30
FAILURES_BEFORE_GIVING_UP = 2
CHECK = "model_check"
CHECK_TIMEOUT_S = 10
MISTAKES = {
    Failure.WRONG_KEY: "refused the API key",
    Failure.WRONG_NAME: "was not found; check the model's name and the address, which often ends in /v1",
    Failure.UNREACHABLE: "cannot be reached; check the address and that the server is running",
}


@dataclass(frozen=True)
class Request:
    agent: str
    messages: list[AnyMessage]
    images: int = 0
    json_schema: dict[str, Any] | None = None
    tools: Sequence[dict[str, Any]] = field(default_factory=list)
    max_tokens: int | None = None


@dataclass(frozen=True)
class Connection:
    model: ChatModel
    ledger: Ledger
    settings: Settings

    def send(self, request: Request) -> Answer:
        """Raises `ModelError` for a mistake in the settings, and `LocalFallback` for any other failure."""
        label = self.model.label
        pauses_s = list(RETRY_PAUSES_S)
        while True:
            notes = self.ledger.notes(label)
            if notes.failures_in_a_row >= FAILURES_BEFORE_GIVING_UP:
                raise LocalFallback(f"{label} kept failing and was left alone: {notes.last_failure}")
            if request.images and not notes.takes_images:
                raise LocalFallback(f"{label} takes no images, so the seeing stays local")
            with_schema = bool(request.json_schema) and self.model.speaks_openai and notes.takes_json_schema
            outcome = self._attempt(request, with_schema)
            if isinstance(outcome, AIMessage):
                return self._accept(request.agent, outcome)

            failure = diagnose(outcome, sent_images=bool(request.images), sent_schema=with_schema)
            words = quoted(str(outcome) or type(outcome).__name__, self.model.keys)
            if failure in MISTAKES and not (failure is Failure.UNREACHABLE and notes.reached):
                raise self._mistake(failure, words)
            if failure is Failure.REFUSED:
                raise LocalFallback(f"{label} refused the request: {words}")
            if failure in (Failure.NO_IMAGES, Failure.NO_JSON_SCHEMA):
                with self.ledger.noting(label) as notes:
                    notes.takes_images &= failure is not Failure.NO_IMAGES
                    notes.takes_json_schema &= failure is not Failure.NO_JSON_SCHEMA
                continue
            if not pauses_s:
                with self.ledger.noting(label) as notes:
                    notes.failures_in_a_row += 1
                    notes.last_failure = words
                raise LocalFallback(f"{label} did not answer: {words}")
            pause_s, asked_s = pauses_s.pop(0), retry_after_s(outcome)
            if failure is Failure.TIMED_OUT:
                pauses_s.clear()  # each further try could cost another whole time-out
            stop.pause(pause_s if asked_s is None else min(asked_s, LONGEST_PAUSE_S))

    def check(self) -> None:
        """Raise `ModelError` for a mistake in the settings. Only a name that the server does not list costs a call."""
        if not self.model.speaks_openai or (isinstance(self.model, NamedModel) and self._is_listed(self.model)):
            return
        greeting = Request(CHECK, [HumanMessage("Reply with the word OK.")], max_tokens=1)
        with suppress(LocalFallback):
            outcome = self._attempt(greeting, with_schema=False)
            if isinstance(outcome, AIMessage):
                self._accept(CHECK, outcome)
            elif (failure := diagnose(outcome, sent_images=False, sent_schema=False)) in MISTAKES:
                raise self._mistake(failure, quoted(str(outcome), self.model.keys))

    def _is_listed(self, model: NamedModel) -> bool:
        import httpx

        headers = {"Authorization": f"Bearer {model.key}"}
        timeout_s = min(CHECK_TIMEOUT_S, self.settings.timeout_s)
        try:
            response = stoppable(partial(httpx.get, f"{model.address}/models", headers=headers, timeout=timeout_s))
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise self._mistake(Failure.UNREACHABLE, quoted(str(error), model.keys)) from None
        except httpx.HTTPError:
            return False
        # A key may be allowed to chat and lack the scope to list.
        if response.status_code == 401 and "scope" not in response.text:
            raise self._mistake(Failure.WRONG_KEY, quoted(response.text, model.keys))
        with self.ledger.noting(model.label) as notes:
            notes.reached = True
        return response.is_success and f'"{model.name}"' in response.text

    def _attempt(self, request: Request, with_schema: bool) -> AIMessage | Exception:
        """The error is returned, not raised, so that no traceback carries a server's echo of the key."""
        model = self.model.langchain
        options: dict[str, Any] = {"max_tokens": request.max_tokens} if request.max_tokens else {}
        if with_schema:
            # As an extra field, or the SDK would parse the reply itself and raise on one that can be repaired.
            schema = {"name": request.agent, "schema": request.json_schema}
            wanted = {"response_format": {"type": "json_schema", "json_schema": schema}}
            options["extra_body"] = (getattr(model, "extra_body", None) or {}) | wanted

        def invoke() -> AIMessage:
            bound = model.bind_tools(request.tools) if request.tools else model
            return bound.invoke(request.messages, {"tags": ["nostream"], "run_name": request.agent}, **options)

        stop.raise_if_stopped()
        self.ledger.reserve(request.agent, images=request.images, max_calls=self.settings.max_calls)
        try:
            # The SDK times only silence, and a model handed in may time nothing.
            return stoppable(invoke, self.settings.timeout_s)
        except StoppedError:
            raise
        except Exception as error:  # any LangChain model may be behind this, each with errors of its own
            return error

    def _accept(self, agent: str, message: AIMessage) -> Answer:
        if tokens := message.usage_metadata:
            self.ledger.record_tokens(agent, tokens["input_tokens"], tokens["output_tokens"])
        with self.ledger.noting(self.model.label) as notes:
            notes.reached = True
            notes.failures_in_a_row = 0
        return Answer.of(message, self.model.keys)

    def _mistake(self, failure: Failure, words: str) -> ModelError:
        return ModelError(f"The model {self.model.label} {MISTAKES[failure]} ({words}).")

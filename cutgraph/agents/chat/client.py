"""What an agent calls to ask a chat model. An answer of None always means: do this work locally."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, convert_to_openai_messages

from cutgraph.agents.chat.connection import Connection, Request
from cutgraph.agents.chat.ledger import Ledger, LocalFallback
from cutgraph.agents.chat.models import ChatModel, GivenModel, NamedModel
from cutgraph.agents.chat.prompts import load_prompt, material_message, system_message
from cutgraph.agents.chat.replies import Answer, Reply, read_object, read_turn
from cutgraph.remote import quoted
from cutgraph.retrieval.store import Store
from cutgraph.settings import Category, Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool

Result = TypeVar("Result")

MAX_REPAIRS = 2
MAX_ECHOED_CHARACTERS = 4000


class Chat:
    """Cheap to make, and safe to share between threads: all that it remembers is in the ledger.

    `models` beat the settings, and `prompts` (agent to text) beat the prompt files.
    """

    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        models: "Mapping[Category, BaseChatModel] | None" = None,
        prompts: Mapping[str, str] | None = None,
    ) -> None:
        self.settings = settings
        self.ledger = ledger
        self._prompts = prompts or {}
        self._connections = {
            category: Connection(model, ledger, settings)
            for category in get_args(Category)
            if (model := _choose_model(category, settings, models or {}))
        }

    def serves(self, category: Category) -> bool:
        """Whether a model is named for this work and, if the work is seeing, has not refused images."""
        connection = self._connections.get(category)
        if not connection:
            return False
        return category == "reasoning" or self.ledger.notes(connection.model.label).takes_images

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
        """Have the model fill `schema` from `data` and the JPEG `images`.

        `check` raises ValueError with a sentence for the model, which then tries again. `cache` keeps a good
        reply for later runs too.
        """
        if category not in self._connections:
            return None

        def read(answer: Answer) -> Reply:
            reply = read_object(answer, schema)
            if check:
                check(reply)
            return reply

        json_schema = schema.model_json_schema()
        messages: list[AnyMessage] = [system_message(self._prompt(agent), json_schema), material_message(data, images)]
        request = Request(agent, messages, images=len(images), json_schema=json_schema)
        reply = self._converse(self._connections[category], request, read, cache=cache)
        if reply:
            self.ledger.record_filled(agent, "model")
        return reply

    def act(
        self, agent: str, data: dict[str, Any], history: list[AnyMessage], tools: "Sequence[BaseTool]"
    ) -> AIMessage | None:
        """One turn of a think, act, observe loop. `history` holds the earlier turns and their tools' results."""
        if "reasoning" not in self._connections:
            return None
        from langchain_core.utils.function_calling import convert_to_openai_tool

        messages = [system_message(self._prompt(agent), None), material_message(data, ()), *history]
        request = Request(agent, messages, tools=[convert_to_openai_tool(tool) for tool in tools])
        turn = self._converse(self._connections["reasoning"], request, lambda answer: read_turn(answer, len(history)))
        if turn and turn.tool_calls:
            self.ledger.record_filled(agent, "model")
        return turn

    def cache_key(self, agent: str, category: Category) -> str:
        """Changes when the model or the agent's prompt does."""
        connection = self._connections.get(category)
        return _digest(connection and connection.model.label, self._prompt(agent))

    def check_models(self) -> None:
        """Raise `ModelError` now, before any slow work, if an address, a key or a model's name is wrong."""
        if self.settings.max_calls:
            for connection in {each.model.label: each for each in self._connections.values()}.values():
                connection.check()

    def _prompt(self, agent: str) -> str:
        return self._prompts.get(agent) or load_prompt(agent, self.settings.prompts_dir)

    def _converse(
        self, connection: Connection, request: Request, read: Callable[[Answer], Result], *, cache: bool = False
    ) -> Result | None:
        cached = Store(self.settings.home).answers_dir / _file_name(connection, request) if cache else None
        try:
            answer = Answer.load(cached) if cached and cached.exists() else self._answer(connection, request)
            for repairs in range(MAX_REPAIRS + 1):
                try:
                    result = read(answer)
                    break
                except ValueError as problem:
                    if repairs == MAX_REPAIRS:
                        last = quoted(str(problem), connection.model.keys)
                        raise LocalFallback(f"no usable reply after {MAX_REPAIRS} repairs: {last}") from problem
                    request = _repair_request(request, answer, problem)
                    answer = self._answer(connection, request)
        except LocalFallback as reason:
            self.ledger.record_fallback(request.agent, str(reason))
            return None
        if cached:
            answer.save(cached)
        return result

    def _answer(self, connection: Connection, request: Request) -> Answer:
        """Bad replies are kept too, so a resumed run retraces its repairs for nothing."""
        kept = self.ledger.replies_dir / _file_name(connection, request)
        if kept.exists():
            return Answer.load(kept)
        answer = connection.send(request)
        answer.save(kept)
        return answer


def _choose_model(
    category: Category, settings: Settings, given: "Mapping[Category, BaseChatModel]"
) -> ChatModel | None:
    if category in given:
        return GivenModel(given[category])
    if category == "video_vlm" and "vision" in given and not settings.video_vlm.model:
        return GivenModel(given["vision"])
    endpoint = settings.endpoint(category)
    return NamedModel(endpoint, settings.timeout_s) if endpoint else None


def _repair_request(request: Request, answer: Answer, problem: ValueError) -> Request:
    said = AIMessage(answer.text[:MAX_ECHOED_CHARACTERS] or "(no text)")
    complaint = HumanMessage(f"That reply cannot be used. {problem}\nGive the whole reply again, put right.")
    return replace(request, messages=[*request.messages, said, complaint])


def _file_name(connection: Connection, request: Request) -> str:
    # The wire form leaves out the messages' ids, which differ from one run to the next.
    return f"{_digest(connection.model.label, convert_to_openai_messages(request.messages), request.tools)}.json"


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]

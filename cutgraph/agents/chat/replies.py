"""Reading what a model said. Each ValueError raised here is a sentence that goes back to the model as a repair."""

import json
import math
import re
from typing import Any, Self, TypeVar

from langchain_core.messages import AIMessage
from pydantic import BaseModel, Field, ValidationError

from cutgraph.documents import Document, first_problem
from cutgraph.remote import without_keys

Reply = TypeVar("Reply", bound=BaseModel)

CUT_OFF = "The reply was cut off before its end. Make it shorter."
# Some chat templates write the opening tag themselves, so a reply may show only the closing one.
THINKING = re.compile(r"\A\s*(?:(?![{`\s]).*?</think(?:ing)?>|<think(?:ing)?>.*)", re.DOTALL)
FENCED_OBJECT = re.compile(r"^\s*```\w*\s*(?=\{)", re.MULTILINE)


class Answer(Document):
    """The parts of one reply that matter, in the form in which they are kept."""

    text: str
    tool_calls: list[dict[str, Any]] = Field(default_factory=list)
    malformed_calls: list[str] = Field(default_factory=list)
    cut_off: bool = False

    @classmethod
    def of(cls, message: AIMessage, keys: list[str]) -> Self:
        """Drops the thinking, any echo of a key, and any half of a character, which no file could hold."""
        details = message.response_metadata
        parts = {
            "text": THINKING.sub("", message.text).strip(),
            "tool_calls": [{"name": call["name"], "args": call["args"]} for call in message.tool_calls],
            "malformed_calls": [call["name"] or "a tool" for call in message.invalid_tool_calls],
            "cut_off": (details.get("finish_reason") or details.get("stop_reason")) in ("length", "max_tokens"),
        }
        text = without_keys(json.dumps(parts, ensure_ascii=False), keys)
        return cls.model_validate(json.loads(text.encode(errors="replace")))


def read_object(answer: Answer, schema: type[Reply]) -> Reply:
    """The one JSON object in a reply, whatever fence or prose surrounds it. A part of one is never accepted."""
    if answer.cut_off:
        raise ValueError(CUT_OFF)
    fence = FENCED_OBJECT.search(answer.text)
    start = fence.end() if fence else answer.text.find("{")
    if start < 0 or answer.text.startswith("["):
        raise ValueError("The reply is not a JSON object.")
    decoder = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)
    try:
        return schema.model_validate(decoder.raw_decode(answer.text, start)[0])
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"The JSON is broken or incomplete: {error}.") from error
    except ValidationError as error:
        raise ValueError(f"The JSON does not fit the schema: {first_problem(error)}.") from error


def read_turn(answer: Answer, turn: int) -> AIMessage:
    """A turn of a tool loop. Calls are numbered here, since servers leave ids out or repeat them."""
    if answer.cut_off:
        raise ValueError(CUT_OFF)
    if answer.malformed_calls:
        raise ValueError(f"The arguments for {answer.malformed_calls[0]} were not valid JSON, so no tool was run.")
    # Nine letters and digits is the one form of id that every server takes.
    calls = [{**call, "id": f"t{turn:04}c{index:03}"} for index, call in enumerate(answer.tool_calls)]
    return AIMessage(answer.text, tool_calls=calls)


def _finite(number: str) -> float:
    if not math.isfinite(float(number)):
        raise ValueError(f"{number} is not a number that JSON allows.")
    return float(number)

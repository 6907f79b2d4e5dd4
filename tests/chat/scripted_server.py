"""An OpenAI-compatible server on loopback whose answers come from a Python function.

    with ScriptedServer(lambda call: {"summary": call.data["instruction"]}) as server:
        settings = Settings(**server.settings)

The script is given a `Call` and returns a dict or pydantic model (sent as JSON), a string (sent as it is),
a `Say` (tool calls, or a reply that is cut off) or an `Http` (see `error`).
"""

import base64
import json
from dataclasses import dataclass, field
from importlib.resources import files

from pydantic import BaseModel

from tests.loopback import Http, LoopbackServer

MODEL = "scripted"


@dataclass
class Call:
    agent: str | None
    data: dict
    images: list[bytes]
    history: list[dict]
    """The messages after the material, as sent: earlier turns, tool results and repairs."""
    tools: list[dict]
    system: str
    body: dict

    @property
    def tool_results(self):
        return [message["content"] for message in self.history if message["role"] == "tool"]


@dataclass
class Say:
    text: str = ""
    tool_calls: list = field(default_factory=list)
    """(name, arguments) pairs. Arguments given as a string are sent as they are, so they can be malformed."""
    finish_reason: str | None = None


def error(status, message, retry_after_s=0):
    return Http(status, {"error": {"message": message}}, {"Retry-After": retry_after_s})


def in_turn(*answers):
    """A script that gives these answers in order, and then the last one for ever."""
    waiting = list(answers)
    return lambda call: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def packaged_prompts():
    found = [path for path in (files("cutgraph") / "prompts").iterdir() if path.name.endswith(".md")]
    return {path.name.removesuffix(".md"): path.read_text(encoding="utf-8") for path in found}


class ScriptedServer(LoopbackServer):
    """`calls` lists every chat request, refused ones too, and `images` counts the pictures in them."""

    def __init__(
        self, script, *, model=MODEL, key=None, json_schema=True, vision=True, lists_models=True, prompts=None
    ):
        super().__init__()
        self.script, self.model, self.key = script, model, key
        self.json_schema, self.vision, self.lists_models = json_schema, vision, lists_models
        self.prompts = prompts or packaged_prompts()
        self.calls = []
        self.url = f"{self.origin}/v1"

    @property
    def images(self):
        return sum(len(call.images) for call in self.calls)

    @property
    def settings(self):
        return {"model": self.model, "base_url": self.url, "api_key": self.key}

    @property
    def environment(self):
        return {f"CUTGRAPH_{name.upper()}": value for name, value in self.settings.items() if value}

    def respond(self, received):
        call = self._read(received.body) if received.path == "/v1/chat/completions" else None
        if call:
            self.calls.append(call)
        if self.key and received.headers["Authorization"] != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {received.headers['Authorization']}")
        if received.path == "/v1/models" and self.lists_models:
            return Http(200, {"object": "list", "data": [{"id": self.model, "object": "model"}]})
        if not call:
            return error(404, "Not Found")
        if call.body["model"] != self.model:
            return error(404, f"The model `{call.body['model']}` does not exist")
        if call.images and not self.vision:
            return error(400, "This model does not support image input")
        if "response_format" in call.body and not self.json_schema:
            return error(400, "This response_format type is unavailable")
        answer = "OK" if call.agent == "model_check" else self.script(call)
        return answer if isinstance(answer, Http) else Http(200, _completion(answer))

    def _read(self, body):
        if len(body["messages"]) == 1:
            return Call(agent="model_check", data={}, images=[], history=[], tools=[], system="", body=body)
        system, material, *history = body["messages"]
        content = material["content"]
        text, *pictures = [{"text": content}] if isinstance(content, str) else content
        known = [agent for agent, prompt in self.prompts.items() if system["content"].startswith(prompt.strip())]
        return Call(
            agent=known[0] if known else None,
            data=json.loads(text["text"]),
            images=[base64.b64decode(picture["image_url"]["url"].partition(",")[2]) for picture in pictures],
            history=history,
            tools=[tool["function"] for tool in body.get("tools", [])],
            system=system["content"],
            body=body,
        )


def _as_text(value):
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return value if isinstance(value, str) else json.dumps(value)


def _completion(answer):
    say = answer if isinstance(answer, Say) else Say(_as_text(answer))
    message = {"role": "assistant", "content": say.text}
    if say.tool_calls:
        message["tool_calls"] = [
            {"id": "call_0", "type": "function", "function": {"name": name, "arguments": _as_text(arguments)}}
            for name, arguments in say.tool_calls
        ]
    finish_reason = say.finish_reason or ("tool_calls" if say.tool_calls else "stop")
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }

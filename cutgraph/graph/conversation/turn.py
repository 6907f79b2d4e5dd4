"""One turn as a node sees it: the message, its files, the history and the memory."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from cutgraph.events import EventSink
from cutgraph.graph.conversation.attachments import Attachment, Attachments, Ref
from cutgraph.graph.conversation.context import AssistantSettings
from cutgraph.graph.conversation.phrases import PHRASES
from cutgraph.graph.conversation.state import Memory, State
from cutgraph.stop import StopToken

MEMORY_KEY = "cutgraph"


@dataclass
class Turn:
    state: State
    settings: AssistantSettings
    attachments: Attachments
    on_event: EventSink
    stop: StopToken

    @property
    def messages(self) -> list[AnyMessage]:
        return self.state["messages"]

    @property
    def human_messages(self) -> list[HumanMessage]:
        return [message for message in self.messages if isinstance(message, HumanMessage)]

    @property
    def words(self) -> str:
        return self.state.get("words", "")

    @cached_property
    def files(self) -> list[Attachment]:
        """Attached or named in this turn."""
        return [self.attachments.get(ref["id"]) for message in self.human_messages[-1:] for ref in refs_in(message)]

    @cached_property
    def memories(self) -> list[Memory]:
        """Oldest first."""
        replies = [message for message in self.messages if MEMORY_KEY in message.response_metadata]
        return [Memory.model_validate(reply.response_metadata[MEMORY_KEY]) for reply in replies]

    @cached_property
    def memory(self) -> Memory:
        """This turn's own copy: change it, and `reply` hands it on."""
        memory = self.memories[-1].model_copy(deep=True) if self.memories else Memory()
        if re.search("[\u4e00-\u9fff]", self.words):
            memory.language = "zh"
        elif re.search("[A-Za-z]{3}", self.words):
            memory.language = "en"
        return memory

    def phrase(self, name: str, **blanks: Any) -> str:
        return PHRASES[name][self.memory.language].format(**blanks)

    def reply(self, text: str, *refs: Ref, error: str | None = None) -> dict[str, Any]:
        metadata = {MEMORY_KEY: self.memory.model_dump(exclude_defaults=True), **({"error": error} if error else {})}
        return {"messages": [AIMessage([{"type": "text", "text": text}, *refs], response_metadata=metadata)]}

    def refuse(self, problem: str) -> dict[str, Any]:
        return self.reply(self.phrase("problem", problem=problem), error=problem)


def refs_in(message: AnyMessage) -> list[Ref]:
    """The attachments of a message: its `video_ref`, `image_ref`, `audio_ref` and `folder_ref` blocks."""
    return [block for block in message.content if isinstance(block, dict) and str(block.get("type")).endswith("_ref")]

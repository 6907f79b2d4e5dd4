"""Turns of a conversation with the assistant graph, which is kept beside the conversation's attachments."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage
from langgraph.checkpoint.sqlite import SqliteSaver

from cutgraph.errors import InputError
from cutgraph.events import EventSink
from cutgraph.graph import build_assistant
from cutgraph.graph.conversation.attachments import Attachments
from cutgraph.graph.runner import AskUser
from cutgraph.interfaces.jobs import Work
from cutgraph.interfaces.web.access import Access
from cutgraph.interfaces.web.payloads import Json, Turn, Wire
from cutgraph.stop import StopToken

MESSAGES_FILE = "messages.sqlite"


def turn_work(access: Access, turn: Turn) -> Work:
    attachments = access.attachments
    if not (turn.text.strip() or turn.attachments):
        raise InputError("The message is empty.")

    def work(on_event: EventSink, stop: StopToken, ask_user: AskUser) -> Json:
        refs = [attachments.attach(path) for named in turn.attachments for path in access.footage(named)]
        said = {"messages": [HumanMessage([{"type": "text", "text": turn.text}, *refs])], "specialist": turn.specialist}
        config = {"configurable": {"thread_id": access.conversation, "stop": stop}}
        with access.store.locked(f"conversation-{attachments.folder.name}"), _assistant(attachments) as assistant:
            for event in assistant.stream(said, config, context=access.settings, stream_mode="custom"):
                on_event(event)
            return {"message": _shown(assistant.get_state(config).values["messages"][-1])}

    return work


def history(access: Access, _: Wire) -> Json:
    if not (access.attachments.folder / MESSAGES_FILE).exists():
        return {"messages": []}
    with _assistant(access.attachments) as assistant:
        messages = assistant.get_state({"configurable": {"thread_id": access.conversation}}).values.get("messages", [])
    shown = [_shown(message) for message in messages if message.type in ("human", "ai")]
    return {"messages": [message for message in shown if message["text"] or message["attachments"]]}


@contextmanager
def _assistant(attachments: Attachments) -> Iterator[Any]:
    attachments.folder.mkdir(parents=True, exist_ok=True)
    with SqliteSaver.from_conn_string(str(attachments.folder / MESSAGES_FILE)) as saver:
        yield build_assistant(saver)


def _shown(message: BaseMessage) -> Json:
    blocks = [block for block in message.content if isinstance(block, dict)]
    return {
        "role": "user" if message.type == "human" else "assistant",
        "text": str(message.text),
        "attachments": [block for block in blocks if block["type"].endswith("_ref")],
        "isError": bool(message.response_metadata.get("error")),
    }

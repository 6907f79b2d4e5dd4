"""The first node: every file that a message brings or names becomes an attachment, and the turn is sent on."""

import base64
import binascii
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from langgraph.types import Command

from cutgraph.errors import InputError
from cutgraph.graph.conversation.access import allowed_footage, allowed_path, private_folders
from cutgraph.graph.conversation.attachments import Attachments, Ref
from cutgraph.graph.conversation.named_files import NamedFiles
from cutgraph.graph.conversation.turn import Turn, refs_in

MAX_MESSAGE_CHARACTERS = 20_000
MAX_INLINE_BYTES = 1024 * 2**20

AfterReceiving = Literal["manager", "video_specialist"]


def receive(turn: Turn) -> Command[AfterReceiving]:
    picked = turn.state.get("specialist") or turn.settings.specialist
    # A thread keeps its state, but a choice of specialist holds for one turn.
    update: dict[str, Any] = {"specialist": None, "picked": picked, "intent": None, "words": "", "problem": None}
    for message in turn.human_messages[-1:]:
        text, refs, problems = str(message.text), [], []
        for block in message.content:
            try:
                if isinstance(block, dict) and block.get("type") != "text":
                    refs.append(_as_ref(block, turn.attachments))
            except InputError as error:
                problems.append(str(error))
        try:
            update["words"] = _attach_named(turn, text, refs, problems)
        except InputError as error:
            problems.append(str(error))
        update["problem"] = " ".join(problems[:3]) or None
        if refs or problems:  # The same id replaces the message, so its bytes are not saved with every later turn.
            update["messages"] = [message.model_copy(update={"content": [{"type": "text", "text": text}, *refs]})]
    is_shortcut = picked == "video" and turn.settings.video_shortcut
    return Command(update=update, goto="video_specialist" if is_shortcut else "manager")


def _attach_named(turn: Turn, text: str, refs: list[Ref], problems: list[str]) -> str:
    """Adds to `refs` and `problems`, and gives the text without the names."""
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(f"A message may have {MAX_MESSAGE_CHARACTERS} characters.")
    known = {ref.get("name"): ref for ref in [*(ref for old in turn.messages[:-1] for ref in refs_in(old)), *refs]}
    folders, closed = turn.settings.allowed_folders, private_folders(turn.settings.home)
    named = NamedFiles(text, lambda name: known.get(name) or allowed_path(name, folders, closed))
    problems += named.problems
    for file in named.found:
        try:
            if not isinstance(file, Path):
                refs += [] if file in refs else [_as_ref(file, turn.attachments)]
            elif all(ref["path"] != str(file) for ref in refs):
                allowed_footage(file, folders, closed)
                refs.append(turn.attachments.attach(file))
        except InputError as error:
            problems.append(str(error))
    return named.text


def _as_ref(block: dict[str, Any], attachments: Attachments) -> Ref:
    """Only a reference's id is believed. Bytes come in the forms of LangChain, Agent Chat UI, OpenAI and Anthropic."""
    kind = str(block.get("type"))
    if kind.endswith("_ref"):
        return attachments.get(str(block.get("id"))).ref
    fields = dict(block)
    for inner in (block.get(kind), block.get("source"), block.get("metadata"), block.get("extras")):
        fields |= inner if isinstance(inner, dict) else {}

    def first(*keys: str) -> str:
        return next((fields[key] for key in keys if fields.get(key) and isinstance(fields[key], str)), "")

    name = first("filename", "name")[:200] or None
    payload, media_type = (
        first("base64", "data", "file_data", "url", kind),
        first("mime_type", "mimeType", "media_type"),
    )
    if payload.startswith("data:"):
        header, _, payload = payload.partition(",")
        media_type = header.removeprefix("data:").partition(";")[0]
    if len(payload) * 3 // 4 > MAX_INLINE_BYTES:
        raise InputError(f"{name or kind}: over {MAX_INLINE_BYTES >> 20} MB, too large for a message; name its path.")
    with suppress(binascii.Error, ValueError):
        if content := base64.b64decode(payload.replace("\n", ""), validate=True):
            return attachments.attach_bytes(content, media_type=media_type, name=name)
    raise InputError(f"{name or kind}: an attachment must hold its bytes as base64; links are not fetched.")

"""The manager reads each turn, with the chat model if one is named, and hands it to a specialist."""

from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from langgraph.types import Command

from cutgraph.agents.chat.client import Chat
from cutgraph.agents.chat.ledger import Ledger
from cutgraph.errors import InputError, ModelError
from cutgraph.events import new_event
from cutgraph.graph.conversation import wording
from cutgraph.graph.conversation.editing import current_edit
from cutgraph.graph.conversation.named_files import MARK
from cutgraph.graph.conversation.rules import read_turn
from cutgraph.graph.conversation.state import Intent
from cutgraph.graph.conversation.turn import Turn
from cutgraph.request import EditRequest
from cutgraph.timeline import Edit

HISTORY_MESSAGES = 12
HISTORY_CHARACTERS = 600
MOST_LISTED = 100

AfterManager = Literal["editing_specialist", "video_specialist", "__end__"]


def manager(turn: Turn) -> Command[AfterManager]:
    edit, picked = current_edit(turn), turn.state.get("picked")
    brings = {str(file.type) for file in turn.files} | ({"unusable"} if turn.state.get("problem") else set())
    intent = _ask_model(turn, edit)
    if not intent:
        intent = read_turn(turn.words, turn.memory, brings=brings, shot_count=len(edit.clips) if edit else 0)
        intent.action = "generate" if picked == "video" and intent.action != "undo" else intent.action
    if intent.action == "generate" and picked == "editing":
        intent.action = "talk"
    if intent.action == "talk" and not brings:
        usual = "help_with_clip" if turn.memory.topic != "montage" else "help_with_montage" if edit else "help"
        return Command(update=turn.reply(intent.reply or turn.phrase(usual)), goto="__end__")

    goto: AfterManager = "video_specialist" if intent.action == "generate" else "editing_specialist"
    turn.on_event(new_event("agent.thought", "plan", agent="manager", content=f"Over to the {goto.replace('_', ' ')}."))
    return Command(update={"intent": intent.model_dump()}, goto=goto)


def _ask_model(turn: Turn, edit: Edit | None) -> Intent | None:
    """None leaves the turn to the rules. They also take a message that is only files."""
    if not (turn.settings.endpoint("reasoning") and turn.words.replace(MARK, "").strip()):
        return None
    prompt = (files(__package__) / "manager.md").read_text(encoding="utf-8")
    with TemporaryDirectory() as folder:
        chat = Chat(turn.settings, Ledger(Path(folder)), prompts={"manager": prompt})
        try:
            return chat.ask(
                "manager", "reasoning", Intent, _material(turn, edit), check=lambda read: _check(turn, read)
            )
        except ModelError as error:
            turn.on_event(new_event("agent.thought", "plan", agent="manager", content=f"Going by the rules. {error}"))
            return None


def _material(turn: Turn, edit: Edit | None) -> dict[str, Any]:
    draft = turn.memory.draft
    return {
        "message": turn.words.replace(MARK, "[file]"),
        "attached": [{"type": file.type, "name": file.name} for file in turn.files[:MOST_LISTED]],
        "picked_specialist": turn.state.get("picked"),
        "history": [
            {"from": message.type, "text": message.text[:HISTORY_CHARACTERS]}
            for message in turn.messages[-HISTORY_MESSAGES - 1 : -1]
        ],
        "last_topic": turn.memory.topic,
        "has_footage": bool(draft.footage),
        "has_song": bool(draft.song),
        "montage": draft.model_dump(include={"instruction", "duration", "aspect", "pace"}),
        "shots": [
            {"shot": number, "start": round(clip.start, 1), "why": clip.reason}
            for number, clip in enumerate(edit.clips[:MOST_LISTED] if edit else [], 1)
        ],
    }


def _check(turn: Turn, intent: Intent) -> None:
    """A model may not spend money on its own idea, or on words in a file's name or an earlier turn."""
    spends = intent.clips_to_generate or (intent.action == "generate" and turn.state.get("picked") != "video")
    quote = intent.asked_to_generate.strip()
    if spends and not (quote and quote in turn.words and not wording.NOT_GENERATE.search(turn.words)):
        raise ValueError("Generate only if this message asks for it, and copy its words into asked_to_generate.")
    try:
        EditRequest.checked(intent.model_dump(include={"aspect", "resolution"}))
    except InputError as error:
        raise ValueError(str(error)) from error

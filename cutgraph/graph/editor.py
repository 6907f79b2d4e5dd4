"""The Editor subgraph: think, call tools, caption what they opened, and think again."""

import json
from typing import Any, Literal

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.tools import ToolException
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Overwrite

from cutgraph.agents import editor
from cutgraph.agents.dense_caption import caption_windows, ruled_out
from cutgraph.agents.editor_policy import OPEN
from cutgraph.agents.job import ChatModels, Job
from cutgraph.graph.nodes import as_node
from cutgraph.settings import Settings
from cutgraph.timeline import SourceRange
from cutgraph.tools.commit import LOCAL_EDITOR
from cutgraph.tools.desk import DeskState, Filled, Json
from cutgraph.tools.room import open_room


class EditorState(DeskState, total=False):
    ruled_out: list[Json]
    """Those of the forbidden ranges that a chat model's captions added."""


def build_editor(models: ChatModels) -> CompiledStateGraph[Any, Any, Any, Any]:
    builder = StateGraph(EditorState, Settings, output_schema=Filled)
    builder.add_node("think", as_node(think, models), input_schema=EditorState)
    builder.add_node("tools", ToolNode(editor.TOOLS, messages_key="scratch", handle_tool_errors=_tell_the_editor))
    builder.add_node("dense_caption", as_node(dense_caption, models), input_schema=EditorState)
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", _after_thinking, ["tools", END])
    builder.add_conditional_edges("tools", _after_tools, ["dense_caption", "think"])
    builder.add_edge("dense_caption", "think")
    return builder.compile(name="editor")


def think(job: Job, state: EditorState) -> Json:
    """Choose the next tool calls, or stop."""
    turn = editor.think(job, state)
    if not (turn and state.get("ruled_out") and _is_running_out(turn[-1])):
        return {"scratch": turn}
    # A caption's opinion is not worth a hole, or a shot that is off the subject. Start over without it.
    job.ledger.record_fallback("dense_caption", "it ruled out footage that the montage could not do without")
    forbidden = [span for span in state["forbidden_time_ranges"] if span not in state["ruled_out"]]
    afresh: EditorState = {**state, "forbidden_time_ranges": forbidden, "scratch": [], "is_last_resort": True}
    return {
        "scratch": Overwrite(editor.think(job, afresh)),
        "forbidden_time_ranges": Overwrite(forbidden),
        "ruled_out": [],
        "is_last_resort": True,
    }


def dense_caption(job: Job, state: EditorState) -> EditorState:
    """Describe the windows that were just opened, inside the tool's answer: some servers allow no user turn there."""
    room = open_room(job.settings, state["plan_file"])
    windows = [room.open(SourceRange(**span)) for span in state["opened"][state.get("captioned", 0) :]]
    captions = caption_windows(job, room, windows, locally=state.get("is_last_resort", False))
    seen, unusable = [], []
    for opened, caption in zip(windows, captions, strict=True):
        shot = room.catalogue.shot_at(opened.span.source, opened.span.source_start + opened.span.source_length_s / 2)
        seen.append({"shot": shot.id, **caption.model_dump(exclude={"window"})})
        unusable += [span.model_dump() for span in ruled_out(opened, caption)]
    answer = next(
        message
        for message in reversed(state["scratch"])
        if isinstance(message, ToolMessage) and message.name == OPEN and message.status == "success"
    )
    content = json.dumps(json.loads(answer.text) | {"captions": seen}, ensure_ascii=False)
    return {
        "scratch": [answer.model_copy(update={"content": content})],
        "captioned": len(state["opened"]),
        "forbidden_time_ranges": unusable,
        "ruled_out": [*state.get("ruled_out", []), *unusable],
    }


def _is_running_out(move: AnyMessage) -> bool:
    """Whether the local policy has found too little on the subject."""
    calls = move.tool_calls if isinstance(move, AIMessage) else []
    return move.name == LOCAL_EDITOR and all(call["args"].get("anywhere") for call in calls)


def _after_thinking(state: DeskState) -> str:
    last = state["scratch"][-1] if state.get("scratch") else None
    return "tools" if isinstance(last, AIMessage) and last.tool_calls else END


def _after_tools(state: DeskState) -> Literal["dense_caption", "think"]:
    return "dense_caption" if len(state.get("opened", [])) > state.get("captioned", 0) else "think"


def _tell_the_editor(mistake: ToolException) -> str:
    """Bad ids, times and arguments go back to the Editor. Any other error ends the run."""
    return str(mistake)

"""The Editor subgraph: think, call tools, caption what they opened, and think again."""

import json
from typing import Any, Literal

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import ToolException
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode

from cutgraph.agents import editor
from cutgraph.agents.dense_caption import caption_windows, ruled_out
from cutgraph.agents.job import ChatModels, Job
from cutgraph.graph.nodes import as_node
from cutgraph.settings import Settings
from cutgraph.timeline import SourceRange
from cutgraph.tools.desk import DeskState, Filled
from cutgraph.tools.room import open_room


def build_editor(models: ChatModels) -> CompiledStateGraph[Any, Any, Any, Any]:
    builder = StateGraph(DeskState, Settings, output_schema=Filled)
    builder.add_node("think", as_node(think, models), input_schema=DeskState)
    builder.add_node("tools", ToolNode(editor.TOOLS, messages_key="scratch", handle_tool_errors=_tell_the_editor))
    builder.add_node("dense_caption", as_node(dense_caption, models), input_schema=DeskState)
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", _after_thinking, ["tools", END])
    builder.add_conditional_edges("tools", _after_tools, ["dense_caption", "think"])
    builder.add_edge("dense_caption", "think")
    return builder.compile(name="editor")


def think(job: Job, state: DeskState) -> DeskState:
    return {"scratch": editor.think(job, state)}


def dense_caption(job: Job, state: DeskState) -> DeskState:
    room = open_room(job.settings, state["plan_file"])
    windows = [room.open(SourceRange(**span)) for span in state["opened"][state.get("captioned", 0) :]]
    captions = caption_windows(job, room, windows)
    seen = [
        {"shot": room.catalogue.shots_in(opened.span)[0].id, **caption.model_dump(exclude={"window"})}
        for opened, caption in zip(windows, captions, strict=True)
    ]
    return {
        "scratch": [HumanMessage(json.dumps({"what_the_opened_windows_show": seen}, ensure_ascii=False))],
        "captioned": len(state["opened"]),
        "forbidden_time_ranges": [
            span.model_dump() for pair in zip(windows, captions, strict=True) for span in ruled_out(*pair)
        ],
    }


def _after_thinking(state: DeskState) -> str:
    last = state["scratch"][-1] if state.get("scratch") else None
    return "tools" if isinstance(last, AIMessage) and last.tool_calls else END


def _after_tools(state: DeskState) -> Literal["dense_caption", "think"]:
    return "dense_caption" if len(state.get("opened", [])) > state.get("captioned", 0) else "think"


def _tell_the_editor(mistake: ToolException) -> str:
    """Bad ids, times and arguments go back to the Editor. Any other error ends the run."""
    return str(mistake)

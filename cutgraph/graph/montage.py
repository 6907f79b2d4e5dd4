"""The montage graph's wiring."""

from collections.abc import Mapping
from functools import partial
from typing import Any, get_args

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from cutgraph.agents.job import ChatModels
from cutgraph.graph import deconstruct, deliver, plan, review
from cutgraph.graph.approval import AfterApproval, approve_plan
from cutgraph.graph.assemble import REVIEWERS, assemble, resolve_conflicts
from cutgraph.graph.checkers import Checker
from cutgraph.graph.editor import build_editor
from cutgraph.graph.generate import AfterGenerating, generate_footage
from cutgraph.graph.nodes import Step, as_node
from cutgraph.graph.prepare import DECONSTRUCT, Beginning, prepare
from cutgraph.graph.reopen import reopen
from cutgraph.graph.state import Result, State
from cutgraph.request import EditRequest
from cutgraph.settings import Category, Settings

MontageGraph = CompiledStateGraph[Any, Any, Any, Any]
MOST_STEPS = 1000  # Inside a LangChain tool the graph would inherit a limit of 25.


def build_graph(
    model: BaseChatModel | None = None,
    *,
    models: ChatModels | None = None,
    checkers: Mapping[str, Checker] | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
) -> MontageGraph:
    """`model` serves every category and `models` single ones; both beat the settings. `checkers` join the gate's."""
    chat_models: ChatModels = {**dict.fromkeys(get_args(Category) if model else (), model), **(models or {})}  # type: ignore[dict-item]
    builder = StateGraph(State, Settings, input_schema=EditRequest, output_schema=Result)

    def add(step: Step, *, after: str | tuple[str, ...] = (), to: tuple[str, ...] | None = None) -> None:
        """`after` draws the edge into a node; `to` lists where it may send the run by a Command."""
        name = getattr(step, "func", step).__name__
        builder.add_node(name, as_node(step, chat_models), input_schema=State, destinations=to)
        # Branches that join are one step long, so plain edges do; a barrier would hide interrupts on the server.
        for source in [after] if isinstance(after, str) else after:
            builder.add_edge(source, name)

    builder.add_node(
        "prepare", partial(prepare, models=chat_models), input_schema=EditRequest, destinations=get_args(Beginning)
    )
    builder.add_edge(START, "prepare")
    add(reopen, to=("assemble", "render", "finish"))

    add(deconstruct.index_footage)
    add(deconstruct.transcribe)
    add(deconstruct.analyse_music)
    add(deconstruct.shot_caption, after=DECONSTRUCT, to=get_args(deconstruct.Describer))
    for describer in (deconstruct.scene_caption, deconstruct.vlog_scene_caption, deconstruct.character_identification):
        add(describer)
        builder.add_edge(describer.__name__, "shortlist")

    add(deconstruct.shortlist, to=("shot_caption", "audio_segment_selection", "finish"))
    add(plan.audio_segment_selection)
    add(plan.structure_proposal, after="audio_segment_selection")
    add(plan.hook_dialogue_selection, after="structure_proposal")
    add(plan.shot_plan, after="hook_dialogue_selection")
    add(approve_plan, after="shot_plan", to=get_args(AfterApproval))
    add(generate_footage, to=get_args(AfterGenerating))

    add(assemble, to=("editor", "save_edit"))
    builder.add_node("editor", build_editor(chat_models))
    add(resolve_conflicts, after="editor", to=("editor", *REVIEWERS, "save_edit"))

    add(review.protagonist_detection)
    add(review.aesthetic_analysis)
    add(partial(review.gate, extra_checkers=checkers or {}), after=REVIEWERS, to=("editor", "save_edit"))

    add(deliver.save_edit, to=("render", "finish"))
    add(deliver.render)
    add(deliver.finish, after="render")
    builder.add_edge("finish", END)
    return builder.compile(checkpointer, name="cutgraph").with_config(recursion_limit=MOST_STEPS)


graph = build_graph()

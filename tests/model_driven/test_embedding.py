"""The graph inside someone else's."""

import asyncio
import json
from dataclasses import dataclass

from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command
from typing_extensions import TypedDict

from cutgraph.graph import graph
from cutgraph.graph.runner import run
from cutgraph.settings import Settings
from tests.model_driven.small_job import full_timeline

THREAD = {"configurable": {"thread_id": "host"}}


@dataclass
class HostContext:
    customer: str


class HostState(TypedDict, total=False):
    order_number: int
    videos: list[str]
    audio: str
    instruction: str
    duration: float
    until: str
    approve_plan: bool
    shot_point: str


def host_of(node, state):
    builder = StateGraph(state, HostContext).add_node("montage", node).add_edge(START, "montage")
    return builder.compile(InMemorySaver())


def test_as_a_node_whose_interrupt_the_host_resumes(job):
    host, context = host_of(graph, HostState), HostContext("someone")
    paused = host.invoke(job | {"order_number": 7, "approve_plan": True}, THREAD, context=context)
    assert paused["__interrupt__"][0].value["type"] == "plan_approval"
    result = asyncio.run(host.ainvoke(Command(resume="approve"), THREAD, context=context))
    full_timeline(result)
    assert result["order_number"] == 7


def test_as_a_tool_with_more_steps_than_a_tool_is_allowed(serve, job):
    server = serve()

    @tool
    def make_montage(instruction: str) -> dict:
        """Cut the footage to the song."""
        return graph.invoke(job | {"instruction": instruction}, context=Settings(**server.settings))

    call = AIMessage("", tool_calls=[{"name": "make_montage", "args": {"instruction": "a big rabbit"}, "id": "1"}])
    host = host_of(ToolNode([make_montage]), MessagesState)
    messages = host.invoke({"messages": [call]}, THREAD | {"recursion_limit": 5})["messages"]
    assert len(messages) == 2
    assert {clip.chosen_by for clip in full_timeline(json.loads(messages[-1].text)).clips} == {"model"}


def test_the_runner_keeps_its_own_checkpoints_inside_a_hosts_node(job):
    def montage(state):
        return {"shot_point": run(job | {"approve_plan": True}, ask_user=lambda question: "approve")["shot_point"]}

    full_timeline(host_of(montage, HostState).invoke({"order_number": 7}, THREAD))

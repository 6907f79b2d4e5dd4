"""The LangGraph graphs. `graph` makes a montage, `assistant` does so from a conversation, and agents bind the tools."""

from cutgraph.graph.conversation.toolkit import build_tools
from cutgraph.graph.conversation.wiring import assistant, build_assistant
from cutgraph.graph.montage import build_graph, graph

__all__ = ["assistant", "build_assistant", "build_graph", "build_tools", "graph"]

"""The LangGraph graphs. `graph` makes a montage; `assistant` does the same from a conversation."""

from cutgraph.graph.conversation.wiring import assistant, build_assistant
from cutgraph.graph.montage import build_graph, graph

__all__ = ["assistant", "build_assistant", "build_graph", "graph"]

"""The LangGraph graphs. `graph` makes a montage; `assistant` does the same from a conversation."""

from cutgraph.graph.montage import build_graph, graph

__all__ = ["build_graph", "graph"]

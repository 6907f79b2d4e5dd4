"""Print the compiled graph as the Mermaid diagram that docs/architecture.md holds."""

from cutgraph.graph import graph


def mermaid() -> str:
    """Dotted edges are chosen at run time."""
    edges = sorted(graph.get_graph(xray=True).edges, key=lambda edge: (edge.source, edge.target))
    lines = [f"  {edge.source} {'-.->' if edge.conditional else '-->'} {edge.target}" for edge in edges]
    return "\n".join(["flowchart TD", *lines]).replace("__start__", "START").replace("__end__", "END").replace(":", "_")


if __name__ == "__main__":
    print(mermaid())

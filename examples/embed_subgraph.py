"""The assistant as one node of your own chat graph.

python examples/embed_subgraph.py FOLDER "cut trip/ to song.mp3: the sea, 20 seconds" "make it vertical"
"""

import sys
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from cutgraph.graph import assistant
from cutgraph.graph.conversation.turn import refs_in
from cutgraph.settings import Settings


def about(state: MessagesState) -> dict[str, Any]:
    return {"messages": [AIMessage("This chat hands video work to cutgraph.")]}


def route(state: MessagesState) -> str:
    return "about" if state["messages"][-1].text == "/about" else "video"


def converse(folder: Path, sentences: list[str]) -> None:
    builder = StateGraph(MessagesState, Settings)
    builder.add_node(about)
    builder.add_node("video", assistant)
    builder.add_conditional_edges(START, route, ["about", "video"])
    chat = builder.compile(InMemorySaver())

    for sentence in sentences:
        state = chat.invoke(
            {"messages": [HumanMessage(sentence)]},
            {"configurable": {"thread_id": "example"}},
            context=Settings(allowed_folders=[folder]),
        )
        reply = state["messages"][-1]
        print(reply.text, *(f"{ref['type']}: {ref['path']}" for ref in refs_in(reply)), sep="\n")


if __name__ == "__main__":
    converse(Path(sys.argv[1]), sys.argv[2:])

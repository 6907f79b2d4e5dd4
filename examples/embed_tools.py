"""cutgraph's tools, bound to your own agent. The model's address and key are OPENAI_BASE_URL and OPENAI_API_KEY.

python examples/embed_tools.py MODEL FOLDER "find the sunset in trip/, then cut 20 seconds to song.mp3"
"""

import sys
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from cutgraph.graph import build_tools
from cutgraph.settings import Settings


def ask(model: BaseChatModel, folder: Path, request: str) -> None:
    tools = build_tools(Settings(allowed_folders=[folder]))

    def think(state: MessagesState) -> dict[str, Any]:
        return {"messages": [model.bind_tools(tools).invoke(state["messages"])]}

    builder = StateGraph(MessagesState)
    builder.add_node(think)
    builder.add_node("tools", ToolNode(tools))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", tools_condition)
    builder.add_edge("tools", "think")

    for mode, item in builder.compile().stream({"messages": [HumanMessage(request)]}, stream_mode=["custom", "values"]):
        if mode == "custom" and item["type"] == "phase.start":
            print(f"{item['phase']}...")
        elif mode == "values":
            print(item["messages"][-1].text)


if __name__ == "__main__":
    ask(ChatOpenAI(model=sys.argv[1]), Path(sys.argv[2]), sys.argv[3])

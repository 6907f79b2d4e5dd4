"""The assistant graph's wiring."""

from collections.abc import Callable
from typing import Any, get_args

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import get_runtime

from cutgraph.errors import CutgraphError, StoppedError
from cutgraph.graph.conversation.apart import stop_token_of, until_cancelled
from cutgraph.graph.conversation.attachments import Attachments
from cutgraph.graph.conversation.context import AssistantSettings, assistant_settings
from cutgraph.graph.conversation.editing import editing_specialist
from cutgraph.graph.conversation.manager import AfterManager, manager
from cutgraph.graph.conversation.receive import AfterReceiving, receive
from cutgraph.graph.conversation.state import Input, Messages, State
from cutgraph.graph.conversation.turn import Turn
from cutgraph.graph.conversation.video import video_specialist
from cutgraph.stop import StopToken, watching


def build_assistant(checkpointer: BaseCheckpointSaver[Any] | None = None) -> CompiledStateGraph[Any, Any, Any, Any]:
    """A conversation is a `thread_id`. With no checkpointer, send the earlier messages back with each new one."""
    builder = StateGraph(State, AssistantSettings, input_schema=Input, output_schema=Messages)
    builder.add_node("receive", _as_node(receive), destinations=get_args(AfterReceiving))
    builder.add_node("manager", _as_node(manager), destinations=get_args(AfterManager))
    builder.add_node("editing_specialist", _as_node(editing_specialist))
    builder.add_node("video_specialist", _as_node(video_specialist))
    builder.add_edge(START, "receive")
    builder.add_edge("editing_specialist", END)
    builder.add_edge("video_specialist", END)
    return builder.compile(checkpointer, name="assistant")


def _as_node(step: Callable[[Turn], Any]) -> Runnable[State, Any]:
    """A mistake ends the turn with a reply, so that the conversation can go on."""

    def take_turn(state: State, config: RunnableConfig, stop: StopToken) -> Any:
        runtime = get_runtime()
        settings = assistant_settings(runtime.context)
        attachments = Attachments(settings.home, _conversation_id(state, config))
        turn = Turn(state, settings, attachments, runtime.stream_writer, stop)
        try:
            with watching(stop):
                return step(turn)
        except StoppedError:
            raise
        except (CutgraphError, OSError) as error:
            return turn.refuse(str(error))

    def now(state: State, config: RunnableConfig) -> Any:
        return take_turn(state, config, stop_token_of(config))

    async def awaited(state: State, config: RunnableConfig) -> Any:
        stop = stop_token_of(config)
        return await until_cancelled(lambda: take_turn(state, config, stop), stop)

    return RunnableLambda(now, afunc=awaited, name=step.__name__)


def _conversation_id(state: State, config: RunnableConfig) -> str:
    """Without a thread, a conversation is known by its first message, whose id LangGraph makes up."""
    thread_id = config.get("configurable", {}).get("thread_id")
    first_id = state["messages"][0].id if state["messages"] else None
    return f"\0{first_id}" if thread_id is None else str(thread_id)


assistant = build_assistant()

"""The actions as LangChain tools, for any agent to bind."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, ToolException, create_schema_from_function
from langgraph.config import get_stream_writer

from cutgraph.errors import CutgraphError, StoppedError
from cutgraph.events import Event
from cutgraph.graph.conversation.actions import Actions, Work
from cutgraph.graph.conversation.apart import stop_token_of, until_cancelled
from cutgraph.settings import Settings
from cutgraph.stop import StopToken


def build_tools(settings: Settings | None = None) -> list[BaseTool]:
    """`search_footage`, `make_montage`, `revise_montage` and, if a video model is named, `generate_clip`."""
    settings = settings or Settings()
    actions = Actions(settings)
    tools = [
        _as_tool("search_footage", actions.search),
        _as_tool("make_montage", actions.edit),
        _as_tool("revise_montage", actions.revise),
    ]
    return [*tools, _as_tool("generate_clip", actions.generate)] if settings.generation.model else tools


def _as_tool(name: str, action: Callable[..., Work]) -> BaseTool:
    """A mistake comes back as the tool's answer, so that the agent can put it right."""

    def carry_out(arguments: dict[str, Any], stop: StopToken) -> dict[str, Any]:
        try:
            return action(**arguments)(_stream_to_host, stop)
        except StoppedError:
            raise
        except (CutgraphError, OSError) as error:
            raise ToolException(str(error)) from error

    def now(config: RunnableConfig, **arguments: Any) -> dict[str, Any]:
        return carry_out(arguments, stop_token_of(config))

    async def awaited(config: RunnableConfig, **arguments: Any) -> dict[str, Any]:
        stop = stop_token_of(config)
        return await until_cancelled(lambda: carry_out(arguments, stop), stop)

    return StructuredTool(
        name=name,
        description=inspect.getdoc(action) or "",
        args_schema=create_schema_from_function(name, action),
        func=now,
        coroutine=awaited,
        handle_tool_error=True,
    )


def _stream_to_host(event: Event) -> None:
    with suppress(RuntimeError, KeyError):  # Outside a graph there is no stream.
        get_stream_writer()(event)

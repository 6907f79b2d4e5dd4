"""The commands that start a server: the web page and MCP."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from cutgraph.errors import InputError
from cutgraph.interfaces.cli.console import Terminal, terminal
from cutgraph.interfaces.cli.options import CHAT_MODELS, MACHINE, REPORTING, with_options

if TYPE_CHECKING:
    from cutgraph.settings import Settings

Allowed = Annotated[
    list[Path] | None,
    Option("--allow", metavar="FOLDER", help="A folder whose files may be used; by default this one. Repeat for more."),
]


@with_options(CHAT_MODELS, MACHINE, REPORTING)
def ui(
    allow: Allowed = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on.")] = 8765,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    **options: Any,
) -> None:
    """Make and revise montages on a local web page."""
    with terminal(options) as session, suppress(KeyboardInterrupt):
        settings = _ready_to_serve(session, allow)
        from cutgraph.interfaces.web.server import serve

        serve(settings, host=host, port=port, open_browser=browser)


@with_options(CHAT_MODELS, MACHINE, REPORTING)
def mcp(allow: Allowed = None, **options: Any) -> None:
    """Serve search, editing and generation to an MCP client, over standard input and output."""
    with terminal(options) as session, suppress(KeyboardInterrupt):
        settings = _ready_to_serve(session, allow)
        from cutgraph.interfaces.mcp_server import build_server

        build_server(settings).run()


def _ready_to_serve(session: Terminal, allow: list[Path] | None) -> "Settings":
    """A server draws no bars, and ends on Ctrl-C in its own way."""
    session.bars.stop()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    settings = session.settings
    folders = [folder.expanduser().resolve() for folder in allow or settings.allowed_folders or [Path.cwd()]]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder to allow.")
    return settings.model_copy(update={"allowed_folders": folders})

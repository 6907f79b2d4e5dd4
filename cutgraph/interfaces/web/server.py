"""Starting and stopping the workbench's server."""

import mimetypes
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from cutgraph.errors import CutgraphError, InputError
from cutgraph.interfaces.jobs import Jobs
from cutgraph.interfaces.web.gate import PUBLIC_PREFIX, Gate
from cutgraph.interfaces.web.routes import PAGE, router
from cutgraph.settings import Settings

ADDRESS_TO_OPEN = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def build_app(jobs: Jobs, host: str, token: str) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and browsers then refuse it.
    app = FastAPI(openapi_url=None)
    app.state.jobs = jobs
    app.include_router(router)
    app.mount(PUBLIC_PREFIX.rstrip("/"), StaticFiles(directory=PAGE))
    app.add_middleware(Gate, host=host, token=token)
    for kind in (CutgraphError, OSError, ClientDisconnect):
        app.add_exception_handler(kind, _refused)
    return app


def _refused(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"error": str(error)}, 400)


class Workbench:
    """A server that already listens at `address`. `run` blocks until Ctrl-C or `stop`."""

    def __init__(self, settings: Settings, host: str = "127.0.0.1", port: int = 0) -> None:
        for folder in settings.allowed_folders:
            if not folder.expanduser().is_dir():
                raise InputError(f"{folder}: cannot be allowed, because it is not a folder.")
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on {host}, port {port}: {error}; choose another with --port.") from error
        token, name = secrets.token_urlsafe(24), ADDRESS_TO_OPEN.get(host, host)
        self.address = f"http://{f'[{name}]' if ':' in name else name}:{self._socket.getsockname()[1]}/?token={token}"
        self.jobs = Jobs(settings)
        config = uvicorn.Config(
            build_app(self.jobs, host, token),
            lifespan="off",
            log_level="warning",  # The lines below that level hold addresses, and so the token.
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        try:
            with self._socket, suppress(KeyboardInterrupt):
                self._server.run([self._socket])
        finally:
            self.jobs.close()

    def stop(self) -> None:
        self._server.should_exit = True


def serve(settings: Settings, host: str = "127.0.0.1", port: int = 0, open_browser: bool = True) -> None:
    """Port 0 takes any free one."""
    workbench = Workbench(settings, host, port)
    print(f"The workbench is at {workbench.address}", flush=True)
    if open_browser:
        # A browser that runs in the terminal, or a first start of any other, would hold the server up.
        threading.Thread(target=webbrowser.open, args=[workbench.address], daemon=True).start()
    workbench.run()

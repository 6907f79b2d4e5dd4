"""Who may talk to the server: its own page, reached by its own name, with the token."""

import ipaddress
import secrets
import socket

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PUBLIC_PREFIX = "/page/"
"""Scripts and styles hold no secret, and a module's imports cannot carry a token."""

HEADERS = {
    # Media may come from anywhere, because a generated clip that failed to download is only a link.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self' https: http:;"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Gate:
    """ASGI middleware, so that it stands before the WebSocket too."""

    def __init__(self, app: ASGIApp, host: str, token: str) -> None:
        self.app, self.token = app, token
        self.is_on_every_address = host in ("0.0.0.0", "::")
        self.names = {"localhost", "127.0.0.1", "::1", host.lower()}
        self.names |= {socket.gethostname().lower()} if self.is_on_every_address else set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        if not refusal:
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await JSONResponse({"error": refusal}, 403)(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> str | None:
        host = connection.headers.get("host", "").lower()
        if not self._is_own(host):
            return "This server does not answer to that host name."
        if connection.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "Pages of other sites may not use this server."
        bearer = connection.headers.get("authorization", "").removeprefix("Bearer ")
        given = connection.query_params.get("token", bearer)
        if connection.scope["path"].startswith(PUBLIC_PREFIX) or secrets.compare_digest(
            given.encode(), self.token.encode()
        ):
            return None
        return "Open the whole address that `cutgraph ui` printed, with its token."

    def _is_own(self, host: str) -> bool:
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name in self.names
        return self.is_on_every_address or name in self.names  # Only a name can be rebound to this machine.

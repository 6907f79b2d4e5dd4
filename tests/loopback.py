"""A small HTTP server on loopback, on which the stand-ins for remote services are built."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    """A response. A body that is not bytes goes as JSON."""

    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)


HANG_UP = Http(0)
"""Close the connection without a word."""


@dataclass
class Received:
    method: str
    path: str
    headers: Message
    body: object


class LoopbackServer:
    """A context manager. Subclasses define `respond(received) -> Http`; what that raises is raised on leaving."""

    def __init__(self):
        self.requests = []
        self.closing = threading.Event()
        self._errors = []
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                owner._serve(self)

            do_POST = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def _serve(self, handler):
        sent = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        received = Received(handler.command, handler.path, handler.headers, json.loads(sent) if sent else None)
        self.requests.append(received)
        try:
            response = self.respond(received)
        except Exception as error:
            self._errors.append(error)
            response = Http(500, {"error": {"message": repr(error)}})
        if response is HANG_UP:
            return
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        with suppress(ConnectionError):  # the client may have stopped waiting
            handler.send_response(response.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **response.headers,
            }.items():
                handler.send_header(name, str(value))
            handler.end_headers()
            handler.wfile.write(body)

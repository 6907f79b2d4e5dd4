"""A workbench on a free loopback port, and a front end that speaks its protocol."""

import itertools
import json
import threading
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

from cutgraph.interfaces.web.server import Workbench
from tests.loopback import HANG_UP, LoopbackServer

PATIENCE_S = 240
_ids = itertools.count(1)


class Refused(Exception):
    pass


class Site:
    def __init__(self, workbench):
        self.address, self.settings = workbench.address, workbench.jobs.settings
        self.origin, self.token = self.address.split("/?token=")

    def http(self, route, method="GET", headers=None, content=None, **query):
        params = {"token": self.token, **query}
        return httpx.request(
            method, self.origin + route, params=params, headers=headers, content=content, timeout=60, trust_env=False
        )

    def socket(self, token=None, **options):
        address = f"{self.origin.replace('http', 'ws')}/ws?token={self.token if token is None else token}"
        return connect(address, proxy=None, max_size=None, open_timeout=60, **options)

    @contextmanager
    def client(self):
        with self.socket() as socket:
            yield Client(socket)


@contextmanager
def running(settings):
    workbench = Workbench(settings)
    thread = threading.Thread(target=workbench.run)
    thread.start()
    try:
        yield Site(workbench)
    finally:
        workbench.stop()
        thread.join()


class Client:
    def __init__(self, socket):
        self.socket, self.heard = socket, []

    def send(self, kind, conversation=None, **payload):
        request_id = f"request-{next(_ids)}"
        self.socket.send(json.dumps({"type": kind, "id": request_id, "conversation": conversation, "payload": payload}))
        return request_id

    def wait(self, request_id, kind, **wanted):
        """The payload of this request's first such message. Any other error raises Refused."""
        own = (message for message in self._from_the_start() if message["id"] == request_id)
        while True:
            message = next(own)
            if message["type"] == kind and wanted.items() <= message["payload"].items():
                return message["payload"]
            if message["type"] == "error":
                raise Refused(message["payload"]["error"])

    def _from_the_start(self):
        yield from self.heard
        while True:
            self.heard.append(json.loads(self.socket.recv(PATIENCE_S)))
            yield self.heard[-1]

    def call(self, kind, **payload):
        return self.wait(self.send(kind, **payload), f"{kind}.end")

    def events(self, request_id):
        return [m["payload"] for m in self.heard if (m["id"], m["type"]) == (request_id, "stream.event")]


class SilentModel(LoopbackServer):
    """A chat model that never answers, so that a job stays running until it is cancelled."""

    def __init__(self):
        super().__init__()
        self.was_asked = threading.Event()

    def respond(self, received):
        self.was_asked.set()
        self.closing.wait()
        return HANG_UP

from contextlib import ExitStack
from uuid import uuid4

import pytest

from cutgraph.graph.runner import run
from cutgraph.settings import Settings
from tests.chat.scripted_server import ScriptedServer
from tests.model_driven.sensible_model import sensible
from tests.model_driven.small_job import job  # noqa: F401


@pytest.fixture
def serve():
    """Start a sensible model, some of whose answers may be replaced. Its own name keeps its cached answers apart."""
    with ExitStack() as stack:

        def start(options=None, **answers):
            return stack.enter_context(ScriptedServer(sensible(**answers), model=uuid4().hex, **options or {}))

        yield start


@pytest.fixture
def edit(job):  # noqa: F811
    """Run the small job against a server. Keywords are fields of the request, or settings."""

    def run_job(server, *, on_event=lambda event: None, ask_user=None, **options):
        settings = {name: options.pop(name) for name in [*options] if name in Settings.model_fields}
        settings = (server.settings if server else {}) | settings
        return run(job | options, Settings(**settings), on_event=on_event, ask_user=ask_user)

    return run_job

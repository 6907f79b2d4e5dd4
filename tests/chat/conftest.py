from contextlib import ExitStack

import pytest

from cutgraph.agents.chat.client import Chat
from cutgraph.agents.chat.ledger import Ledger
from cutgraph.settings import Settings
from tests.chat.scripted_server import ScriptedServer, in_turn

PROMPTS = {"picker": "Pick the best shot.", "cutter": "Fill the slots."}


@pytest.fixture
def serve():
    """Start a server that gives these answers in turn, or runs this script."""
    with ExitStack() as stack:

        def start(*answers, **options):
            script = answers[0] if callable(answers[0]) else in_turn(*answers)
            return stack.enter_context(ScriptedServer(script, prompts=PROMPTS, **options))

        yield start


@pytest.fixture
def connect(tmp_path):
    def chat(server=None, *, run="run", models=None, prompts=PROMPTS, **settings):
        settings = {"home": tmp_path / "home", **(server.settings if server else {}), **settings}
        return Chat(Settings(**settings), Ledger(tmp_path / run), models, prompts)

    return chat

"""Servers that are limited, busy, dead or wrongly named, and the keys that go to them."""

import logging
import subprocess
import sys
import traceback

import pytest
from langchain_openai import ChatOpenAI

from cutgraph import stop
from cutgraph.agents.chat.ledger import Ledger
from cutgraph.agents.chat.models import NamedModel
from cutgraph.errors import ModelError, StoppedError
from cutgraph.settings import Endpoint
from tests.chat.questions import GOOD, commit, pick
from tests.chat.scripted_server import MODEL, Say, ScriptedServer, error, in_turn
from tests.loopback import HANG_UP, Http

KEY = "sk-very-secret-0123"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("cutgraph.agents.chat.connection.RETRY_PAUSES_S", (0, 0))


def test_with_no_model_nothing_is_sent_or_written(serve, connect, tmp_path, monkeypatch):
    server = serve(GOOD)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    chat = connect()
    chat.check_models()
    assert (chat.serves("reasoning"), pick(chat), chat.act("cutter", {}, [], [commit])) == (False, None, None)
    assert (chat.ledger.usage()["calls"], server.requests, list(tmp_path.iterdir())) == (0, [], [])


def test_importing_the_client_leaves_the_sdk_alone():
    code = "import sys, cutgraph.agents.chat.client; print({'openai', 'langchain_openai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_server_without_json_schema_is_remembered(serve, connect):
    server = serve(GOOD, json_schema=False)
    assert pick(connect(server)) and pick(connect(server), data={"again": True})
    assert ["response_format" in call.body for call in server.calls] == [True, False, False]
    assert '"shot"' in server.calls[-1].system


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "unknown variant `image_url`, expected `text`"),
        error(400, "messages[1].content must be a string"),
        error(404, "No endpoints found that support image input"),
        error(500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_a_text_only_model_goes_on_writing_while_the_seeing_goes_local(serve, connect, refusal):
    server = serve(lambda call: refusal if call.images else GOOD)
    chat = connect(server)
    assert pick(chat, "vision", images=[b"one"]) is None
    assert pick(chat, "video_vlm", images=[b"two"]) is None
    assert "takes no images" in chat.ledger.fallbacks()["picker"]
    assert (server.images, chat.serves("vision"), pick(chat).shot) == (1, False, 2)


@pytest.mark.parametrize("words", ["maximum context length is 4096", "image too large", "input image was flagged"])
def test_one_refused_request_does_not_condemn_the_model(serve, connect, words):
    server = serve(error(400, words), GOOD)
    chat = connect(server)
    assert pick(chat, "vision", images=[b"one"]) is None
    assert words in chat.ledger.fallbacks()["picker"]
    assert pick(chat, "vision", images=[b"two"]).shot == 2
    assert "response_format" in server.calls[1].body


@pytest.mark.parametrize(
    "trouble", [error(429, "slow down"), error(500, "oops"), error(503, "loading"), HANG_UP, Http(200, {})]
)
def test_passing_trouble_is_ridden_out_and_counted(serve, connect, trouble):
    server = serve(trouble, trouble, GOOD)
    chat = connect(server)
    assert pick(chat).shot == 2
    assert chat.ledger.usage()["calls"] == len(server.calls) == 3


def test_a_dead_server_is_soon_left_alone(serve, connect):
    server = serve(error(502, "bad gateway"))
    assert not any(pick(connect(server), data={"n": n}) for n in range(10))
    chat = connect(server)
    assert chat.act("cutter", {}, [], [commit]) is None
    assert len(server.calls) == 6
    assert "bad gateway" in chat.ledger.fallbacks()["cutter"]


@pytest.mark.parametrize("given", [False, True])
def test_a_time_out_is_tried_once_more(serve, connect, given):
    server = serve(lambda call: server.closing.wait() and GOOD)
    models = {"reasoning": ChatOpenAI(model=MODEL, base_url=server.url, api_key=KEY)} if given else None
    chat = connect(server, models=models, timeout_s=0.2)
    assert pick(chat) is None
    assert chat.ledger.usage()["calls"] == 2
    assert "timed out" in chat.ledger.fallbacks()["picker"]


@pytest.mark.parametrize("silent", [True, False], ids=["waiting for a reply", "waiting to retry"])
def test_the_stop_token_ends_a_wait(serve, connect, silent):
    token = stop.StopToken()

    def script(call):
        token.set()
        return server.closing.wait() and GOOD if silent else error(429, "later", retry_after_s=600)

    server = serve(script)
    with stop.watching(token), pytest.raises(StoppedError):
        pick(connect(server))
    assert len(server.calls) == 1


def test_the_cap_holds_across_threads_retries_and_repairs(serve, connect):
    server = serve(error(429, "busy"), "not JSON", GOOD)
    with stop.WorkerPool(6) as pool:
        replies = list(pool.map(lambda n: pick(connect(server, max_calls=7), data={"n": n}), range(12)))
    ledger = connect().ledger
    assert len(server.calls) == ledger.usage()["calls"] == 7
    assert sum(reply is not None for reply in replies) == 5
    assert "cap of 7 calls" in ledger.fallbacks()["picker"]


def test_the_cap_holds_for_a_given_model_that_would_retry_by_itself(serve, connect):
    server = serve(error(500, "oops"))
    model = ChatOpenAI(model=MODEL, base_url=server.url, api_key=KEY, max_retries=5, extra_body={"top_k": 3})
    assert pick(connect(models={"vision": model}, max_calls=2), "video_vlm") is None
    assert [call.body["top_k"] for call in server.calls] == [3, 3]


def test_no_more_than_300_images_are_sent(serve, connect):
    server = serve(GOOD)
    chat = connect(server)
    replies = [pick(chat, "vision", {"n": n}, images=[b"frame"] * 120) for n in range(3)]
    assert (replies[2], server.images, pick(chat).shot) == (None, 240, 2)
    assert "300 images" in chat.ledger.fallbacks()["picker"]


def test_the_ledger_knows_who_filled_what(tmp_path):
    for agent, way in [("a", "local"), ("b", "local"), ("b", "model"), ("b", "local"), ("a", "local")]:
        Ledger(tmp_path).record_filled(agent, way)
    assert Ledger(tmp_path).filled_by() == {"a": "local", "b": "both"}


def test_a_wrong_key_stops_at_once_and_is_never_shown(serve, connect, caplog):
    caplog.set_level(logging.INFO)
    server = serve(GOOD, key="another-key")
    chat = connect(server, api_key=KEY)
    for action in (chat.check_models, lambda: pick(chat)):
        with pytest.raises(ModelError, match="refused the API key") as raised:
            action()
        assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text
    assert len(server.calls) == 1


def test_an_echoed_key_reaches_no_reply_and_no_file(serve, connect, tmp_path):
    server = serve({"shot": 2, "why": KEY}, Say(KEY, [("commit", {"slot": KEY})]), error(500, KEY), key=KEY)
    chat = connect(server)
    said = [pick(chat, cache=True), chat.act("cutter", {}, [], [commit]), pick(chat, data={"n": 2})]
    stored = "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert "[key]" in stored and KEY not in stored + repr(said)


def test_a_wrong_name_or_path_stops_at_once(serve, connect):
    server = serve(Http(200, b"<html>Welcome</html>", {"Content-Type": "text/html"}))
    for mistake in ({"model": "scriptd"}, {"base_url": server.origin}, {}):
        with pytest.raises(ModelError, match="check the model's name and the address"):
            pick(connect(server, **mistake))
    assert len(server.requests) == 3


def test_a_closed_server_is_a_mistake_unless_it_was_there_before(connect):
    with ScriptedServer(in_turn(GOOD), lists_models=False, prompts={"picker": "Pick"}) as server:
        connect(server).check_models()
    assert [call.agent for call in server.calls] == ["model_check"]
    assert pick(connect(server)) is None
    fresh = connect(server, run="fresh")
    for action in (fresh.check_models, lambda: pick(fresh)):
        with pytest.raises(ModelError, match="cannot be reached"):
            action()


@pytest.mark.parametrize(
    "mistake",
    [
        {"base_url": "127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1:port"},
        {"base_url": f"http://me:{KEY}@127.0.0.1"},
        {"api_key": f"{KEY}\nmore"},
    ],
)
def test_a_malformed_address_or_key_is_refused_before_anything_is_sent(serve, connect, mistake):
    with pytest.raises(ModelError) as raised:
        connect(serve(GOOD), **mistake)
    assert KEY not in str(raised.value)


def test_each_key_goes_only_to_its_own_address(serve, connect, monkeypatch):
    main, seeing, stray = serve(GOOD, key=KEY), serve(GOOD), serve(GOOD)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-stray-key")
    monkeypatch.setenv("OPENAI_BASE_URL", stray.url)
    chat = connect(main, vision={"base_url": seeing.url})
    chat.check_models()
    assert pick(chat) and pick(chat, "vision")
    assert {request.headers["Authorization"] for request in seeing.requests} == {"Bearer none"}
    assert stray.requests == []


def test_the_openai_key_serves_openai_unless_it_was_set_for_another_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        monkeypatch.delenv(name, raising=False)
    assert NamedModel(Endpoint(model="gpt"), 1).key == KEY
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1/v1")
    with pytest.raises(ModelError, match="CUTGRAPH_BASE_URL"):
        NamedModel(Endpoint(model="gpt"), 1)

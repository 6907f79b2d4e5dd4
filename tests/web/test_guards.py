"""Who may talk to the server, and what they may reach."""

import io
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from cutgraph.errors import InputError
from cutgraph.graph.conversation.attachments import Attachments
from cutgraph.interfaces.web.payloads import Step
from cutgraph.interfaces.web.server import Workbench
from cutgraph.interfaces.web.steps import settings_for
from cutgraph.settings import Endpoint, Settings
from tests.web.client import Refused, running


def png():
    encoded = io.BytesIO()
    Image.new("RGB", (64, 48), "teal").save(encoded, "PNG")
    return encoded.getvalue()


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    """The allowed folder holds the store, as a home folder would."""
    allowed, outside = (tmp_path_factory.mktemp(name).resolve() for name in ("guarded", "outside"))
    for path in (allowed / "open.png", outside / "secret.png"):
        path.write_bytes(png())
    (allowed / "notes.txt").write_text("not media")
    (allowed / "links").mkdir()
    (allowed / "links/link.png").symlink_to(outside / "secret.png")
    (allowed / "links/folder").symlink_to(outside)
    return SimpleNamespace(allowed=allowed, outside=outside)


@pytest.fixture(scope="module")
def site(places):
    with running(Settings(home=places.allowed / "store", allowed_folders=[places.allowed])) as site:
        yield site


def test_it_listens_on_loopback_and_the_page_may_load_only_its_own_code(site):
    page = site.http("/")
    assert site.origin.startswith("http://127.0.0.1:") and page.status_code == 200
    assert "default-src 'none'; script-src 'self';" in page.headers["content-security-policy"]


@pytest.mark.parametrize("route", ["/", "/media/file", "/media/frame", "/media/shot", "/media/attachment", "/uploads"])
@pytest.mark.parametrize("token", ["", "wrong", "钥匙"])
def test_every_route_needs_the_token(site, route, token):
    assert site.http(route, token=token).status_code == 403


@pytest.mark.parametrize("header", [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}])
def test_other_hosts_and_origins_are_refused_even_with_the_token(site, header):
    assert site.http("/", headers=header).status_code == 403


def test_the_websocket_checks_token_origin_and_host(site):
    port = int(site.origin.rpartition(":")[2])
    with socket.create_connection(("127.0.0.1", port)) as to_site:
        attempts = [
            lambda: site.socket(token="wrong"),
            lambda: site.socket(origin="http://other.test"),
            lambda: site.socket(origin=f"http://127.0.0.1:{port + 1}"),
            lambda: connect(f"ws://other.test:{port}/ws?token={site.token}", sock=to_site, proxy=None),
        ]
        for attempt in attempts:
            with pytest.raises(InvalidStatus, match="403"), attempt():
                pass


@pytest.mark.parametrize(
    "name", ["{outside}/secret.png", "{allowed}/../{outside.name}/secret.png", "{allowed}/links/link.png", "open.png"]
)
def test_files_outside_are_neither_served_nor_used(site, client, places, name):
    path, inside = name.format(**vars(places)), str(places.allowed / "open.png")
    for route in ("/media/file", "/media/frame"):
        assert site.http(route, path=inside).status_code == 200
        assert "allowed folder" in site.http(route, path=path).json()["error"]
    side_files = ("beats", "subtitles", "ending", "font", "protagonist", "fromPlan", "fromEdit", "output")
    requests = [
        ("files.describe", {"paths": path}),
        ("video.frames", {"videoPath": path}),
        ("video.deconstruct", {"videoPath": path}),
        ("video.deconstruct", {"videoPath": inside, "audioPath": path}),
        ("video.assemble", {"shotPlan": path}),
        ("video.render", {"shotPoint": path}),
        ("chat.send", {"conversation": "one", "attachments": [path]}),
        *(("video.edit", {"videoPath": inside, "options": {option: path}}) for option in side_files),
    ]
    for kind, payload in requests:
        with pytest.raises(Refused, match="allowed folder"):
            client.call(kind, **payload)


def test_a_folder_shows_and_lends_nothing_that_links_outside(client, site, places):
    assert client.call("files.list", path=str(places.allowed / "links"))["entries"] == []
    assert client.call("files.list", path=str(places.allowed))["parent"] is None
    with pytest.raises(Refused, match="allowed folder"):
        client.call("files.list", path=str(places.outside))
    with pytest.raises(Refused, match="allowed folder"):
        client.call("video.deconstruct", videoPath=str(places.allowed / "links"))
    assert site.http("/media/file", path=str(places.allowed / "notes.txt")).status_code == 400


def test_an_attachment_is_served_only_to_its_conversation(site, client):
    path = site.http("/uploads", "PUT", content=png(), name="mine.png", conversation="one", private=True).json()["path"]
    ref = Attachments(site.settings.home, "one").attach(path)
    for route, query in [("/media/attachment", {"id": ref["id"]}), ("/media/file", {"path": path})]:
        assert site.http(route, conversation="one", **query).content == png()
        assert site.http(route, conversation="two", **query).status_code == 400
        assert site.http(route, **query).status_code == 400
    with pytest.raises(Refused, match="allowed folder"):
        client.call("chat.send", conversation="two", attachments=[path])


def test_an_upload_stays_in_the_store_is_kept_once_and_must_be_media(site):
    uploads = site.settings.home / "uploads"
    [path] = {site.http("/uploads", "PUT", content=png(), name=f"../../{'长' * 200}.png").json()["path"] for _ in "12"}
    refusal = site.http("/uploads", "PUT", content=b"words", name="film.mp4")
    assert refusal.status_code == 400 and refusal.json()["error"].startswith("film.mp4: ")
    assert [file for file in uploads.rglob("*") if file.is_file()] == [Path(path)]


@pytest.mark.parametrize("holder", ["main", "vision", "video_vlm"])
def test_a_key_never_follows_a_typed_address(holder):
    own, typed = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
    key = {"api_key": "the-key"} if holder == "main" else {holder: Endpoint(api_key="the-key")}
    configured = Settings(model="m", base_url=own, **key)
    for category in ("vision", "video_vlm"):
        chosen = settings_for(configured, Step.checked({"models": {category: {"model": "n", "baseUrl": typed}}}))
        assert (chosen.endpoint(category).base_url, chosen.endpoint(category).api_key) == (typed, None)
        assert chosen.endpoint("video_vlm").base_url == own or not chosen.endpoint("video_vlm").api_key
    renamed = settings_for(configured, Step.checked({"models": {"video_vlm": {"model": "n"}}})).endpoint("video_vlm")
    assert (renamed.base_url, renamed.api_key.get_secret_value()) == (own, "the-key")


def test_a_busy_port_and_a_missing_folder_are_one_line_errors(site, tmp_path):
    with pytest.raises(InputError, match="Cannot listen"):
        Workbench(Settings(), port=int(site.origin.rpartition(":")[2]))
    with pytest.raises(InputError, match="not a folder"):
        Workbench(Settings(allowed_folders=[tmp_path / "absent"]))

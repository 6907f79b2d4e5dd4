"""The page in a real browser, as a person would use it. Every test also fails on any console error."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from cutgraph.graph.checkers import CHECKERS, Verdict
from cutgraph.media.probe import probe
from tests.loopback import Http
from tests.web.client import PATIENCE_S, SilentModel

OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
MARKUP = "<img src=x onerror=alert(1)>"
LAPTOP, NARROW = {"width": 1366, "height": 768}, {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE.split(), "--disable-sync"])


@pytest.fixture
def page(browser, site):
    page, errors = browser.new_page(viewport=LAPTOP, reduced_motion="reduce"), []
    page.set_default_timeout(PATIENCE_S * 1000)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(site.address)
    expect(page.locator("[name=reasoning]")).to_have_attribute("placeholder", "On this computer")
    yield page
    page.context.close()
    assert errors == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def upload(page, opener, *paths):
    page.click(opener)
    with page.expect_file_chooser() as chooser:
        button(page, "Upload from this computer").click()
    chooser.value.set_files(paths)


def pick(page, *paths):
    page.locator("#add-files").press("Enter")
    for path in paths:
        page.locator("dialog").get_by_role("button", name=Path(path).name, exact=True).press("Enter")
    button(page, f"Add {len(paths)} files").press("Enter")
    expect(button(page, "Start")).to_be_enabled()


def plays(video):
    """Whether the picture really moves on."""
    return video.evaluate(
        """async (video) => {
          video.muted = true;
          video.currentTime = 0;
          await video.play();
          while (video.currentTime < 0.1) await new Promise(requestAnimationFrame);
          video.pause();
          return video.controls && video.videoWidth > 0;
        }"""
    )


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_upload_make_reload_play_swap_undo_and_download(page, files, tmp_path):
    expect(button(page, "Start")).to_be_disabled()
    upload(page, "#add-files", files.video, files.song)
    page.get_by_label("What should it show?").press_sequentially("a girl and a dragon")
    page.get_by_label("Length").fill("4")
    page.get_by_text("More settings").click()
    page.get_by_label("Let me approve the plan first").check()
    button(page, "Start").click()
    expect(page.locator("#frames img").first).to_be_visible()

    page.reload()
    button(page, "Approve").click()
    player, shots = page.locator("#player"), page.locator(".shot")
    expect(player).to_be_visible()
    expect(page.locator("#phases [data-state=done]")).to_have_count(5)
    expect(page.locator("#activity")).to_contain_text("puts shots on the timeline")
    assert plays(player)

    shots.first.press("ArrowRight")
    expect(shots.nth(1)).to_have_attribute("aria-current", "true")
    assert player.evaluate("video => video.currentTime") > 0.2
    first, second = (shots.nth(number).locator("img") for number in (0, 1))
    kept, replaced = first.get_attribute("src"), second.get_attribute("src")
    page.get_by_role("button", name="Swap in").first.press("Enter")
    expect(button(page, "Pinned")).to_be_visible()
    expect(page.locator("#draft")).to_be_visible()
    assert first.get_attribute("src") == kept and second.get_attribute("src") != replaced
    assert plays(player)

    with page.expect_download() as download:
        button(page, "Download").click()
    download.value.save_as(tmp_path / "montage.mp4")
    assert probe(tmp_path / "montage.mp4").height == probe(Path(files.video)).height

    button(page, "Undo").click()
    expect(second).to_have_attribute("src", replaced)
    button(page, "Ban").click()
    expect(second).not_to_have_attribute("src", replaced)

    banned_for = second.get_attribute("src")
    page.get_by_label("What to show instead").fill("a desert")
    button(page, "Replace").click()
    expect(second).not_to_have_attribute("src", banned_for)

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        button(page, "EDL").click()
    assert Path(download.value.path()).read_text().startswith("TITLE")

    page.get_by_role("searchbox").fill("snowy mountains")
    page.get_by_role("searchbox").press("Enter")
    page.locator("#hits .tile").first.click()
    button(page, "Use as shot 2").click()
    expect(button(page, "Pinned")).to_be_visible()
    assert fits(page)
    page.set_viewport_size(NARROW)
    assert fits(page)


def test_cancel_and_failure_by_keyboard_at_a_narrow_width(page, files):
    page.set_viewport_size(NARROW)
    pick(page, files.video, files.song)
    page.get_by_label("Length").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"cannot read '{MARKUP}'")

    page.get_by_label("Length").fill("4")
    page.get_by_text("Models", exact=True).press("Enter")
    with SilentModel() as model:
        page.get_by_label("Planning and editing").fill("slow")
        page.get_by_label("Server address").fill(model.origin)
        button(page, "Start").press("Enter")
        assert model.was_asked.wait(PATIENCE_S)
        expect(button(page, "Cancel")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("Cancelled")
    expect(button(page, "Start")).to_be_focused()
    assert fits(page)


def test_a_lost_connection_comes_back_to_the_reviewers_question(page, files, monkeypatch):
    monkeypatch.setitem(CHECKERS, "picky", lambda submission: Verdict(ok=False, score=0, reason=MARKUP))
    connections = []

    def relay(connection):
        connections.append(connection)
        connection.connect_to_server()

    page.route_web_socket(re.compile("/ws"), relay)
    page.reload()
    expect(page.locator("[name=reasoning]")).to_have_attribute("placeholder", "On this computer")
    pick(page, files.video, files.song)
    page.get_by_label("Length").fill("4")
    page.get_by_text("More settings").click()
    page.get_by_label("When a shot fails review").select_option("ask-user")
    button(page, "Start").click()
    expect(page.locator("#question")).to_contain_text(MARKUP)
    connections[0].close()
    button(page, "Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("The review failed")
    expect(page.locator("#activity")).to_contain_text(MARKUP)
    assert len(connections) == 2


def test_a_dropped_file_is_uploaded_and_names_stay_text(page, files, media):
    tiny = (media / "devices/samsung_slow_motion.mp4").read_bytes()
    (files.folder / f"{MARKUP}.mp4").write_bytes(tiny)
    drop = page.evaluate_handle(
        """(bytes) => {
          const drop = new DataTransfer();
          drop.items.add(new File([new Uint8Array(bytes)], "dropped.mp4"));
          return drop;
        }""",
        list(tiny),
    )
    page.dispatch_event("#add-files", "drop", {"dataTransfer": drop})
    expect(page.locator("#footage")).to_contain_text("dropped.mp4")
    pick(page, f"{MARKUP}.mp4", files.song)
    expect(page.locator("#footage")).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_chat_makes_a_montage_that_opens_in_the_timeline(page, files):
    button(page, "Chat").click()
    upload(page, "#attach", files.video, files.song)
    expect(page.locator("#attachments li")).to_have_count(2)
    page.get_by_label("Message").press_sequentially("a 4 second montage of a girl and a dragon")
    page.get_by_label("Message").press("Enter")
    expect(page.locator("#chat-status")).not_to_be_empty()
    page.reload()
    assert plays(page.locator(".message.assistant video"))
    button(page, "Open in timeline").click()
    expect(page.locator(".shot img").first).to_be_visible()


def test_a_generated_clip_that_is_only_a_link_still_gets_a_player(page, wan):
    wan.storage.faults = [Http(500)] * 100
    button(page, "Chat").click()
    page.get_by_label("Specialist").select_option("video")
    page.get_by_label("Message").fill(f"a kite {MARKUP}")
    button(page, "Send").click()
    video = page.locator(".message.assistant video")
    expect(video).to_have_attribute("src", re.compile(re.escape(wan.link(0))))
    expect(page.locator(".message.user")).to_contain_text(MARKUP)
    wan.storage.faults = []
    assert plays(video)

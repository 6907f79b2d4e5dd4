import base64
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.messages import HumanMessage

from cutgraph.errors import StoppedError
from cutgraph.graph import assistant
from cutgraph.media.probe import probe
from cutgraph.retrieval.edits import load_edit
from cutgraph.retrieval.store import Store
from cutgraph.stop import StopToken
from tests.assistant.studio import Person
from tests.chat.scripted_server import ScriptedServer, error, in_turn


@pytest.fixture(scope="module")
def talk(material):
    person = Person(allowed_folders=[material.folder])
    song = {"type": "audio", "mime_type": "audio/wav", "base64": base64.b64encode(material.song.read_bytes()).decode()}
    return SimpleNamespace(
        person=person,
        opening=person.says(f"Make a fast-paced 5 second montage from {material.footage}"),
        first=person.says("", song),
        swapped=person.says("swap shot 2 for a close-up"),
        vertical=person.says("改成竖屏"),
        mistake=person.says("swap shot 99"),
        slower=person.says("slower"),
        undone=person.says("undo"),
        undone_twice=person.says("undo"),
    )


def edit_of(reply):
    assert reply.video, reply.text
    return load_edit(Store(Person().settings.home), reply.video["edit_id"])


def spans(reply):
    return [(clip.source, clip.source_start) for clip in edit_of(reply).clips]


def test_it_asks_for_the_song_and_remembers_the_rest(talk):
    assert "song" in talk.opening.text and not talk.opening.video
    assert edit_of(talk.first).brief.pace == "fast" and abs(edit_of(talk.first).duration_s - 5) <= 1.1


def test_the_answer_has_the_storyboard_and_the_video(talk):
    video, path = talk.first.video, Path(talk.first.video["path"])
    assert (video["media_type"], video["size_bytes"]) == ("video/mp4", path.stat().st_size)
    assert video["duration_s"] == pytest.approx(probe(path).duration_s, abs=0.01)
    assert path.is_relative_to(talk.person.settings.home) and talk.person.attachments.resolve(video["id"]) == path
    assert talk.first.image.keys() == video.keys() and probe(Path(talk.first.image["path"])).kind == "photo"


def test_progress_is_streamed_and_the_editors_messages_are_not(talk):
    started = [event["phase"] for event in talk.first.events if event["type"] == "phase.start"]
    assert list(dict.fromkeys(started)) == ["deconstruct", "plan", "assemble", "review", "render"]
    assert talk.first.nodes == ["receive", "manager", "editing_specialist"]
    assert [message.text for message in talk.first.streamed if message.type != "human"] == [talk.first.text]


def test_attached_bytes_leave_the_history_as_a_reference(talk):
    assert [block["type"] for block in talk.first.asked.content] == ["text", "audio_ref"]


def test_a_swap_changes_one_shot(talk):
    changed = [old != new for old, new in zip(spans(talk.first), spans(talk.swapped), strict=True)]
    assert [number for number, differs in enumerate(changed, 1) if differs] == [2]


def test_vertical_keeps_the_cut_and_answers_in_chinese(talk):
    info = probe(Path(talk.vertical.video["path"]))
    assert info.height > info.width and spans(talk.vertical) == spans(talk.swapped) and "镜头" in talk.vertical.text


def test_slower_keeps_the_shape_and_outlives_a_mistake(talk):
    assert "no shot 99" in talk.mistake.error
    assert len(spans(talk.slower)) < len(spans(talk.vertical))
    assert edit_of(talk.slower).canvas == edit_of(talk.vertical).canvas


def test_undo_walks_back(talk):
    assert (talk.undone.video, talk.undone_twice.video) == (talk.vertical.video, talk.swapped.video)


def test_without_a_checkpointer_the_messages_are_the_memory(material):
    context = {"allowed_folders": [material.folder]}
    messages = assistant.invoke({"messages": [("user", "use song.wav")]}, context=context)["messages"]
    assert "footage" in messages[-1].text
    messages = assistant.invoke({"messages": [*messages, HumanMessage("slower")]}, context=context)["messages"]
    assert messages[-1].text.startswith("Which footage")


def test_a_wrong_name_loses_nothing_else(material):
    person = Person(allowed_folders=[material.folder])
    assert "snog.wav: no such file" in person.says("cut 'my trip/take 0.mp4' to snog.wav").error
    assert person.says("vertical").text.startswith("Which song")


def test_the_stop_token_ends_a_turn(material):
    person = Person(allowed_folders=[material.folder])
    person.config["configurable"]["stop"] = stop = StopToken()
    stop.set()
    with pytest.raises(StoppedError):
        person.says('cut "my trip" to song.wav')


def test_a_model_routes_and_sees_the_history(material):
    answers = in_turn({"action": "edit", "instruction": "kites"}, {"action": "talk", "reply": "It is about kites."})
    with ScriptedServer(answers) as chat:
        person = Person(allowed_folders=[material.folder], **chat.settings)
        assert person.says('les cerfs-volants de "my trip"').text.startswith("Which song")
        assert person.says("de quoi parle-t-il").text == "It is about kites."
    assert chat.calls[0].data["attached"] == [{"type": "folder_ref", "name": "my trip"}]
    assert chat.calls[1].data["montage"]["instruction"] == "kites" and len(chat.calls[1].data["history"]) == 2


@pytest.mark.parametrize("answer", ["no JSON here", error(401, "bad key")], ids=["nonsense", "refusal"])
def test_the_rules_take_over_from_a_failing_model(material, answer):
    with ScriptedServer(in_turn(answer)) as chat:
        reply = Person(allowed_folders=[material.folder], **chat.settings).says("kites, to song.wav")
    assert chat.calls and reply.text.startswith("Which footage")


@pytest.mark.parametrize("quote", ["", "generate a kite"])
def test_a_model_cannot_order_a_clip_that_nobody_asked_for(video_service, quote):
    with ScriptedServer(in_turn({"action": "generate", "asked_to_generate": quote})) as chat:
        assert not Person(**chat.settings).says("something with kites").video
    assert not video_service.requests


def test_a_model_delegates_a_clip_that_was_asked_for(video_service):
    with ScriptedServer(in_turn({"action": "generate", "asked_to_generate": "génère un clip"})) as chat:
        assert Person(**chat.settings).says("génère un clip de la mer").video["path"]


def test_a_generated_clip_can_take_a_shots_place(talk, video_service):
    talk.person.settings.video_endpoint = video_service.endpoint()
    clip = talk.person.says("generate a clip of a kite").video
    assert video_service.jobs[0].picture is None  # The storyboards are no first frames.
    (first, _), *others = spans(talk.person.says("swap shot 1 for the new clip"))
    assert first == clip["path"] and others == spans(talk.swapped)[1:]

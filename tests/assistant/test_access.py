import shutil

import pytest

from cutgraph.errors import InputError
from cutgraph.graph.conversation.access import allowed_footage
from tests.assistant.studio import Person


@pytest.fixture
def allowed(tmp_path, material):
    folder = tmp_path / "allowed"
    folder.mkdir()
    shutil.copy(material.take, folder / "own.mp4")
    shutil.copy(material.take, tmp_path / "secret.mp4")
    (folder / "link.mp4").symlink_to(tmp_path / "secret.mp4")
    (folder / "up").symlink_to(tmp_path)
    return folder


@pytest.mark.parametrize(
    "name", ["../secret.mp4", "link.mp4", "up/secret.mp4", "{0}/secret.mp4", "{0}/none.mp4", "{0}"]
)
def test_a_path_outside_is_refused_whether_or_not_it_exists(allowed, name):
    reply = Person(allowed_folders=[allowed]).says(f"use {name.format(allowed.parent)}")
    assert "outside the allowed folders" in reply.error and len(reply.asked.content) == 1


def test_nothing_is_allowed_by_default(material):
    assert "CUTGRAPH_ALLOWED_FOLDERS" in Person().says(f"use {material.song}").error


def test_links_that_leave_a_folder_are_left_out(allowed):
    assert allowed_footage(allowed, [allowed]) == [allowed / "own.mp4"]


def test_subtitles_that_link_outside_are_not_read(allowed, tmp_path):
    (tmp_path / "secret.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nsecret\n")
    (allowed / "own.srt").symlink_to(tmp_path / "secret.srt")
    assert "outside" in Person(allowed_folders=[allowed]).says("use own.mp4").error


def test_another_conversation_cannot_read_an_attachment(material, session_home):
    owner, other = Person(), Person(allowed_folders=[session_home])
    ref = owner.attachments.attach_bytes(material.red.read_bytes(), media_type="image/png")
    assert not owner.says("use this", ref).error
    assert "no attachment" in other.says("use this", ref).error
    assert "outside" in other.says(f"use {ref['path']}").error
    for attachment_id in (ref["id"], f"../{owner.attachments.folder.name}/{ref['id']}"):
        with pytest.raises(InputError):
            other.attachments.resolve(attachment_id)


def test_a_references_path_is_not_believed(material):
    person = Person()
    ref = person.attachments.attach(material.red)
    assert person.says("use this", ref | {"path": str(material.blue)}).asked.content[1] == ref


@pytest.mark.parametrize(
    ("block", "problem"),
    [
        ({"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}, "links are not fetched"),
        ({"type": "file", "data": "aGVsbG8=", "metadata": {"filename": "../../notes.mp4"}}, "../../notes.mp4: "),
    ],
)
def test_an_unusable_attachment_is_named_and_not_kept(block, problem):
    person = Person()
    assert problem in person.says("use this", block).error
    assert not list(person.attachments.folder.rglob("*.*"))

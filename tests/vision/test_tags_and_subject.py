import json

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from cutgraph.perception.following import follow_subject
from cutgraph.perception.subject import locate, photo_presence, photo_query
from cutgraph.perception.tags import Tagger


@pytest.fixture(scope="module")
def vectors(model, pictures):
    return dict(zip(pictures, model.embed_images(pictures.values(), fast=True), strict=True))


@pytest.fixture(scope="module")
def tags(model, vectors):
    return dict(zip(vectors, Tagger(model).tag(np.array(list(vectors.values()))), strict=True))


@pytest.fixture(scope="module")
def views(model, pictures):
    names = ["rabbit on the right", "rabbit on the left", "rabbit and squirrel", "person", "empty car park"]
    return dict(zip(names, model.view(pictures[name] for name in names), strict=True))


def holds(box, x, y):
    return box.left < x < box.right and box.top < y < box.bottom


def test_a_text_card_and_a_blank_screen_are_graphics(model):
    card = Image.new("RGB", (400, 225), "navy")
    ImageDraw.Draw(card).text((200, 112), "Our Summer\nChapter One", anchor="mm", font_size=40)
    vectors = model.embed_images([np.asarray(card), np.zeros((225, 400, 3), np.uint8)], fast=True)
    assert [tags.graphic > 0.5 for tags in Tagger(model).tag(vectors)] == [True, True]
    assert Tagger(model).tag(vectors[:0]) == []


def test_only_titles_and_credits_are_graphics(tags):
    assert {name for name, each in tags.items() if each.graphic > 0.5} == {"credits with a character", "logo"}


def test_only_bare_places_are_empty(tags):
    assert {name for name, each in tags.items() if each.empty > 0.5} == {"empty room", "empty car park"}


def test_tags_describe_the_picture_in_plain_values(tags):
    assert tags["desert"].place == "desert"
    assert tags["person"].time_of_day == "indoors"
    assert "rabbit" in tags["rabbit's face"].entities
    assert tags["meadow"].action == ""
    assert tags["meadow"].shot_size < 0.3 < 0.5 < tags["rabbit's face"].shot_size
    assert json.loads(json.dumps(tags["car"]._asdict()))["entities"][0] == "car"


@pytest.mark.parametrize(
    ("text", "shown", "not_shown"),
    [
        ("the big rabbit", ["rabbit's face", "rabbit on the right"], ["meadow", "dragon", "person"]),
        ("兔子", ["rabbit's face"], ["meadow", "dragon", "person"]),
        ("people", ["person", "girl"], ["empty room", "meadow", "empty car park"]),
        ("dragon", ["dragon"], ["desert", "car", "rabbit's face"]),
        ("cars", ["car"], ["empty car park", "person"]),
    ],
)
def test_presence_tells_what_is_there_from_what_is_not(model, vectors, text, shown, not_shown):
    chances = Tagger(model).presence(np.array([vectors[name] for name in shown + not_shown]), text)
    assert list(chances > 0.5) == [True] * len(shown) + [False] * len(not_shown)


def test_what_the_footage_lacks_is_present_nowhere(model, vectors):
    assert Tagger(model).presence(np.array(list(vectors.values())), "a submarine").max() < 0.3


@pytest.mark.parametrize(
    ("name", "head"),
    [("rabbit on the right", (0.78, 0.25)), ("rabbit on the left", (0.15, 0.4)), ("person", (0.58, 0.1))],
)
def test_the_main_subjects_head_survives_an_upright_crop(model, views, name, head):
    box = locate(views[name], None, model)
    assert holds(box, *head)
    assert abs(box.centre[0] - head[0]) < 0.1


def test_a_bare_place_has_no_subject(model, views):
    assert locate(views["empty car park"], None, model) is None


def test_words_choose_between_two_subjects(model, views):
    queries = model.embed_texts(["the big rabbit", "a squirrel"])
    rabbit, squirrel = (locate(views["rabbit and squirrel"], query, model) for query in queries)
    assert rabbit.centre[0] < 0.55 < squirrel.centre[0]


def test_a_shot_with_two_subjects_stays_on_one_of_them(model, pictures):
    rabbit, person = (cv2.resize(pictures[name], (200, 224)) for name in ("rabbit's face", "girl"))
    gap = np.full((224, 200, 3), 140, np.uint8)
    dimmed = [np.hstack([rabbit // left, gap, person // right]) for left, right in [(1, 3), (3, 1)] * 2]
    sides = {round(2 * box.centre[0]) for box in follow_subject(model.view(dimmed), None, model) if box}
    assert sides in ({0}, {2})


def test_scenery_is_not_followed(model, pictures):
    views = model.view([pictures["meadow"], pictures["empty car park"]])
    assert follow_subject(views, model.embed_texts(["a calm landscape"])[0], model) == [None, None]


def test_a_photo_finds_its_subject_in_other_shots(model, pictures, views, vectors):
    query = photo_query(model, pictures["rabbit's face"])
    assert holds(locate(views["rabbit on the right"], query, model), 0.78, 0.3)
    assert list(photo_presence([views["rabbit and squirrel"], views["person"]], query) > 0.5) == [True, False]
    assert photo_presence(np.array([vectors["dragon"], vectors["meadow"]]), query).max() < 0.5

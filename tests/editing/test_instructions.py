"""Reading what people type."""

import pytest

from cutgraph.agents.instruction import read_brief
from cutgraph.notation import parse_aspect, parse_resolution, parse_seconds
from cutgraph.request import EditRequest


@pytest.mark.parametrize(
    ("instruction", "clauses", "expected"),
    [
        ("first the forest, then three mice, end on the owl", ["the forest", "three mice", "the owl"], {}),
        ("Start with the sky and finish on a fox", ["the sky", "", "a fox"], {}),
        ("先是森林，然后是蝴蝶，最后以大兔子结尾", ["森林", "蝴蝶", "大兔子"], {"protagonist": None}),
        ("empty streets with no people in them", ["empty streets"], {"exclusions": ["people"]}),
        ("hikers, no cars and no bikes, no titles", ["hikers"], {"exclusions": ["cars", "bikes"]}),
        ("宁静的森林风景，不要动物", ["森林风景"], {"exclusions": ["动物"], "pace": "slow"}),
        ("something nostalgic", [], {"pace": "slow"}),
        ("Make a fast-paced highlight reel of our trip", [], {"pace": "fast"}),
        ("a slow montage of mountains", ["mountains"], {"pace": "slow"}),
        ("fast cars at night", ["fast cars at night"], {"pace": "normal"}),
        ("waves in slow motion", ["waves"], {"pace": "normal", "slow_motion": True}),
        ("the best moments, in chronological order", [], {"chronological": True}),
        ("Open with a line of dialogue, then dragons", ["dragons"], {"hook": True}),
        ("the closing credits", ["the closing credits"], {"allows_graphics": True}),
    ],
)
def test_an_instruction_becomes_a_brief(instruction, clauses, expected):
    brief = read_brief(EditRequest(instruction=instruction))
    assert [clause.text for clause in brief.clauses] == clauses
    assert brief.model_dump(include=set(expected)) == expected


@pytest.mark.parametrize(
    ("instruction", "name"),
    [
        ("my dog at the beach", "my dog"),
        ("Joker dances on the stairs", "Joker"),
        ("大兔子复仇", "大兔子"),
        ("butterflies and flowers", None),
        ("the rabbit, then the squirrel", None),
    ],
)
def test_the_protagonist_is_whoever_the_whole_sentence_is_about(instruction, name):
    protagonist = read_brief(EditRequest(instruction=instruction)).protagonist
    assert (protagonist and protagonist.name) == name


@pytest.mark.parametrize("typed", [90, "90", " 90s ", "1:30", "0:01:30", "1m30s", "1 min 30 sec", "1.5m", "１：３０"])
def test_ways_to_type_ninety_seconds(typed):
    assert parse_seconds(typed) == 90


@pytest.mark.parametrize("typed", ["1:75", "1,5", "-3", "nan", "1m30", ""])
def test_an_unclear_time_is_refused(typed):
    with pytest.raises(ValueError, match="1m30s"):
        parse_seconds(typed)


def test_shapes_and_sizes():
    assert {parse_aspect(typed) for typed in ("9:16", "9x16", "9 × 16", "9/16", "Vertical")} == {9 / 16}
    assert [parse_resolution(typed) for typed in ("720p", "4K", "1080x1920")] == [720, 2160, (1080, 1920)]

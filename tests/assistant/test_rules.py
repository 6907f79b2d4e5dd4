import pytest

from cutgraph.errors import InputError
from cutgraph.graph.conversation.named_files import MARK, NamedFiles
from cutgraph.graph.conversation.rules import read_turn
from cutgraph.graph.conversation.state import Draft, Memory

CUT = Memory(draft=Draft(footage=["a"], song="b", instruction="the rabbit"), montage=["c", "d"], is_cut=True)
FILES = {"video_ref", "audio_ref"}


def read(words, memory, brings=()):
    intent = read_turn(words.replace("@", MARK), memory, brings=set(brings), shot_count=9 if memory.montage else 0)
    stated = intent.model_dump(exclude_defaults=True)
    return stated if intent.action != "edit" else {key: stated[key] for key in stated if key != "action"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("swap shot 4 for a close-up", {"replace": [{"shot": 4, "description": "a close-up"}]}),
        ("Could you replace the last shot with the sunset?", {"replace": [{"shot": 9, "description": "the sunset"}]}),
        ("I don't like shots 2 and 5", {"replace": [{"shot": 2}, {"shot": 5}]}),
        ("change the third shot to something else", {"replace": [{"shot": 3}]}),
        (
            "swap shot 1 for a bird and shot two for a tree",
            {"replace": [{"shot": 1, "description": "a bird"}, {"shot": 2, "description": "a tree"}]},
        ),
        ("swap shot 2 and make it vertical", {"replace": [{"shot": 2}], "aspect": "9:16"}),
        ("把第四个镜头换成特写", {"replace": [{"shot": 4, "description": "特写"}]}),
        ("shot 3 is too dark", {"replace": [{"shot": 3}]}),
        ("use a close-up for shot 4", {"replace": [{"shot": 4, "description": "a close-up"}]}),
        ("I love shot 1, but swap shot 2", {"replace": [{"shot": 2}]}),
        ("hmm, that is not quite right", {}),
        ("back to landscape", {"aspect": "16:9"}),
        ("make it vertical", {"aspect": "9:16"}),
        ("Now make it square, please", {"aspect": "1:1"}),
        ("can I have it in 4:5 at 720p?", {"aspect": "4:5", "resolution": "720p"}),
        ("改成竖屏", {"aspect": "9:16"}),
        ("slower", {"pace": "slower"}),
        ("It's too slow.", {"pace": "faster"}),
        ("Nice! Can you make the cuts a bit slower?", {"pace": "slower"}),
        ("节奏慢一点", {"pace": "slower"}),
        ("make it 15 seconds", {"duration": 15}),
        ("a bit longer", {"duration": "longer"}),
        ("use the whole song", {"duration": "full"}),
        ("改成二十秒", {"duration": 20}),
        ("no people", {"instruction": "the rabbit. no people"}),
        ("add more of the butterfly", {"instruction": "the rabbit. the butterfly"}),
        ("make it about the town square instead", {"instruction": "the town square"}),
        ("another take", {"another_take": True}),
        ("generate it again", {"another_take": True}),
        ("重新生成", {"another_take": True}),
        ("undo", {"action": "undo"}),
        ("please undo that", {"action": "undo"}),
        ("撤销", {"action": "undo"}),
        ("thanks, looks great!", {"action": "talk"}),
        ("what can you generate?", {"action": "talk"}),
        ("generate a clip of a kite", {"action": "generate"}),
        ("生成一段海浪的视频", {"action": "generate"}),
        ("generate 2 clips for what is missing", {"clips_to_generate": 2}),
    ],
)
def test_follow_ups(words, expected):
    assert read(words, CUT) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", {}),
        ("Here is my footage and the song.", {}),
        ("footage: @ song: @", {}),
        ("Cut @ to @: the rabbit takes revenge, 8 seconds", {"instruction": "the rabbit takes revenge", "duration": 8}),
        ("Use @ and @. A portrait of the 80s", {"instruction": "A portrait of the 80s"}),
        ("one minute of surfing from @ with @", {"instruction": "surfing", "duration": 60}),
        ("generate a video from these", {}),
        (
            "Use the attached footage and song to make an 8-second montage about a fox",
            {"instruction": "a fox", "duration": 8},
        ),
        ("用@和@剪一个10秒的竖屏混剪", {"duration": 10, "aspect": "9:16"}),
        ("用这些素材和这首歌，兔子复仇", {"instruction": "兔子复仇"}),
    ],
)
def test_first_messages(words, expected):
    assert read(words, Memory(), FILES) == expected


@pytest.mark.parametrize(
    "words",
    [
        "make a video of a cat surfing",
        "generate a montage of my trip",
        "don't generate 3 clips",
        "do not generate a video, just cut it",
        "the next generation",
        "an animated rabbit",
        "how do I generate a clip?",
        "不要生成视频",
        "帮我生成一个混剪",
        "try again",
    ],
)
@pytest.mark.parametrize("memory", [Memory(), CUT, Memory(topic="clip")], ids=["new", "montage", "clip"])
def test_only_a_plain_order_spends_money(words, memory):
    assert {"clips_to_generate"}.isdisjoint(read(words, memory)) and read(words, memory).get("action") != "generate"


def names_in(text):
    def look_up(name):
        if name not in {
            "/m/My Trip",
            "/m/My Trip/a 1.mp4",
            "/m/s.mp3",
            "s.mp3",
            "海边.mov",
            "trip",
            "trip/",
            "/m/旅行",
        }:
            raise InputError(name)
        return name

    named = NamedFiles(text, look_up)
    return sorted(named.found), named.problems, named.text.replace(MARK, "@")


@pytest.mark.parametrize(
    ("text", "found", "problems", "rest"),
    [
        ("cut /m/My Trip/a 1.mp4 to /m/s.mp3.", ["/m/My Trip/a 1.mp4", "/m/s.mp3"], [], "cut @ to @."),
        ("cut /m/My Trip to 's.mp3', fast", ["/m/My Trip", "s.mp3"], [], "cut @ to @, fast"),
        ('use "trip" for our trip', ["trip"], [], "use @ for our trip"),
        ("use trip/ at 9/16, cats and/or dogs", ["trip/"], [], "use @ at 9/16, cats and/or dogs"),
        ("用海边.mov和/m/s.mp3剪", ["/m/s.mp3", "海边.mov"], [], "用@和@剪"),
        ("用/m/旅行里的素材", ["/m/旅行"], [], "用@里的素材"),
        ("use /elsewhere/s.mp3 and ../up", [], ["/elsewhere/s.mp3", "../up"], "use @ and @"),
        ("get https://example.com/s.mp3", [], ["https://example.com/s.mp3"], "get @"),
        ("save it as .mp4", [], [], "save it as .mp4"),
    ],
)
def test_named_files(text, found, problems, rest):
    assert names_in(text) == (found, problems, rest)

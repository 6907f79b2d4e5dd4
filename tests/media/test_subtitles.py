"""The same lines come out of every format, encoding and habit of marking up."""

import av
import pytest

from cutgraph.errors import InputError
from cutgraph.media.subtitles import embedded_subtitles, read_subtitles, sidecar_subtitles
from tests.media.clockwork import write_clock

SRT = """1
00:00:01,000 --> 00:00:02,500
<i>Where are</i>
<font color="red">you going?</font>



2
00:00:03,000 --> 00:00:04,000
{\\an8}ANNA: Tom & I wait.

3
00:00:05,000 --> 00:00:06,000
[door slams]
"""
VTT = """WEBVTT

NOTE made for a test

opening
00:01.000 --> 00:02.500 line:70% align:center
Where <00:01.500><c.loud>are</c> you going?

NOTE between
two cues

reply
00:03.000 --> 00:04.000
<v.calm ANNA>Tom &amp; I wait.</v>
"""
ASS = """[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:03.00,0:00:04.00,Default,ANNA,0,0,0,,Tom & I wait.
Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\i1}Where are\\Nyou going?
Comment: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,check this
Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\p1}m 0 0 l 9 9
"""
LINES = [(1, 2.5, None, "Where are you going?"), (3, 4, "ANNA", "Tom & I wait.")]


def plain(lines):
    return [(line.start_s, line.end_s, line.speaker, line.text) for line in lines]


def read(tmp_path, text, encoding="utf-8", newline="\n"):
    (tmp_path / "a.srt").write_text(text, encoding=encoding, newline=newline)
    return plain(read_subtitles(tmp_path / "a.srt"))


def cues(*texts):
    return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n\n" for n, text in enumerate(texts, 1))


@pytest.mark.parametrize("text", [SRT, VTT, ASS], ids=["srt", "vtt", "ass"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_formats_and_encodings_give_the_same_lines(tmp_path, text, encoding, newline):
    assert read(tmp_path, text, encoding, newline) == LINES


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("gbk", ["你要去哪里？", "我在找一个人。"]),
        ("gbk", ["你好，世界"]),
        ("big5", ["你要去哪裡？", "我在找一個人。", "這是一段危險的旅程。"]),
        ("cp1252", ["Où vas-tu, chère amie ?", "Je cherche quelqu’un, c’est très sérieux."]),
        ("utf-8", ["Ça va? 你好 🎬"]),
        ("utf-8", ["Ask Tië Dôfü-Riçbîlé", "Mifu 👨‍💻 ✅"]),
        ("cp1251", ["Куда ты идёшь?", "Я ищу одного человека."]),
        ("cp932", ["どこへ行くのですか？", "人を探しています。"]),
    ],
)
def test_regional_encodings_are_recognised(tmp_path, encoding, texts):
    assert [text for *_, text in read(tmp_path, cues(*texts), encoding)] == texts


@pytest.mark.parametrize(
    ("written", "speaker", "text"),
    [
        ("- Old Man: Go home.", "Old Man", "Go home."),
        ("[Anna] Go home.", "Anna", "Go home."),
        ("ANNA (softly): Go home.", "ANNA", "Go home."),
        ("小明：回家吧。", "小明", "回家吧。"),
        ("One thing: go home.", None, "One thing: go home."),
        ("At 10:30 we go (sighs) home.", None, "At 10:30 we go home."),
        ("2 < 3 and 5 > 4", None, "2 < 3 and 5 > 4"),
        ("1984", None, "1984"),
    ],
)
def test_speaker_labels_are_taken_off_the_text(tmp_path, written, speaker, text):
    assert read(tmp_path, cues(written, "Next."))[0][2:] == (speaker, text)


@pytest.mark.parametrize(("text", "cause"), [("Just a note.", "not SRT"), (cues("<" * 50_000), "limit"), ("", "empty")])
def test_what_is_not_subtitles_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_the_sidecar_is_the_one_named_after_the_video(tmp_path):
    video = tmp_path / "film [1].mp4"
    for name, found in [
        ("film [1] 2.srt", None),
        ("film [1].zh-CN.ass", "film [1].zh-CN.ass"),
        ("film [1].SRT", "film [1].SRT"),
    ]:
        (tmp_path / name).write_text(SRT)
        assert sidecar_subtitles(video) == (found and tmp_path / found)


def test_a_text_track_is_read_on_the_clock_of_the_frames(tmp_path):
    (tmp_path / "a.srt").write_text(SRT)
    video = write_clock(tmp_path / "a.mkv", 6, start_s=0.4)
    assert embedded_subtitles(video) is None
    with av.open(video) as film, av.open(tmp_path / "a.srt") as text, av.open(tmp_path / "b.mkv", "w") as both:
        for source, stream in [(one, both.add_stream_from_template(one.streams[0])) for one in (film, text)]:
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = stream
                both.mux(packet)
    assert plain(embedded_subtitles(tmp_path / "b.mkv")) == [
        (pytest.approx(start_s - 0.4), pytest.approx(end_s - 0.4), *said) for start_s, end_s, *said in LINES
    ]

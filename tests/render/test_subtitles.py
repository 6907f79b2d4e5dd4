import numpy as np
import pytest
from PIL import ImageFont

from cutgraph.errors import InputError
from cutgraph.render.fonts import PACKAGED_FONT
from cutgraph.render.subtitles import balanced_rows
from cutgraph.timeline import Subtitle
from tests.render.studio import Montage, edit_of, write_video

ENGLISH = "What brings you to the land of the gatekeepers? I am searching for someone."
CHINESE = "是什么把你带到了守门人的土地上？我在找一个人，一个很重要的人。"


@pytest.fixture(scope="module")
def grey(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("grey") / "grey.mp4", [np.full((90, 160, 3), 100, np.uint8)] * 24)


def burnt_in(folder, song, grey, text, font=None):
    """Which pixels are lettered in each frame, and the warnings. The line spans a cut, from frame 3 to frame 8."""
    canvas = {"width": 270, "height": 480, "font": font and str(font)}
    subtitles = [Subtitle(start=0.125, end=0.375, text=text)]
    montage = Montage(edit_of(song, *[(grey, 0, 0.25)] * 3, canvas=canvas, subtitles=subtitles), folder)
    return montage.frames[..., 1] > 170, montage.result.warnings


@pytest.mark.parametrize("text", [ENGLISH, CHINESE, "a" * 300, "%{pts}: 'quoted' \\N {\\b1}\n<i>second</i> line"])
def test_a_line_is_wrapped_inside_an_upright_frame_for_just_its_time(tmp_path, song, grey, text):
    lettered, warnings = burnt_in(tmp_path, song, grey, text)
    assert np.flatnonzero(lettered.any(axis=(1, 2))).tolist() == list(range(3, 9))
    rows, columns = np.nonzero(lettered[4])
    assert columns.min() > 12 and columns.max() < 258
    assert 230 < rows.min() < rows.max() - 25 and rows.max() < 400
    assert warnings == []


def test_rows_break_between_words_and_never_before_punctuation():
    font = ImageFont.truetype(PACKAGED_FONT, 20)
    for width in range(150, 400, 20):
        assert " ".join(balanced_rows(ENGLISH, font, width)) == ENGLISH
        rows = balanced_rows(CHINESE, font, width)
        assert "".join(rows) == CHINESE
        assert all(font.getlength(row) <= width and row[0] not in "，。？" for row in rows)


def test_a_line_that_no_font_covers_is_left_out_with_a_warning(tmp_path, song, grey):
    lettered, warnings = burnt_in(tmp_path, song, grey, "Hello \U000e0fff")
    assert not lettered.any()
    assert "No font has every character" in warnings[0]


def test_emoji_are_dropped_rather_than_drawn_as_boxes(tmp_path, song, grey):
    assert (burnt_in(tmp_path, song, grey, "Hello 👍🏽\ufe0f")[0] == burnt_in(tmp_path, song, grey, "Hello")[0]).all()


def test_the_named_font_is_used_where_it_has_the_letters(tmp_path, song, grey):
    latin = tmp_path / "latin.ttf"
    latin.write_bytes(ImageFont.load_default(10).font_bytes)
    lettered, warnings = burnt_in(tmp_path, song, grey, "Hello", latin)
    assert warnings == [] and (lettered != burnt_in(tmp_path, song, grey, "Hello")[0]).any()
    lettered, warnings = burnt_in(tmp_path, song, grey, "你好", latin)
    assert "latin.ttf lacks" in warnings[0] and (lettered == burnt_in(tmp_path, song, grey, "你好")[0]).all()
    with pytest.raises(InputError, match=r"song\.wav: .*not a TrueType"):
        burnt_in(tmp_path, song, grey, "Hello", song)

"""Subtitles: choosing each line's font, wrapping it, and drawing it."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from pydantic import BaseModel

from cutgraph.render.fonts import Typeface, find_typeface
from cutgraph.render.planes import Overlay
from cutgraph.timeline import Canvas, Edit

TEXT_SIZE = 0.066
"""Of the canvas's shorter side."""
TEXT_WIDTH = 0.86
TALLEST_BLOCK = 0.3
BOTTOM_MARGIN_LANDSCAPE, BOTTOM_MARGIN_PORTRAIT = 0.07, 0.2
"""Phone apps lay their own captions and buttons over the foot of an upright video."""
LINE_HEIGHT, OUTLINE, EXTRA_WEIGHT = 1.35, 0.12, 0.015
"""Of the text's size."""

_WIDE = "\u2e80-\ua4cf\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_OPENERS, _CLOSERS = "（「『《〈【“‘", "，。、！？；：）」』》〉】”’…ー,.!?"
UNBREAKABLE = re.compile(rf"[{_OPENERS}]*(?:[{_WIDE}]|[^\s{_WIDE}]+)[{_CLOSERS}]*\s*")
"""A word, or one Chinese or Japanese character, with the punctuation that must stay on its line."""


class Caption(BaseModel):
    text: str
    typeface: Typeface
    first_frame: int
    end_frame: int

    def within(self, first_frame: int, end_frame: int) -> "Caption | None":
        """The part shown during these frames, counted from the first of them."""
        first, end = max(self.first_frame, first_frame) - first_frame, min(self.end_frame, end_frame) - first_frame
        return self.model_copy(update={"first_frame": first, "end_frame": end}) if first < end else None


def plan_captions(edit: Edit) -> tuple[list[Caption], list[str]]:
    """The lines that can be drawn, on the montage's frames, and a warning for each that cannot."""
    preferred = Path(edit.canvas.font).expanduser() if edit.canvas.font else None
    captions: list[Caption] = []
    warnings = []
    for subtitle in sorted(edit.subtitles, key=lambda subtitle: subtitle.start):
        found = find_typeface(unicodedata.normalize("NFC", subtitle.text), preferred)
        if found is None:
            warnings.append(
                f"No font has every character of {subtitle.text!r}, so it is not shown; name one with --font."
            )
            continue
        typeface, text = found
        if preferred and typeface.path != preferred:
            warnings.append(
                f"{preferred.name} lacks characters of {subtitle.text!r}; it is set in {typeface.path.name}."
            )
        first_frame, end_frame = edit.canvas.frame_at(subtitle.start), edit.canvas.frame_at(subtitle.end)
        if captions:  # lines share one place, so each gives way to the next
            captions[-1].end_frame = min(captions[-1].end_frame, first_frame)
        captions.append(Caption(text=text, typeface=typeface, first_frame=first_frame, end_frame=end_frame))
    return captions, warnings


def caption_overlay(caption: Caption, canvas: Canvas) -> Overlay:
    """White text with a black edge, centred low in the frame. A long line is set smaller."""
    pixels = max(4, round(TEXT_SIZE * min(canvas.width, canvas.height)))
    while True:
        font = caption.typeface.at_size(pixels)
        rows = [
            row for line in caption.text.splitlines() for row in balanced_rows(line, font, TEXT_WIDTH * canvas.width)
        ]
        if len(rows) * pixels * LINE_HEIGHT <= TALLEST_BLOCK * canvas.height or pixels <= 4:
            break
        pixels = int(pixels * 0.9)

    image = Image.new("RGBA", (canvas.width, canvas.height))
    draw = ImageDraw.Draw(image)
    margin = BOTTOM_MARGIN_PORTRAIT if canvas.height > canvas.width else BOTTOM_MARGIN_LANDSCAPE
    for rows_below, row in enumerate(reversed(rows)):
        baseline = (canvas.width / 2, canvas.height * (1 - margin) - rows_below * pixels * LINE_HEIGHT)
        for colour, stroke in (("black", OUTLINE), ("white", EXTRA_WEIGHT)):
            draw.text(baseline, row, colour, font, anchor="ms", stroke_width=stroke * pixels)
    return Overlay.from_image(image)


def balanced_rows(line: str, font: ImageFont.FreeTypeFont, width: float) -> list[str]:
    """As few rows as fit `width`, about equally long, so that no word is left alone on the last."""
    words = list(_words(" ".join(line.split()), font, width))
    rows = _fill_rows(words, width)
    widest_word = max((length for _, length in words), default=0)
    while len(rows) > 1 and (width := width * 0.97) >= widest_word:
        narrower = _fill_rows(words, width)
        if len(narrower) > len(rows):
            break
        rows = narrower
    return rows


def _words(line: str, font: ImageFont.FreeTypeFont, width: float) -> Iterator[tuple[str, float]]:
    """Each with its length in pixels. A word wider than a row falls apart into letters with their accents."""
    for word in UNBREAKABLE.findall(line):
        parts = [word] if font.getlength(word) <= width else _letters(word)
        yield from ((part, font.getlength(part)) for part in parts)


def _letters(word: str) -> list[str]:
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _fill_rows(words: list[tuple[str, float]], width: float) -> list[str]:
    rows: list[str] = []
    room = 0.0
    for word, length in words:
        if length > room or not rows:
            rows.append("")
            room = width
        rows[-1] += word
        room -= length
    return [row.strip() for row in rows]

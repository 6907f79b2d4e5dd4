"""Finding a font that can draw every character of a line."""

import os
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import noto_cjk_sans_otc
from fontTools.ttLib import TTFont, TTLibError
from PIL import ImageFont
from pydantic import BaseModel, Field

from cutgraph.errors import InputError
from cutgraph.render.cache import file_digest

PACKAGED_FONT = Path(str(noto_cjk_sans_otc.FONT_PATH))
JAPANESE_FACE, CHINESE_FACE = 0, 2
SYSTEM_FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
)
DECORATION = {"So", "Sk", "Cf", "Cc"}
"""Unicode categories that a line can lose and still be read: emoji, their modifiers, and invisible marks."""


class Typeface(BaseModel):
    path: Path = Field(exclude=True)
    digest: str
    face: int

    def at_size(self, pixels: int) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.path, pixels, self.face)


def find_typeface(text: str, preferred: Path | None) -> tuple[Typeface, str] | None:
    """The first font that has all the letters of `text`, and the text less any emoji that this font lacks."""
    if preferred and not _characters_in(preferred):
        raise InputError(f"{preferred}: missing, or not a TrueType or OpenType font.")
    for path in _candidates(preferred):
        lacking = {character for character in text if not character.isspace()} - _characters_in(path)
        if all(map(_is_decoration, lacking)):
            # The packaged faces differ only in the regional shapes of Han characters.
            has_kana = any("\u3040" <= character <= "\u30ff" for character in text)
            face = (JAPANESE_FACE if has_kana else CHINESE_FACE) if path == PACKAGED_FONT else 0
            drawable = "".join(character for character in text if character not in lacking)
            return Typeface(path=path, digest=file_digest(path), face=face), drawable
    return None


def _is_decoration(character: str) -> bool:
    return unicodedata.category(character) in DECORATION or "VARIATION SELECTOR" in unicodedata.name(character, "")


def _candidates(preferred: Path | None) -> Iterator[Path]:
    if preferred:
        yield preferred
    yield PACKAGED_FONT
    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in SYSTEM_FONT_FOLDERS]
    # The LastResort font of macOS claims every character and draws each as a box.
    installed = [path for folder in folders for path in folder.rglob("*.[otOT][tT][fcFC]") if path.stem != "LastResort"]
    yield from sorted(installed, key=lambda path: ("Sans" not in path.name, len(path.name), path))


@lru_cache(maxsize=8)
def _characters_in(path: Path) -> frozenset[str]:
    """Empty for a file that is no usable font."""
    try:
        ImageFont.truetype(path)
        with TTFont(path, fontNumber=0, lazy=True) as font:
            # Numbers stand in for the glyphs' names, which are slow to read and not needed.
            font.setGlyphOrder([f"{number}" for number in range(font["maxp"].numGlyphs)])
            return frozenset(map(chr, font.getBestCmap() or ()))
    except (OSError, TTLibError, KeyError):
        return frozenset()

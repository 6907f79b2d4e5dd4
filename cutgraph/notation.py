"""Times, shapes and sizes as people type them. Each parser raises ValueError with an example of the right form."""

import re
import unicodedata

_NUMBER = r"\d+(?:\.\d+)?|\.\d+"
_UNIT_S = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_UNIT = r"w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
_NAMED_ASPECTS = {"vertical": 9 / 16, "portrait": 9 / 16, "square": 1.0, "landscape": 16 / 9, "horizontal": 16 / 9}
_NAMED_RESOLUTIONS = {"hd": 720, "fullhd": 1080, "2k": 1440, "4k": 2160}


def _plain(typed: object) -> str:
    """Lower case, with full-width digits and colons as their ASCII twins."""
    return unicodedata.normalize("NFKC", str(typed)).lower().strip()


def parse_seconds(typed: object) -> float:
    """`90`, `1:30`, `0:01:30.5`, `1m30s` or `30d`."""
    if isinstance(typed, int | float):
        return float(typed)
    text = _plain(typed)
    if re.fullmatch(_NUMBER, text):
        return float(text)
    if re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", text):
        return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
    amount = rf"({_NUMBER}) ?({_UNIT}) ?"
    if re.fullmatch(f"(?:{amount})+", text):
        return sum(float(number) * _UNIT_S[unit[0]] for number, unit in re.findall(amount, text))
    raise ValueError(f"cannot read {str(typed)!r} as a time; write it like 90, 1:30 or 1m30s")


def parse_aspect(typed: str) -> float:
    """Width over height, from `9:16`, `9x16`, `9/16`, `2.39` or `square`."""
    text = _plain(typed)
    if text in _NAMED_ASPECTS:
        return _NAMED_ASPECTS[text]
    sides = re.fullmatch(rf"({_NUMBER})(?: ?[:x×/*] ?({_NUMBER}))?", text)
    if sides and (height := float(sides[2] or 1)) and 1 / 8 <= float(sides[1]) / height <= 8:
        return float(sides[1]) / height
    raise ValueError(f"cannot use {typed!r} as a shape; write it like 9:16, between 1:8 and 8:1")


def parse_resolution(typed: str) -> int | tuple[int, int]:
    """The shorter side, from `720p` or `4k`, or width and height, from `1080x1920`."""
    text = _plain(typed)
    if text in _NAMED_RESOLUTIONS:
        return _NAMED_RESOLUTIONS[text]
    sides = re.fullmatch(r"(\d+)(?:p|(?: ?[x×*:] ?(\d+)))?", text)
    if sides and all(64 <= int(side) <= 8192 for side in sides.groups() if side):
        return (int(sides[1]), int(sides[2])) if sides[2] else int(sides[1])
    raise ValueError(f"cannot use {typed!r} as a size; write it like 720p or 1080x1920, with sides from 64 to 8192")

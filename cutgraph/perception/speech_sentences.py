"""Recognised words as whole sentences."""

import re
from statistics import fmean
from typing import NamedTuple

from cutgraph.media.subtitles import Line, Word

_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’」)]*$")
_CLAUSE_END = re.compile(r"[,;:，；：、]$")
_ABBREVIATION = re.compile(r"(mrs?|ms|dr|prof|st|vs|jr|sr|[a-hj-z]|(\w\.)+\w)\.", re.IGNORECASE)
_PAUSE_THAT_ENDS_A_LINE_S = 1.5
_LONGEST_LINE_S = 15
_LEAST_CONFIDENCE = 0.4


class HeardWord(NamedTuple):
    """`text` begins with a space where the language puts one, and carries its punctuation."""

    start_s: float
    end_s: float
    text: str
    probability: float = 1.0


def sentences(words: list[HeardWord]) -> list[Line]:
    """One line a sentence. Those that the recogniser itself doubts are left out."""
    groups: list[list[HeardWord]] = []
    for word in words:
        if groups and not _ends_line(groups[-1][-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    lines = [_line(part) for group in groups for part in _short_enough(group)]
    return [line for line in lines if line.end_s > line.start_s and _is_believable(line)]


def _is_believable(line: Line) -> bool:
    """Noise often comes back as a string of digits."""
    has_letters = any(character.isalpha() for character in line.text)
    return line.confidence >= (_LEAST_CONFIDENCE if has_letters else 2 * _LEAST_CONFIDENCE)


def _ends_line(word: HeardWord, following: HeardWord) -> bool:
    text = word.text.strip()
    trails_on = text.endswith("...") and following.text.strip()[:1].islower()
    ends_sentence = _SENTENCE_END.search(text) and not _ABBREVIATION.fullmatch(text) and not trails_on
    return bool(ends_sentence) or following.start_s - word.end_s > _PAUSE_THAT_ENDS_A_LINE_S


def _short_enough(words: list[HeardWord]) -> list[list[HeardWord]]:
    """Split a run-on sentence where the speaker breathes, near its middle."""
    if len(words) < 2 or words[-1].end_s - words[0].start_s <= _LONGEST_LINE_S:
        return [words]

    def fitness(index: int) -> float:
        pause_s = words[index].start_s - words[index - 1].end_s
        return pause_s + 0.5 * bool(_CLAUSE_END.search(words[index - 1].text)) - abs(index / len(words) - 0.5)

    split = max(range(1, len(words)), key=fitness)
    return _short_enough(words[:split]) + _short_enough(words[split:])


def _line(words: list[HeardWord]) -> Line:
    timed = [Word(start_s=round(one.start_s, 3), end_s=round(one.end_s, 3), text=one.text.strip()) for one in words]
    return Line(
        start_s=timed[0].start_s,
        end_s=timed[-1].end_s,
        text="".join(word.text for word in words).strip(),
        words=timed,
        confidence=round(fmean(word.probability for word in words), 3),
    )

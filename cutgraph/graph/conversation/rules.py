"""Reading a turn without a chat model. Each thing that is understood is taken out, and the rest is the instruction."""

import re
from itertools import zip_longest
from typing import Any

from cutgraph.agents.instruction import read_brief
from cutgraph.graph.conversation import wording
from cutgraph.graph.conversation.named_files import MARK
from cutgraph.graph.conversation.state import Intent, Memory
from cutgraph.request import MAX_TEXT_CHARACTERS, EditRequest, Replace

CHINESE_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2}
CLAUSE_END = re.compile(r"[,.;!，。；！]|\b(?:but|and|swap|replace|change)\b|但", re.IGNORECASE)
EDGES = " \t\n,，.。:：;；、!！?？-"


class Remainder:
    """A message from which phrases are taken one by one."""

    def __init__(self, text: str) -> None:
        self.text = re.sub(r"[^\S\n]+", " ", text)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.search(self.text)
        self.text = pattern.sub(" ", self.text)
        return match

    def take_value(self, pattern: re.Pattern[str]) -> str | None:
        match = self.take(pattern)
        return match["value"].lower().replace("：", ":") if match else None

    def take_one_of(self, patterns: dict[str, re.Pattern[str]]) -> Any:
        return next(iter([name for name, pattern in patterns.items() if self.take(pattern)]), None)

    def take_seconds(self) -> float | None:
        match = self.take(wording.DURATION)
        if not match:
            return None
        return _number(match["english"] or match["chinese"]) * (
            60 if match["minutes"] or match["chinese_minutes"] else 1
        )

    def take_aspect(self) -> str | None:
        ratio, shape = self.take_value(wording.RATIO), self.take_one_of(wording.SHAPES)
        return ratio or shape


def read_turn(words: str, memory: Memory, *, brings: set[str], shot_count: int) -> Intent:
    """`brings` holds the types of the turn's attachments, and `shot_count` is that of the current montage."""
    words = words[:MAX_TEXT_CHARACTERS]
    if wording.UNDO.fullmatch(words):
        return Intent(action="undo")
    if _asks_for_a_clip(words, memory, brings):
        return Intent(action="generate")
    if not brings and (not words.strip() or wording.SMALL_TALK.fullmatch(words) or wording.QUESTION.search(words)):
        return Intent(action="talk")
    if not brings and memory.topic != "montage" and not (wording.MONTAGE.search(words) or wording.SHOTS.search(words)):
        return Intent(action="talk")

    rest = Remainder(words)
    rest.take(wording.NOT_GENERATE)
    count = rest.take(wording.CLIP_COUNT)
    intent = Intent(
        action="edit",
        clips_to_generate=min(50, int(_number(count["english"] or count["chinese"]))) if count else 0,
        photo_is_protagonist="image_ref" in brings and bool(rest.take(wording.THIS_PHOTO)),
        aspect=rest.take_aspect(),
        resolution=rest.take_value(wording.RESOLUTION),
        pace=rest.take_one_of(wording.CHANGES_OF_PACE),
        replace=_take_swaps(rest, shot_count) if shot_count else [],
        duration=rest.take_seconds()
        or ("full" if rest.take(wording.WHOLE_SONG) else rest.take_one_of(wording.CHANGES_OF_LENGTH)),
    )
    if wording.ONLY_AGAIN.fullmatch(rest.text):
        intent.another_take = True
    else:
        intent.instruction = (
            None if wording.NO_ORDER.search(rest.text) else _instruction(rest, memory.draft.instruction)
        )
    return intent


def _asks_for_a_clip(words: str, memory: Memory, brings: set[str]) -> bool:
    """Clips cost money, so anything that could be about a montage is not taken for an order."""
    if wording.NOT_GENERATE.search(words) or brings - {"image_ref"} or wording.QUESTION.match(words):
        return False
    if memory.topic == "unfinished clip" and wording.ONLY_AGAIN.fullmatch(words):
        return True
    if wording.MONTAGE.search(words) or not wording.GENERATE.search(words):
        return False
    if memory.topic == "montage" and (memory.montage or memory.draft.song):
        return bool(wording.NEW_CLIP.search(words)) and not (wording.AGAIN.search(words) or wording.SHOTS.search(words))
    return True


def _take_swaps(rest: Remainder, shot_count: int) -> list[Replace]:
    mentions = list(wording.SHOTS.finditer(rest.text))
    swaps = []
    for mention, later in zip_longest(mentions, mentions[1:]):
        before, after = rest.text[: mention.start()], rest.text[mention.end() : later and later.start()]
        if wording.KEEP.search(f"{CLAUSE_END.split(before)[-1]} {CLAUSE_END.split(after)[0]}"):
            continue
        stated = wording.SWAP_FOR.match(after) or wording.USE_FOR.search(before)
        wanted = wording.JOINING.sub("", stated["wanted"]).strip() if stated else ""
        description = None if not wanted or wording.NOTHING_IN_PARTICULAR.fullmatch(wanted) else wanted
        shots = [max(1, int(_number(number, last=shot_count))) for number in wording.NUMBER.findall(mention[0])]
        swaps += [Replace(shot=shot, description=description) for shot in shots]
    rest.text = "" if mentions else rest.text
    return swaps


def _instruction(rest: Remainder, earlier: str) -> str | None:
    """A new subject replaces the earlier sentence. A mood, an exclusion or "more of" adds to it."""
    rest.take(wording.ABOUT_THE_FILES)
    rest.take(wording.GENERATE)
    rest.take(wording.PREAMBLE)
    is_addition = earlier and wording.ADDING.search(rest.text)
    if earlier:
        rest.take(wording.INSTEAD)
    sentences = re.split(r"(?<=[.!?:])\s|[。！？：\n]", rest.text.replace(MARK, " "))
    said = ". ".join(
        " ".join(sentence.split()).strip(EDGES)
        for sentence in sentences
        if not (wording.EMPTY_WORDS.fullmatch(sentence) or wording.SMALL_TALK.fullmatch(sentence))
    )[:MAX_TEXT_CHARACTERS]
    if not said:
        return None
    clauses = read_brief(EditRequest(instruction=said)).clauses
    if not earlier or (not is_addition and any(clause.text and not clause.is_bookend for clause in clauses)):
        return said
    return f"{earlier}. {wording.ADDING_LEAD.sub('', said)}"[-MAX_TEXT_CHARACTERS:]


def _number(typed: str, *, last: int = 1) -> float:
    typed = typed.lower()
    if typed[0].isdigit():
        return float(typed)
    if typed in ("last", "final") or typed.startswith("最后"):
        return last
    for names in (wording.ENGLISH_NUMBERS, wording.ORDINALS):
        if typed in names:
            return names.index(typed) + 1
    if typed in ("half a", "半"):
        return 0.5
    tens, ten, units = typed.rpartition("十")
    return 10 * CHINESE_DIGITS.get(tens, 1) + CHINESE_DIGITS.get(units, 0) if ten else CHINESE_DIGITS.get(units, 1)

"""Reading the instruction without a language model: order, exclusions, pace, mood and protagonist."""

import re
from pathlib import Path
from statistics import mean

from cutgraph.agents import vocabulary as words
from cutgraph.brief import Brief, Clause, Pace, Protagonist
from cutgraph.request import EditRequest
from cutgraph.tools.judge import alternatives

MOST_CLAUSES = 12
PACE_ENERGY: dict[Pace, float] = {"slow": 0.2, "fast": 0.85, "frantic": 1.0}

_SENTENCE_END = re.compile(r"[.;!?]+(?:\s|$)|[。；！？\n→]|->")


def read_brief(request: EditRequest) -> Brief:
    """What the sentence asks for. Options given beside it beat it."""
    text = request.instruction
    refuses_slow_motion = False
    exclusions: list[str] = []
    for match in words.EXCLUSION.finditer(text):
        for unwanted in alternatives(match["english"] or match["chinese"] or "people"):
            refuses_slow_motion |= bool(words.SLOW_MOTION.search(unwanted))
            if not _is_about_the_edit(unwanted):
                exclusions.append(unwanted)
    text = words.EXCLUSION.sub(" ", text)

    text, hook = _take(words.HOOK, text)
    text, slow_motion = _take(words.SLOW_MOTION, text)
    text, chronological = _take(words.CHRONOLOGICAL, text)
    paces: list[Pace] = []
    for pace, pattern in words.PACES.items():
        text, asked = _take(pattern, text)
        paces += [pace] * asked
    moods = [(look, energy) for pattern, look, energy in words.MOODS if pattern.search(text)]
    pace = request.pace or next(iter(paces), "normal")
    energies = [energy for _, energy in moods] + [0.85] * bool(words.INTENSE_SUBJECTS.search(text))
    energies += [PACE_ENERGY[pace]] if pace in PACE_ENERGY else []
    if not (request.pace or paces) and energies and mean(energies) < 0.3:
        pace = "slow"

    clauses = _clauses(text)
    slow_motion_wanted = False if refuses_slow_motion else slow_motion or None
    return Brief(
        clauses=clauses,
        exclusions=exclusions,
        mood=", ".join(look for look, _ in moods[:2]),
        energy=mean(energies) if energies else None,
        pace=pace,
        protagonist=_given_protagonist(request.protagonist) if request.protagonist else _protagonist_of(clauses),
        chronological=chronological or request.order == "chronological",
        hook=hook or request.hook,
        slow_motion=slow_motion_wanted if request.slow_motion is None else request.slow_motion,
        allows_graphics=bool(words.GRAPHICS.search(text)),
        allows_flaws=bool(words.FLAWS.search(text)),
        seed=request.seed,
    )


def names_a_photo(protagonist: str) -> bool:
    return bool(re.search(r"\.(jpe?g|png|hei[cf]|webp)$", protagonist, re.IGNORECASE))


def _take(pattern: re.Pattern[str], text: str) -> tuple[str, bool]:
    """The text without the pattern, and whether it was there."""
    rest, count = pattern.subn(" ", text)
    return rest, count > 0


def _is_about_the_edit(unwanted: str) -> bool:
    """ "No titles" and "no slow motion" are not things to look for in the picture."""
    patterns = (words.GRAPHICS, words.FLAWS, words.SLOW_MOTION, words.SOUND, *words.PACES.values())
    return any(pattern.search(unwanted) for pattern in patterns)


def _clauses(text: str) -> list[Clause]:
    for marker in (words.OPENING, words.CLOSING):
        # A marker starts a clause, except the Chinese ones that end theirs.
        text = marker.sub(lambda match: match[0] if re.search("开始|收尾|结束", match[0]) else f"\n{match[0]}", text)
    text = re.sub(r"[，,](?=以)", "\n", words.NEXT.sub("\n", text))
    placed: list[tuple[int, Clause]] = []
    for part in _SENTENCE_END.split(text):
        part, opens = _take(words.OPENING, part.strip())
        part, closes = _take(words.CLOSING, part)
        if subject := _subject(part):
            placed.append((closes - opens, Clause(text=subject, is_bookend=opens or closes)))
    clauses = [clause for _, clause in sorted(placed, key=lambda pair: pair[0])][:MOST_CLAUSES]
    if placed and all(clause.is_bookend for clause in clauses):
        # "End on the sunset" leaves the rest of the montage free.
        clauses.insert(sum(place < 0 for place, _ in placed), Clause(text=""))
    return clauses


def _subject(part: str) -> str:
    """What a clause wants to see, without the words about the montage itself. Empty if that is all there was."""
    for pattern in (words.FILLER, *(pattern for pattern, _, _ in words.MOODS)):
        part = pattern.sub(" ", part)
    part = re.sub(r"\s+", " ", words.LOOSE_ENDS.sub("", part))
    return "" if words.OCCASIONS.fullmatch(part) else part[:300]


def _given_protagonist(given: str) -> Protagonist:
    return Protagonist(name=Path(given).name, photo=given) if names_a_photo(given) else Protagonist(name=given)


def _protagonist_of(clauses: list[Clause]) -> Protagonist | None:
    """Someone whom every chapter is about. In "first the cat, then the dog" there is no such one."""
    chapters = [clause.text for clause in clauses if not clause.is_bookend]
    for pattern in words.PROTAGONISTS if chapters else []:
        if match := pattern.search(chapters[0]):
            again = re.compile(
                rf"{re.escape(match['who'].split()[-1])}|\b(?:he|she|him|her|his)\b|[他她]", re.IGNORECASE
            )
            if all(again.search(chapter) for chapter in chapters[1:]):
                return Protagonist(name=match["who"])
    return None

"""Agent: who is speaking, so that a name in the instruction can be tied to a face."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel, Field

from cutgraph.agents.dialogue import Spoken, lines_around, subtitled_lines
from cutgraph.agents.job import Job, require_known
from cutgraph.documents import Document
from cutgraph.timeline import Note

AGENT = "character_identification"
LINES_SHOWN = 200
REPLY_WITHIN_S = 4

_NAME = r"(?:(?:Mr|Mrs|Ms|Dr)\.? )?[A-Z][a-z]{2,}"
_ADDRESS = re.compile(rf"^(?:(?:Hey|Hi|Hello|Oh),? )?({_NAME})[,!]|, ({_NAME})[.?!]*$|^([一-鿿]{{2,3}})[，！]")
_NOT_A_NAME = re.compile(
    "Yes|Yeah|Well|Okay|Now|Look|Listen|Wait|Please|Sorry|Thanks|Hey|Hello|Sure|Right|Stop|Come|Then|But|And|Sir|God"
    "|Good|Anyway|Actually|Maybe|However|好的|是的|不是|但是|所以|对不起|谢谢|你好"
)


class Character(BaseModel):
    speaker: str | None = Field(description="The label that the subtitles give them, if any.")
    name: str
    confidence: float = Field(ge=0, le=1)
    evidence: str
    lines: list[int] = Field(description="Numbers of lines that they speak.")
    look: str | None = Field(description="Their appearance in a few plain words, only if you know it.")


class Characters(BaseModel):
    characters: list[Character]


class Cast(Document):
    characters: list[Character] = []
    speech: list[Note] = Field([], description="The lines, in the order that numbers them.")


def identify_characters(job: Job, shortlist: Sequence[int]) -> Cast:
    with_model = bool(shortlist) and job.chat.serves("reasoning")
    lines = lines_around(job, shortlist, enough_lines=60, most_minutes=5) if with_model else subtitled_lines(job)
    lines = [spoken for spoken in lines if spoken.line.end_s > spoken.line.start_s >= 0]
    characters = _from_labels_and_address(lines)
    if with_model:
        characters = [*_ask_model(job, lines, shortlist), *characters]
    else:
        job.worked_locally(AGENT)
    speech = [
        Note(source=s.file.path, source_start=s.line.start_s, source_end=s.line.end_s, text=s.line.text, kind="speech")
        for s in lines
    ]
    return Cast(characters=characters, speech=speech)


def _from_labels_and_address(lines: Sequence[Spoken]) -> list[Character]:
    """A label names its speaker. A name called out belongs to whoever answers."""
    labelled, answered = defaultdict(list), defaultdict(list)
    for number, spoken in enumerate(lines):
        if spoken.line.speaker:
            labelled[spoken.line.speaker].append(number)
    for number, (call, reply) in enumerate(pairwise(lines), 1):
        name = next(filter(None, match.groups())) if (match := _ADDRESS.search(call.line.text)) else None
        is_answer = call.file == reply.file and reply.line.start_s - call.line.end_s < REPLY_WITHIN_S
        if (
            name
            and not _NOT_A_NAME.fullmatch(name)
            and is_answer
            and (not call.line.speaker or call.line.speaker != reply.line.speaker)
        ):
            answered[name].append(number)

    characters = [
        Character(speaker=label, name=label, confidence=0.95, evidence="a speaker label", lines=numbers, look=None)
        for label, numbers in labelled.items()
    ]
    for name, numbers in answered.items():
        label = lines[numbers[0]].line.speaker
        characters.append(
            Character(
                speaker=label,
                name=name,
                confidence=min(0.8, 0.3 + 0.15 * len(numbers)),
                evidence=f"answers {lines[numbers[0] - 1].line.text!r}",
                lines=labelled[label] if label else numbers,
                look=None,
            )
        )
    return characters


def _ask_model(job: Job, lines: Sequence[Spoken], shortlist: Sequence[int]) -> list[Character]:
    listed, catalogue = set(shortlist), job.catalogue
    by_interest = sorted(
        range(len(lines)), key=lambda n: catalogue.shot_at(lines[n].file.path, lines[n].line.start_s).id not in listed
    )
    shown = sorted(by_interest[:LINES_SHOWN])
    reply = job.ask(
        AGENT,
        "reasoning",
        Characters,
        {
            "instruction": job.request.instruction,
            "protagonist": job.request.protagonist and Path(job.request.protagonist).name,
            "lines": [{"line": n, "speaker": lines[n].line.speaker, "text": lines[n].line.text[:300]} for n in shown],
        },
        check=lambda reply: require_known("line", [n for who in reply.characters for n in who.lines], shown),
    )
    return reply.characters if reply else []

"""Agent: the spoken lines that open the montage."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.agents.dialogue import Spoken, lines_around
from cutgraph.agents.job import Job, require_known, think_aloud
from cutgraph.retrieval.excerpts import load_excerpt
from cutgraph.retrieval.windows import load_window
from cutgraph.timeline import Clip, Crop, Subtitle
from cutgraph.tools.judge import Judge, shared_terms

AGENT = "hook_dialogue_selection"
LONGEST_S = 9.0
LEAD_S, TAIL_S = 0.25, 0.35
SAME_BREATH_S = 1.5
CHOICES_SHOWN = 8

_SENTENCE_END = re.compile(r"[.?!…。？！][\"”’']?$")
_SOUND_CUE = re.compile(r"^[\[(♪（].*[\])♪）]$")


class HookChoice(BaseModel):
    passage: int = Field(description="The number of the passage to open on.")
    reasoning: str


class Hook(BaseModel):
    """On the montage's clock."""

    clip: Clip
    subtitles: list[Subtitle]


@dataclass(frozen=True)
class Passage:
    """Whole lines, and a range around them that touches no other speech."""

    lines: Sequence[Spoken]
    start_s: float
    end_s: float

    @property
    def text(self) -> str:
        return " ".join(spoken.line.text for spoken in self.lines)


def select_hook(job: Job, judge: Judge, shortlist: Sequence[int], montage_s: float) -> Hook | None:
    everywhere = [*shortlist, *range(len(job.catalogue.shots))]
    lines = lines_around(job, everywhere, enough_lines=16, most_minutes=60)
    passages = _passages([spoken for spoken in lines if spoken.file.info.has_audio], min(LONGEST_S, 0.45 * montage_s))
    ranked = sorted(passages, key=lambda passage: -_strength(judge, passage, job.request.instruction))[:CHOICES_SHOWN]
    watchable = {id(passage): _watchable_share(job, passage) for passage in ranked}
    ranked.sort(key=lambda passage: -round(watchable[id(passage)], 1))
    if not ranked:
        job.worked_locally(AGENT)
        return None
    shown = [{"passage": n, "seconds": round(p.end_s - p.start_s, 1), "text": p.text} for n, p in enumerate(ranked)]
    choice = job.ask(
        AGENT,
        "reasoning",
        HookChoice,
        {"instruction": job.request.instruction, "passages": shown},
        check=lambda reply: require_known("passage", [reply.passage], range(len(ranked))),
    ) or HookChoice(passage=0, reasoning="It is whole, clear and the closest to the instruction.")
    think_aloud(AGENT, f"Opening on “{ranked[choice.passage].text}” {choice.reasoning}")
    return _cut(job, ranked[choice.passage], choice.reasoning)


def _passages(lines: Sequence[Spoken], longest_s: float) -> list[Passage]:
    """Every run of up to three lines that starts and ends a sentence."""

    def gap_after_s(number: int) -> float:
        is_last = not 0 <= number < len(lines) - 1 or lines[number].file != lines[number + 1].file
        return np.inf if is_last else lines[number + 1].line.start_s - lines[number].line.end_s

    def ends_sentence(number: int) -> bool:
        return gap_after_s(number) > 0.7 or bool(_SENTENCE_END.search(lines[number].line.text))

    passages = []
    for first in (number for number in range(len(lines)) if ends_sentence(number - 1)):
        for last in range(first, min(first + 3, len(lines))):
            start_s = max(0, lines[first].line.start_s - np.clip(gap_after_s(first - 1) / 2, 0, LEAD_S))
            end_s = min(
                lines[last].file.info.duration_s, lines[last].line.end_s + np.clip(gap_after_s(last) / 2, 0, TAIL_S)
            )
            if _SOUND_CUE.match(lines[last].line.text) or lines[last].line.end_s > end_s + 0.1:
                break
            if ends_sentence(last) and 0.8 < end_s - start_s <= longest_s:
                passages.append(Passage(lines[first : last + 1], float(start_s), float(end_s)))
            if gap_after_s(last) > SAME_BREATH_S:
                break
    return passages


def _strength(judge: Judge, passage: Passage, instruction: str) -> float:
    shot = judge.catalogue.shot_at(passage.lines[0].file.path, (passage.start_s + passage.end_s) / 2)
    content = " and ".join(clause.text for clause in judge.brief.clauses if clause.text)
    return float(
        shared_terms(instruction, passage.text)
        + 0.4 * judge.of_all_shots(content)[shot.id]
        + 0.6 * min(spoken.line.confidence for spoken in passage.lines)
        + 0.2 * bool(_SENTENCE_END.search(passage.text))
        - 0.3 * abs(np.log((passage.end_s - passage.start_s) / 4))
    )


def _watchable_share(job: Job, passage: Passage) -> float:
    """How much of the picture under the words is neither black nor a fade."""
    window = load_window(job.store, passage.lines[0].file, passage.start_s, passage.end_s)
    return sum(end_s - start_s for start_s, end_s in window.stretches) / (passage.end_s - passage.start_s)


def _cut(job: Job, passage: Passage, reasoning: str) -> Hook:
    file, lines = passage.lines[0].file, [spoken.line for spoken in passage.lines]
    if passage.lines[0].is_recognised:
        lines = load_excerpt(job.store, file, job.settings, passage.start_s, passage.end_s, careful=True) or lines
    window = load_window(job.store, file, passage.start_s, passage.end_s)
    # The silence around the words gives way where it would flash a few frames of the neighbouring shot.
    first_word_s, last_word_s = passage.lines[0].line.start_s, passage.lines[-1].line.end_s
    start_s = max([passage.start_s, *(cut_s for cut_s in window.cuts_s if cut_s <= first_word_s)])
    end_s = min([passage.end_s, *(cut_s for cut_s in window.cuts_s if cut_s >= last_word_s)])
    clip = Clip(
        source=file.path,
        source_start=start_s,
        source_end=end_s,
        slot=0,
        start=0,
        end=end_s - start_s,
        role="hook",
        crop=Crop(area=window.area),
        window=(passage.start_s, passage.end_s),
        reason=reasoning,
    )
    subtitles = [
        Subtitle(
            start=max(0, line.start_s - start_s), end=min(end_s, line.end_s + 0.2, next_s) - start_s, text=line.text
        )
        for line, next_s in zip(lines, [*(line.start_s for line in lines[1:]), end_s], strict=True)
    ]
    return Hook(clip=clip, subtitles=subtitles)

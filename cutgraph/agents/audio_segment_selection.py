"""Agent: which stretch of the song plays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known, think_aloud
from cutgraph.brief import Brief
from cutgraph.errors import InputError
from cutgraph.perception.music.analysis import Music
from cutgraph.request import MAX_DURATION_S

AGENT = "audio_segment_selection"
CHOICES_SHOWN = 6
SHORTEST_S = 2.0


class StretchChoice(BaseModel):
    stretch: int = Field(description="The number of the stretch to use.")
    reason: str


@dataclass(frozen=True)
class Stretch:
    """On the song's clock."""

    start_s: float
    end_s: float


def select_stretch(job: Job, brief: Brief, duration_s: float | None) -> Stretch:
    """`duration_s` is None for the whole song. Code finds the stretches that fit; the agent chooses among them."""
    music = job.music
    choices = _stretches(music, brief, duration_s, job.request.music_start)
    described = [{"stretch": number, **_describe(music, stretch)} for number, stretch in enumerate(choices)]
    choice = job.ask(
        AGENT,
        "reasoning",
        StretchChoice,
        {"instruction": job.request.instruction, "tempo_bpm": round(music.tempo_bpm), "stretches": described},
        check=lambda reply: require_known("stretch", [reply.stretch], range(len(choices))),
    ) or StretchChoice(stretch=0, reason=f"It is {', then '.join(part['mood'] for part in described[0]['sections'])}.")
    stretch = choices[choice.stretch]
    think_aloud(AGENT, f"Using {stretch.start_s:.1f} s to {stretch.end_s:.1f} s of the song. {choice.reason}")
    return stretch


def _stretches(music: Music, brief: Brief, duration_s: float | None, start_s: float | None) -> list[Stretch]:
    """The best few that differ from one another, best first."""
    first_s, last_s = music.audible_s
    beats_s = np.array(music.beats_s)
    downbeats_s = beats_s[np.array(music.beat_in_bar) == 1]
    if start_s is not None:
        if start_s > last_s - SHORTEST_S:
            raise InputError(f"The music cannot start at {start_s:g} s: the song ends at {last_s:.1f} s.")
        nearest_s = _nearest(beats_s, start_s)
        first_s = nearest_s if abs(nearest_s - start_s) < 0.5 else start_s
    if duration_s is None or duration_s >= last_s - first_s:
        return [Stretch(first_s, min(last_s, first_s + MAX_DURATION_S))]

    bar_s = float(np.median(np.diff(downbeats_s))) if len(downbeats_s) > 1 else 2.0
    ends_s = np.append(downbeats_s if duration_s >= 2 * bar_s else beats_s, last_s)
    starts_s = [first_s] if start_s is not None else [first_s, *downbeats_s[downbeats_s > first_s].tolist()]
    fitting = [
        stretch
        for begin_s in starts_s
        for stretch in [Stretch(begin_s, _nearest(ends_s, begin_s + duration_s))]
        if abs(stretch.end_s - begin_s - duration_s) <= min(bar_s / 2 + 0.05, duration_s / 2)
    ] or [Stretch(first_s, first_s + duration_s)]

    distinct: list[Stretch] = []
    for stretch in sorted(fitting, key=lambda stretch: -_suitability(music, brief, stretch)):
        if len(distinct) < CHOICES_SHOWN and all(abs(stretch.start_s - o.start_s) > duration_s / 3 for o in distinct):
            distinct.append(stretch)
    return distinct


def _suitability(music: Music, brief: Brief, stretch: Stretch) -> float:
    first, last = np.searchsorted(music.beats_s, [stretch.start_s - 0.01, stretch.end_s - 0.01])
    if last - first < 2:
        return -np.inf
    energy, confidence = np.array(music.beat_energy[first:last]), np.array(music.beat_confidence[first:last])
    wanted = 0.65 if brief.energy is None else brief.energy
    length_s = stretch.end_s - stretch.start_s
    phrase_edges_s = np.array([*music.phrase_starts_s, music.audible_s[1]])
    middle = next((part for part in music.sections if part.end_s > stretch.start_s + length_s / 2), music.sections[-1])
    has_drop = any(0.2 < (drop_s - stretch.start_s) / length_s < 0.7 for drop_s in music.drops_s)
    longest_gap_s = np.diff([stretch.start_s, *music.beats_s[first:last], stretch.end_s]).max()
    rise = energy[len(energy) // 2 :].mean() - energy[: len(energy) // 2].mean()
    return float(
        1.0 * (np.abs(phrase_edges_s - stretch.end_s).min() < 0.05)
        + 0.2 * (np.abs(phrase_edges_s - stretch.start_s).min() < 0.05)
        - 1.2 * abs(energy.mean() - wanted)
        + 0.35 * has_drop * (wanted > 0.4)
        + 0.5 * energy.std()
        + 0.3 * rise
        - 0.5 * max(0, longest_gap_s - 2.5)
        + 0.05 * min(middle.repeats, 3)
        + 1.5 * (confidence.mean() + np.quantile(confidence, 0.1))
    )


def _describe(music: Music, stretch: Stretch) -> dict[str, Any]:
    sections = [
        part for part in music.sections if min(part.end_s, stretch.end_s) - max(part.start_s, stretch.start_s) > 0.1
    ]
    return {
        "start": round(stretch.start_s, 1),
        "end": round(stretch.end_s, 1),
        "sections": [
            {"label": s.label, "repeats": s.repeats, "energy": round(s.energy, 2), "mood": s.mood} for s in sections
        ],
        "drops": [round(drop_s, 1) for drop_s in music.drops_s if stretch.start_s < drop_s < stretch.end_s],
    }


def _nearest(times_s: np.ndarray, time_s: float) -> float:
    return float(times_s[np.abs(times_s - time_s).argmin()])

"""Laying slots on the beats: long in quiet bars, short in loud ones, and never metronomic. No agent has a say here."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cutgraph.beat_grid import SHORTEST_SHOT_S, beats_inside
from cutgraph.brief import Pace
from cutgraph.perception.music.analysis import Music
from cutgraph.retrieval.assets import SourceFile
from cutgraph.timeline import Section, Slot, SongStretch

QUIET_SHOT_S, LOUD_SHOT_S = 2.9, 1.05
PACE_SCALE: dict[Pace, float] = {"slow": 1.9, "normal": 1.0, "fast": 0.65, "frantic": 0.42}
BAR_VARIETY = (1.3, 1.0, 1.15, 0.6)  # Each group of four bars settles, then hurries into the next.
OPENING_HOLD, DROP_HOLD, CLOSING_HOLD = 1.5, 1.4, 2.0
LONGEST_SLOT_S = 7.0
FEWEST_SLOTS = 11
HURRIED_SHOT_S: dict[Pace, float] = {"slow": 3.2, "normal": 1.1, "fast": 0.7, "frantic": 0.5}
SHORTEST_SECTION_S = 5.0


def song_stretch(song: SourceFile, music: Music, start_s: float, end_s: float) -> SongStretch:
    """The music from `start_s`, on the montage's clock. A section too short to edit joins the one before it."""
    beats = [
        (round(s - start_s, 4), n) for s, n in zip(music.beats_s, music.beat_in_bar, strict=True) if s > start_s - 1e-3
    ]
    length_s = end_s - start_s
    sections: list[Section] = []
    for part in music.sections:
        start, end = max(0, part.start_s - start_s), min(length_s, part.end_s - start_s)
        if end - start < 0.01:
            continue
        section = Section(start=start, end=end, label=part.label, energy=part.energy, mood=part.mood)
        if sections and min(end - start, sections[-1].end - sections[-1].start) < SHORTEST_SECTION_S:
            before = sections.pop()
            longer = max(before, section, key=lambda s: s.end - s.start)
            section = longer.model_copy(update={"start": before.start, "end": end})
        sections.append(section)
    return SongStretch(
        path=song.path,
        hash=song.hash,
        start_s=start_s,
        beats=[max(0, beat_s) for beat_s, _ in beats],
        downbeats=[max(0, beat_s) for beat_s, number in beats if number == 1],
        sections=sections,
    )


def lay_slots(
    music: Music,
    song: SongStretch,
    start: float,
    end: float,
    *,
    pace: Pace,
    lengths_s: tuple[float, float],
    seed: int = 0,
) -> list[Slot]:
    """Slots from `start` to `end` on the montage's clock. `lengths_s` is the range that suits the footage."""
    edges = np.array([start, *beats_inside(start, end, song.beats), end])
    beat_rows = np.clip(np.searchsorted(music.beats_s, edges + song.start_s + 1e-3) - 1, 0, None)
    beat_energy = np.array(music.beat_energy)[beat_rows]
    coming_bar = sliding_window_view(np.pad(beat_energy, (0, music.beats_per_bar - 1), "edge"), music.beats_per_bar)
    energy = _as_felt(coming_bar.mean(axis=1))
    in_bar = np.array(music.beat_in_bar)[beat_rows]
    is_drop = _near(edges + song.start_s, music.drops_s)

    bars = np.cumsum(in_bar == 1) - (in_bar[0] == 1) + seed
    wanted_s = QUIET_SHOT_S * (LOUD_SHOT_S / QUIET_SHOT_S) ** energy * PACE_SCALE[pace]
    shortest_s, longest_s = np.minimum(lengths_s, LONGEST_SLOT_S)
    wanted_s = np.maximum(wanted_s, shortest_s)
    varied_s = wanted_s * np.array(BAR_VARIETY)[bars % len(BAR_VARIETY)]
    varied_s[is_drop] = wanted_s[is_drop] * DROP_HOLD
    varied_s[0] = wanted_s[0] * OPENING_HOLD

    cut_cost = np.where(in_bar == 1, 0, np.where(2 * (in_bar - 1) == music.beats_per_bar, 0.1, 0.3))
    cut_cost += 1.5 * music.has_clear_beat * np.clip(0.5 - np.array(music.beat_confidence)[beat_rows], 0, None)
    cut_cost -= 0.3 * _near(edges + song.start_s, music.phrase_starts_s)
    cut_cost -= 3 * (is_drop | _near(edges, [section.start for section in song.sections]))
    held_s = min(max(2.0, float(wanted_s[-2:].mean()) * CLOSING_HOLD), max(1.6, (end - start) / 5))
    closing_s = min(longest_s, max(shortest_s, held_s))
    # A handful of long shots is not yet a montage, so a short one hurries.
    fewest_slots = min(FEWEST_SLOTS, (end - start) / max(1.2 * shortest_s, HURRIED_SHOT_S[pace]))
    for hurry in 0.92 ** np.arange(14):
        cuts = _cheapest_cuts(edges, np.minimum(varied_s, longest_s) * hurry, cut_cost, closing_s, longest_s)
        if len(cuts) - 1 >= int(fewest_slots):
            break

    slot_energy = _as_felt(np.array([beat_energy[first:last].mean() for first, last in pairwise(cuts)]))
    slots = [
        Slot(
            index=index,
            section=sum(section.start <= edges[first] + 0.01 for section in song.sections[1:]),
            start=float(edges[first]),
            end=float(edges[last]),
            energy=round(float(slot_energy[index]), 2),
            accent="drop" if is_drop[first] else None,
        )
        for index, (first, last) in enumerate(pairwise(cuts))
    ]
    slots[-1].accent, slots[0].accent = "closing", "opening"
    return slots


def _as_felt(energy: np.ndarray) -> np.ndarray:
    """With the stretch's own contrast brought out, since a viewer hears only this part of the song."""
    contrast = (energy - energy.mean()) / max(float(np.ptp(energy)), 0.12)
    return np.clip(0.25 + 0.5 * energy + 0.55 * contrast, 0, 1)


def _cheapest_cuts(
    edges: np.ndarray, wanted_s: np.ndarray, cut_cost: np.ndarray, closing_s: float, longest_s: float
) -> list[int]:
    """Dynamic programming over the beats: slots near their wanted lengths, cut on the strongest beats."""
    best = np.full(len(edges), np.inf)
    best[0] = 0
    came_from = np.zeros(len(edges), int)
    for last in range(1, len(edges)):
        firsts = np.arange(min(last - 1, int(np.searchsorted(edges, edges[last] - 1.5 * LONGEST_SLOT_S))), last)
        lengths_s = edges[last] - edges[firsts]
        is_closing = last == len(edges) - 1
        ratio = lengths_s / (closing_s if is_closing else wanted_s[firsts])
        # A long slot pays for each wanted slot that it swallows, or few long ones would always be cheapest.
        misfit = np.log(ratio) ** 2 * np.maximum(1, ratio) * (3 if is_closing else 1)
        costs = (
            best[firsts] + misfit + 3 * np.maximum(0, lengths_s / longest_s - 1) + 100 * (lengths_s < SHORTEST_SHOT_S)
        )
        came_from[last], best[last] = firsts[costs.argmin()], costs.min() + cut_cost[last]
    cuts = [len(edges) - 1]
    while cuts[-1]:
        cuts.append(int(came_from[cuts[-1]]))
    return cuts[::-1]


def _near(times_s: np.ndarray, marks_s: Sequence[float]) -> np.ndarray:
    return (np.abs(times_s[:, None] - np.array(marks_s)) < 0.05).any(axis=1)

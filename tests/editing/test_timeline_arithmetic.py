"""Properties of the timeline, on seeded random songs."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutgraph.agents.pacing import PACE_SCALE, lay_slots
from cutgraph.beat_grid import conform_clips, is_laid_on, lay_end_to_end
from cutgraph.perception.music.analysis import Music
from cutgraph.timeline import Canvas, Clip, Section, SongStretch

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
beat_grids = st.lists(st.floats(0.28, 1.1), min_size=130, max_size=160).map(lambda gaps: np.cumsum([0, *gaps]).tolist())
lengths = st.lists(st.floats(0.3, 2.5), min_size=1, max_size=10)


def song_on(beats_s):
    section = Section(start=0, end=beats_s[-1], label="A", energy=0.5)
    return SongStretch(path="song", hash="0", start_s=0, beats=beats_s, downbeats=beats_s[::4], sections=[section])


def music_on(beats_s, energy, drops_s=()):
    count = len(beats_s)
    return Music.model_construct(
        beats_s=beats_s,
        beat_in_bar=[n % 4 + 1 for n in range(count)],
        beats_per_bar=4,
        has_clear_beat=True,
        beat_energy=np.broadcast_to(energy, count).tolist(),
        beat_confidence=[1.0] * count,
        phrase_starts_s=beats_s[::16],
        drops_s=list(drops_s),
    )


@seeded
@given(beat_grids, lengths)
def test_snapped_lengths_end_on_beats_and_move_less_than_a_beat(beats_s, lengths_s):
    edges_s = lay_end_to_end(lengths_s, beats_s)
    assert set(edges_s) <= set(beats_s)
    assert np.diff(edges_s).min() > 0.24
    assert np.abs(np.diff(edges_s) - lengths_s).max() < np.diff(beats_s).max()
    assert np.diff(lay_end_to_end(lengths_s, [])) == pytest.approx(lengths_s)


@seeded
@given(beat_grids, lengths)
def test_conforming_twice_changes_nothing(beats_s, lengths_s):
    clips = [Clip(source="a", source_start=5, source_end=5 + s, slot=0, start=0.1, end=0.1 + s) for s in lengths_s]
    once = conform_clips(clips, song_on(beats_s), snap=True)
    assert is_laid_on(once, beats_s)
    assert all(abs(clip.source_length_s - clip.length_s) < 0.05 for clip in once)
    assert conform_clips(once, song_on(beats_s), snap=True) == once


@seeded
@given(beat_grids, st.sampled_from(["24000/1001", "25", "30000/1001", "60"]))
def test_rounding_to_frames_never_adds_up(beats_s, fps):
    canvas = Canvas(width=16, height=16, fps=fps)
    frame_counts = [canvas.frame_at(end_s) - canvas.frame_at(start_s) for start_s, end_s in pairwise(beats_s)]
    assert np.abs(np.cumsum(frame_counts) - np.array(beats_s[1:]) * float(canvas.frame_rate)).max() <= 0.5001


@seeded
@given(beat_grids, st.floats(0, 1), st.sampled_from(list(PACE_SCALE)), st.integers(4, 120))
def test_slots_cover_the_stretch_exactly_and_meet_on_beats(beats_s, energy, pace, last_beat):
    slots = lay_slots(music_on(beats_s, energy), song_on(beats_s), 0, beats_s[last_beat], pace=pace, lengths_s=(0, 7))
    assert is_laid_on(slots, beats_s)
    assert slots[-1].end == beats_s[last_beat]
    assert all(0.25 <= slot.length_s < 11 for slot in slots)


def test_quiet_bars_hold_loud_bars_hurry_and_the_drop_gets_a_cut():
    beats_s = [n / 2 for n in range(65)]
    music = music_on(beats_s, [0.1] * 32 + [0.95] * 33, drops_s=[16])
    slots = lay_slots(music, song_on(beats_s), 0, 32, pace="normal", lengths_s=(0, 7))
    quiet, loud = ([s.length_s for s in slots[1:-1] if (s.start >= 16) == is_loud] for is_loud in (False, True))
    assert np.mean(quiet) > 1.5 * np.mean(loud)
    assert len(set(loud)) > 1
    assert [slot.start for slot in slots if slot.accent == "drop"] == [16]
    assert slots[-1].length_s >= 2
    assert np.mean([slot.start % 2 == 0 for slot in slots]) >= 0.5

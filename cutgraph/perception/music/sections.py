"""A song's form: sections and which of them repeat, phrases, energy and drops."""

from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from cutgraph import stop
from cutgraph.perception.music.series import TINY, before_and_after, neighbours, ramp, unit_rows
from cutgraph.perception.music.spectrum import Spectrum, means_between

PHRASE_BARS = 4
LONGEST_SECTION_BARS = 32
LEAST_USUAL_CHANGE = 0.35  # so that a loop, which hardly changes, is not split on noise
SECTION_COST = 1.3  # a boundary must bring this many times the usual change
ODD_LENGTH_COST = 0.5
TOO_SHORT_COST = 100.0
SAME_SECTION_WITHIN = 1.5  # times the usual change
LEAST_RANGE_DB = 12.0  # a song that stays level is not stretched to look dynamic
DROP_RISE = 0.22
DROP_ENERGY = 0.6


@dataclass(frozen=True)
class Bars:
    """A row for each bar. `edges_s` has one more entry: where the last bar ends."""

    edges_s: np.ndarray
    timbre: np.ndarray  # log band levels, scaled so that a distance of 1 is a plain change of instruments
    harmony: np.ndarray  # unit vectors of the pitch classes in each half of the bar
    energy: np.ndarray


def beat_energies(beats_s: np.ndarray, spectrum: Spectrum) -> np.ndarray:
    """0 to 1 for each beat: mostly loudness against the song's own range, partly how hard it is struck."""
    loudness_db = 10 * np.log10(means_between(spectrum.power, beats_s) + TINY)
    quiet_db, loud_db = np.percentile(loudness_db, [5, 95])
    range_db = float(np.clip(loud_db - quiet_db, LEAST_RANGE_DB, 30))
    attack = means_between(spectrum.accents.mean(axis=1), beats_s)
    return 0.75 * ramp(loudness_db, loud_db - range_db, loud_db) + 0.25 * ramp(
        attack, 0, np.percentile(attack, 95) + TINY
    )


def describe_bars(edges_s: np.ndarray, spectrum: Spectrum, energy: np.ndarray) -> Bars:
    halves_s = np.interp(np.arange(2 * len(edges_s) - 1) / 2, np.arange(len(edges_s)), edges_s)
    harmony = means_between(spectrum.chroma, halves_s)[:-1].reshape(len(edges_s) - 1, -1)
    timbre = np.log1p(10 * means_between(spectrum.bands, edges_s)[:-1])
    return Bars(edges_s, timbre / (0.5 * np.sqrt(timbre.shape[1])), unit_rows(harmony), energy)


def find_drops(bars: Bars) -> list[int]:
    """Bars where the energy leaps up and stays high."""
    rise = np.minimum(*(after - before for before, after in (before_and_after(bars.energy, n) for n in (1, 2))))
    earlier, held = before_and_after(bars.energy, PHRASE_BARS)
    is_peak = rise >= neighbours(rise, PHRASE_BARS - 1).max(axis=1)
    return np.flatnonzero(
        is_peak & (rise > DROP_RISE) & (held > np.maximum(DROP_ENERGY, earlier + DROP_RISE / 2))
    ).tolist()


def split_sections(bars: Bars, drops: list[int]) -> list[range]:
    """The split with most change at its boundaries, favouring whole phrases. Drops all but force a boundary."""
    count = len(bars.energy)
    change = _change(bars) / _usual_change(bars)
    change[drops] += 2
    worth = np.append(change - SECTION_COST, 0)
    best, start_of = np.zeros(count + 1), np.zeros(count + 1, dtype=int)
    for end in range(1, count + 1):
        starts = np.arange(max(0, end - LONGEST_SECTION_BARS), end)
        lengths, is_inner = end - starts, (starts > 0) & (end < count)
        costs = ODD_LENGTH_COST * (lengths % PHRASE_BARS > 0) * np.where(is_inner, 1, 0.3)
        costs += TOO_SHORT_COST * (lengths < np.where(is_inner, PHRASE_BARS, 2)) + 0.3 * (lengths < 2 * PHRASE_BARS)
        options = best[starts] - costs
        best[end], start_of[end] = options.max() + worth[end], starts[options.argmax()]
    edges = [count]
    while edges[-1] > 0:
        edges.append(int(start_of[edges[-1]]))
    return [range(start, end) for start, end in pairwise(edges[::-1])]


def phrase_starts(sections: list[range]) -> list[int]:
    """Every fourth bar of each section. A bar or so left over joins the phrase before it."""
    starts = []
    for section in sections:
        # An opening's odd bars are a lead-in, so its phrases are counted back from the section that follows.
        lead_in = len(section) % PHRASE_BARS if section.start == 0 and len(sections) > 1 else 0
        inner = range(section.start + lead_in, section.stop - 1, PHRASE_BARS)
        starts += [section.start, *(bar for bar in inner if bar > section.start + 1)]
    return starts


def label_sections(bars: Bars, sections: list[range]) -> list[str]:
    """A letter for each section: that of the earlier section most like it, or a new one."""
    same_within = SAME_SECTION_WITHIN * _usual_change(bars)
    firsts: list[range] = []
    labels = []
    for section in sections:
        stop.raise_if_stopped()
        distances = [_distance(bars, section, first) for first in firsts]
        if min(distances, default=np.inf) < same_within:
            kind = int(np.argmin(distances))
        else:
            kind = len(firsts)
            firsts.append(section)
        lap, letter = divmod(kind, len(ascii_uppercase))
        labels.append(f"{ascii_uppercase[letter]}{lap + 1 if lap else ''}")
    return labels


def _change(bars: Bars) -> np.ndarray:
    """How different the music from each bar on is from the music before it."""
    features = np.hstack([bars.timbre, 0.7 * bars.harmony, bars.energy[:, None]])
    spans = (before_and_after(features, reach) for reach in (2, PHRASE_BARS, PHRASE_BARS, 2 * PHRASE_BARS))
    return np.mean([np.linalg.norm(after - before, axis=1) for before, after in spans], axis=0)


def _usual_change(bars: Bars) -> float:
    """The song's own yardstick: a solo piano differs from bar to bar more than rock does from verse to chorus."""
    return max(float(np.percentile(_change(bars), 30)), LEAST_USUAL_CHANGE)


def _distance(bars: Bars, one: range, other: range) -> float:
    """Overall sound, plus the chords compared bar by bar at the best of a few alignments."""
    sound = np.linalg.norm(bars.timbre[one].mean(axis=0) - bars.timbre[other].mean(axis=0))
    likeness = bars.harmony[one] @ bars.harmony[other].T
    shared = max(1, min(len(one), len(other)) * 3 // 4)
    chords = max(likeness.diagonal(shift).mean() for shift in range(shared - len(one), len(other) - shared + 1))
    energy = abs(bars.energy[one].mean() - bars.energy[other].mean())
    return float(sound + energy / 2 + 1.5 * (1 - chords))

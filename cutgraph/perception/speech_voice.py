"""Where a voice is heard. Recognisers invent lines over music and wind, so they are given only these stretches."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cutgraph.media.audio import read_audio
from cutgraph.stop import raise_if_stopped

RATE_HZ = 16_000
MARGIN_S = 0.4
"""Sound kept on each side of a voiced range, since detection is late on soft starts and early on soft ends."""

_BLOCK_S = 300
_STEP_SAMPLES = 512
_STEP_S = _STEP_SAMPLES / RATE_HZ
_WINDOW_STEPS = 128
_WORKING_PEAK, _QUIETEST_PEAK = 0.5, 0.02
_POSSIBLE, _SURE = 0.2, 0.5
_SHORTEST_VOICE_S = 0.25
_SHORTEST_PAUSE_S = 0.6
_LONGEST_UTTERANCE_S = 28
Range = tuple[float, float]


class Block(NamedTuple):
    """A few minutes of mono sound. `voiced` is on the file's clock, like `start_s`."""

    start_s: float
    samples: np.ndarray
    voiced: list[Range]

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / RATE_HZ

    def between(self, start_s: float, end_s: float) -> np.ndarray:
        return self.samples[round((start_s - self.start_s) * RATE_HZ) : round((end_s - self.start_s) * RATE_HZ)]

    def voiced_with_margins(self) -> list[Range]:
        """The margins of neighbours meet halfway and never overlap."""
        middles = [(before[1] + after[0]) / 2 for before, after in pairwise(self.voiced)]
        bounds = pairwise([self.start_s, *middles, self.end_s])
        return [
            (max(low, start_s - MARGIN_S), min(high, end_s + MARGIN_S))
            for (start_s, end_s), (low, high) in zip(self.voiced, bounds, strict=False)
        ]


def blocks_of_sound(path: Path, start_s: float, end_s: float) -> Iterator[Block]:
    """The range in blocks that end between utterances, so that memory does not grow with the file."""
    while end_s - start_s > 1 / RATE_HZ:
        block_end_s = min(end_s, start_s + _BLOCK_S)
        samples = read_audio(path, rate_hz=RATE_HZ, channels=1, start_s=start_s, end_s=block_end_s)[0]
        block = Block(start_s, samples, [(start_s + first, start_s + last) for first, last in _voiced(samples)])
        if block_end_s < end_s and block.voiced and block_end_s - block.voiced[-1][1] < 1:
            block_end_s = block.voiced_with_margins()[-1][0]
            block = Block(start_s, block.between(start_s, block_end_s), block.voiced[:-1])
        yield block
        start_s = block_end_s


def _voiced(samples: np.ndarray) -> list[Range]:
    """Stretches that may be a voice throughout, and surely are one for a moment."""
    if len(samples) < _STEP_SAMPLES or not samples.any():
        return []
    chances = _voice_chances(samples)
    possible = np.flatnonzero(chances > _POSSIBLE)
    runs = np.split(possible, np.flatnonzero(np.diff(possible) > _SHORTEST_PAUSE_S / _STEP_S) + 1)
    sure = [run for run in runs if np.count_nonzero(chances[run] > _SURE) * _STEP_S >= _SHORTEST_VOICE_S]
    parts = [part for run in sure for part in _short_enough(chances, int(run[0]), int(run[-1]) + 1)]
    return [(first * _STEP_S, last * _STEP_S) for first, last in parts]


def _voice_chances(samples: np.ndarray) -> np.ndarray:
    """Silero's probability of a voice in each step.

    The detector goes deaf under sustained music, so it starts afresh every few seconds. A second pass, half a
    window later, mends the joins wherever the first heard anything.
    """
    from faster_whisper.vad import get_vad_model

    steps = samples[: len(samples) // _STEP_SAMPLES * _STEP_SAMPLES].reshape(-1, _STEP_SAMPLES)
    chances = np.zeros(len(steps))
    for offset in (0, _WINDOW_STEPS // 2):
        for first in range(offset, len(steps), _WINDOW_STEPS):
            raise_if_stopped()
            window = slice(first, first + _WINDOW_STEPS)
            if not offset or chances[window].max() > _POSSIBLE:
                sound = steps[window].ravel()
                levelled = sound * (_WORKING_PEAK / max(float(np.abs(sound).max()), _QUIETEST_PEAK))
                chances[window] = np.maximum(chances[window], get_vad_model()(levelled).ravel())
    return chances


def _short_enough(chances: np.ndarray, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Split unbroken talk at its faintest moments."""
    longest = int(_LONGEST_UTTERANCE_S / _STEP_S)
    while last - first > longest:
        split = first + longest // 2 + int(chances[first + longest // 2 : first + longest].argmin())
        yield first, split
        first = split
    yield first, last

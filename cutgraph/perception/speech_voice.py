"""Where a voice is heard. Recognisers invent lines over music and wind, so they are given only these stretches."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cutgraph.media.audio import read_audio

RATE_HZ = 16_000
LONGEST_UTTERANCE_S = 28
MARGIN_S = 0.3
"""Sound kept on each side of a voiced range, since detection is late on soft starts and early on soft ends."""

_BLOCK_S = 300
_QUIET_PEAK = 0.01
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
    peak = float(np.abs(samples).max(initial=0))
    if not peak:
        return []
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        threshold=0.4,
        min_speech_duration_ms=200,
        min_silence_duration_ms=500,
        max_speech_duration_s=LONGEST_UTTERANCE_S,
        speech_pad_ms=0,
    )
    found = get_speech_timestamps(samples / max(peak, _QUIET_PEAK), options)
    return [(one["start"] / RATE_HZ, one["end"] / RATE_HZ) for one in found]

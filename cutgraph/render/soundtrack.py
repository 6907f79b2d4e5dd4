"""The finished AAC track, and the measurement that shows it meets the loudness and peak limits."""

from itertools import count
from pathlib import Path

import av
import numpy as np

from cutgraph.documents import Document
from cutgraph.render.loudness import RATE_HZ, audio_frames, loudness_lufs, mastered, true_peaks_db
from cutgraph.render.mix import TARGET_LUFS, SoundRecipe, mix_sound

TRUE_PEAK_LIMIT_DB = -1.2
"""The promise is -1 dB, and meters differ by a tenth or two."""
FIRST_CEILING_DB = -2.0
"""Leaves room for what AAC usually adds to a peak."""
# At this rate the fast coder is as good as the slow one. Noise substitution and intensity stereo move the peaks.
AAC = {"b": "256k", "aac_coder": "fast", "aac_pns": "0", "aac_is": "0"}


class Levels(Document):
    """Of the encoded track, decoded again."""

    loudness_lufs: float
    true_peak_db: float

    @property
    def warnings(self) -> list[str]:
        if abs(self.loudness_lufs - TARGET_LUFS) <= 1:
            return []
        return [f"The sound is too sparse to reach {TARGET_LUFS:g} LUFS; it measures {self.loudness_lufs:.1f}."]


def write_soundtrack(recipe: SoundRecipe, track_path: Path, levels_path: Path) -> None:
    """AAC moves both the peaks and the loudness. If it moves them too far, master the mix again to allow for that."""
    mix, aim_lufs, ceiling_db = mix_sound(recipe), TARGET_LUFS, FIRST_CEILING_DB
    for attempt in count(1):
        _encode(mastered(mix, aim_lufs, ceiling_db), track_path)
        heard = _decode(track_path)
        levels = Levels(loudness_lufs=loudness_lufs(heard), true_peak_db=float(true_peaks_db(heard).max()))
        shortfall_db, overshoot_db = TARGET_LUFS - levels.loudness_lufs, levels.true_peak_db - TRUE_PEAK_LIMIT_DB
        can_correct = 0.3 < abs(shortfall_db) < 3 and attempt <= 2  # a larger miss is not the encoder's doing
        if overshoot_db <= 0 and not can_correct:
            break
        aim_lufs += shortfall_db if can_correct else 0
        ceiling_db -= overshoot_db + 0.3 if overshoot_db > 0 else 0
    levels.save(levels_path)


def _encode(samples: np.ndarray, path: Path) -> None:
    with av.open(path, "w", "mp4") as container:
        stream = container.add_stream("aac", RATE_HZ, AAC, layout="stereo")
        for frame in audio_frames(samples):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _decode(path: Path) -> np.ndarray:
    with av.open(path) as container:
        return np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])

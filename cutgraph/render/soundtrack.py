"""The finished AAC track, and the measurement that shows it meets the loudness and peak limits."""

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
    """If encoding pushes a peak past the limit, start again from the mix with a lower ceiling."""
    mix, ceiling_db = mix_sound(recipe), FIRST_CEILING_DB
    while True:
        _encode(mastered(mix, TARGET_LUFS, ceiling_db), track_path)
        heard = _decode(track_path)
        peak_db = float(true_peaks_db(heard).max())
        if peak_db <= TRUE_PEAK_LIMIT_DB:
            break
        ceiling_db -= peak_db - TRUE_PEAK_LIMIT_DB + 0.3
    Levels(loudness_lufs=loudness_lufs(heard), true_peak_db=peak_db).save(levels_path)


def _encode(samples: np.ndarray, path: Path) -> None:
    with av.open(path, "w", "mp4") as container:
        stream = container.add_stream("aac", RATE_HZ, AAC, layout="stereo")
        for frame in audio_frames(samples):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _decode(path: Path) -> np.ndarray:
    with av.open(path) as container:
        return np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])

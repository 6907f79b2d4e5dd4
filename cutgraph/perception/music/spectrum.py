"""From samples to what the rest of the analysis listens to: band levels, onsets, pitch classes and loudness."""

from dataclasses import dataclass

import numpy as np

from cutgraph import stop
from cutgraph.perception.music.series import TINY, before_and_after, moving_mean, neighbours, span_means, unit_rows

RATE_HZ = 24000
FRAME_RATE_HZ = 100
HOP = RATE_HZ // FRAME_RATE_HZ
ONSET_WINDOW = 1024
PITCH_WINDOW = 4096
FRAMES_PER_PITCH_FRAME = 4
FRAMES_AT_ONCE = 512

# A bin apart in the bass, then a sixth of an octave apart.
BAND_EDGES_HZ = np.unique(np.round(np.geomspace(24, 11000, 54) * ONSET_WINDOW / RATE_HZ)) * RATE_HZ / ONSET_WINDOW
BAND_CENTRES_HZ = BAND_EDGES_HZ[1:-1]
REGISTER_TOPS_HZ = (130, 500, 4000)
BASS, BODY, MIDDLE, TREBLE = range(4)
PITCHES = np.arange(33, 93)  # MIDI notes: five octaves up from the A at 55 Hz


@dataclass(frozen=True)
class Spectrum:
    """Every array has a row for each frame. Frame `i` is centred on `i / FRAME_RATE_HZ` seconds."""

    bands: np.ndarray  # magnitude about each of BAND_CENTRES_HZ
    onsets: np.ndarray  # in each register, the rise in log level: any new sound counts, however soft
    accents: np.ndarray  # in each register, the rise in level: loud sounds count for more
    chroma: np.ndarray  # strength of each pitch class
    power: np.ndarray  # weighted roughly as the ear does

    def __len__(self) -> int:
        return len(self.bands)


def to_frames(times_s: np.ndarray) -> np.ndarray:
    return np.round(times_s * FRAME_RATE_HZ).astype(int)


def strength_at(values: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """The highest of a per-frame series within 30 ms of each time."""
    return neighbours(values, 3)[to_frames(times_s).clip(0, len(values) - 1)].max(axis=1)


def means_between(values: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """The mean of a per-frame array from each time to the next. The last span is as long as the one before it."""
    edges = to_frames(np.append(times_s, 2 * times_s[-1] - times_s[-2]))
    return span_means(values, edges[:-1], edges[1:])


def measure_spectrum(samples: np.ndarray) -> Spectrum:
    """Measure mono samples at RATE_HZ. Their overall level makes no difference."""
    bands = _filtered_spectrogram(samples, ONSET_WINDOW, HOP, BAND_EDGES_HZ)
    bands /= np.percentile(bands.mean(axis=1), 90) + TINY
    power = bands**2 @ (BAND_CENTRES_HZ**2 / (BAND_CENTRES_HZ**2 + 100**2) / np.gradient(BAND_CENTRES_HZ) ** 0.5)
    chroma = np.repeat(_chroma(samples), FRAMES_PER_PITCH_FRAME, axis=0)[FRAMES_PER_PITCH_FRAME // 2 :]
    chroma = np.pad(chroma, ((0, FRAMES_PER_PITCH_FRAME), (0, 0)), mode="edge")[: len(bands)]
    return Spectrum(
        bands=bands,
        onsets=_rises(np.log1p(10 * bands)),
        accents=_rises(bands),
        chroma=chroma,
        power=power,
    )


def change_across(values: np.ndarray, reach: int) -> np.ndarray:
    """Cosine distance between the `reach` rows before each row and the `reach` rows that it begins."""
    before, after = before_and_after(values, reach)
    return ((unit_rows(before) - unit_rows(after)) ** 2).sum(axis=1) / 2


def standing_out(strengths: np.ndarray) -> np.ndarray:
    """How far each frame stands above its surroundings, in local deviations, so quiet passages count like loud ones."""
    excess = np.maximum(strengths - moving_mean(strengths, FRAME_RATE_HZ // 4), 0)
    local_variance = moving_mean(excess**2, 2 * FRAME_RATE_HZ)
    return excess / np.sqrt(local_variance + 0.05 * local_variance.mean(axis=0) + TINY)


def _filtered_spectrogram(samples: np.ndarray, window: int, hop: int, edges_hz: np.ndarray) -> np.ndarray:
    """Magnitudes under triangular filters, each spanning three edges. The whole spectrogram is never held."""
    bins_hz = np.fft.rfftfreq(window, 1 / RATE_HZ)
    bins_hz = bins_hz[bins_hz < edges_hz[-1]]
    triangles = [np.interp(bins_hz, edges_hz[low : low + 3], [0, 1, 0]) for low in range(len(edges_hz) - 2)]
    filters = np.array(triangles, dtype=np.float32).T
    taper = np.hanning(window).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, window // 2), window)[::hop]
    blocks = []
    for first in range(0, len(frames), FRAMES_AT_ONCE):
        stop.raise_if_stopped()
        spectra = np.fft.rfft(frames[first : first + FRAMES_AT_ONCE] * taper, norm="ortho")
        blocks.append(np.abs(spectra[:, : len(bins_hz)]) @ filters)
    return np.concatenate(blocks)


def _rises(levels: np.ndarray) -> np.ndarray:
    """Spectral flux for each register. A band must outgrow its neighbours' past too, which discounts vibrato."""
    past = np.pad(levels, ((2, 0), (1, 1)))[:-2]
    registers = np.searchsorted(REGISTER_TOPS_HZ, BAND_CENTRES_HZ)
    widened = np.maximum(past[:, 1:-1], np.maximum(past[:, :-2], past[:, 2:]))
    rise = np.maximum(levels - np.where(registers == MIDDLE, widened, past[:, 1:-1]), 0)
    rise[-(ONSET_WINDOW // 2 // HOP + 1) :] = 0  # the click of a song that is cut off is no onset
    return np.stack([rise[:, registers == register].mean(axis=1) for register in range(4)], axis=1)


def _chroma(samples: np.ndarray) -> np.ndarray:
    edges_hz = 440 * 2 ** ((np.arange(PITCHES[0] - 1, PITCHES[-1] + 2) - 69) / 12)
    pitches = np.sqrt(_filtered_spectrogram(samples, PITCH_WINDOW, HOP * FRAMES_PER_PITCH_FRAME, edges_hz))
    # Notes stand above the semitones around them; drums and noise do not.
    notes = np.maximum(pitches - moving_mean(pitches.T, 3).T, 0)
    return notes.reshape(len(notes), -1, 12).sum(axis=1).astype(np.float32)

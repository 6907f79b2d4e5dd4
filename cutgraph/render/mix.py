"""The sound of a montage before mastering: the song, the ducking, and the clips' own sound."""

import math
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.media.audio import read_audio
from cutgraph.render.loudness import RATE_HZ, amplitude, filtered, gain_to
from cutgraph.render.recipes import clip_frames, closing_fade_s
from cutgraph.timeline import Edit, Mix

TARGET_LUFS = -14.0
SPEECH_LUFS = TARGET_LUFS + 1
"""7 dB above ducked music."""
MOST_SPEECH_GAIN_DB, MOST_AMBIENCE_GAIN_DB = 36.0, 20.0
"""So that the hiss of a silent room is not raised to the music's level."""
SLOWEST_AUDIBLE_SPEED = 0.1
"""Stretched further, sound is only a buzz."""
DUCKED_GAIN = 0.5
DUCK_RAMP_S = 0.25
EDGE_S = 0.012
"""A fade too short to hear, which keeps a cut from clicking."""


class OwnSound(BaseModel):
    """A clip that is heard."""

    source: Path = Field(exclude=True)
    source_hash: str
    source_start: float
    source_end: float
    speed: float
    first_sample: int
    end_sample: int
    is_featured: bool
    """A hook or an ending, heard above the music."""

    @property
    def span(self) -> slice:
        return slice(self.first_sample, self.end_sample)


class SoundRecipe(BaseModel):
    """Its JSON is the cache key. Muted shots are not in it, so replacing one does not encode the sound again."""

    song: Path = Field(exclude=True)
    song_hash: str
    song_start_s: float
    sample_count: int
    fade_s: float
    mix: Mix
    own_sounds: list[OwnSound]


def sound_recipe(edit: Edit) -> SoundRecipe:
    def sample_at(frame: int) -> int:
        return round(frame * RATE_HZ / edit.canvas.frame_rate)

    return SoundRecipe(
        song=Path(edit.song.path),
        song_hash=edit.song.hash,
        song_start_s=edit.song.start_s,
        sample_count=sample_at(edit.canvas.frame_at(edit.duration_s)),
        fade_s=closing_fade_s(edit),
        mix=edit.mix,
        own_sounds=[
            OwnSound(
                source=Path(clip.source),
                source_hash=edit.source_hash(clip.source),
                source_start=clip.source_start,
                source_end=clip.source_end,
                speed=clip.speed,
                first_sample=sample_at(frames.start),
                end_sample=sample_at(frames.stop),
                is_featured=clip.role != "shot",
            )
            for clip, frames in clip_frames(edit)
            if (clip.role != "shot" or edit.mix.source_volume > 0) and clip.speed >= SLOWEST_AUDIBLE_SPEED
        ],
    )


def mix_sound(recipe: SoundRecipe) -> np.ndarray:
    end_s = recipe.song_start_s + recipe.sample_count / RATE_HZ
    music = _fitted(_read(recipe.song, recipe.song_start_s, end_s), recipe.sample_count)
    heard = [(sound, samples) for sound in recipe.own_sounds if (samples := _own_samples(sound)).any()]
    featured = [(sound, samples) for sound, samples in heard if sound.is_featured]
    ambient = [(sound, samples) for sound, samples in heard if not sound.is_featured]
    if heard:
        music *= amplitude(gain_to(music, TARGET_LUFS))
    if featured and recipe.mix.ducking:
        music *= _ducking([sound.span for sound, _ in featured], recipe.sample_count)
    if ambient:
        # One gain for all of them keeps a quiet shot quieter than a loud one.
        gain_db = min(MOST_AMBIENCE_GAIN_DB, gain_to(np.hstack([samples for _, samples in ambient]), TARGET_LUFS))
        for sound, samples in ambient:
            music[:, sound.span] += samples * (recipe.mix.source_volume * amplitude(gain_db))
    _fade_edges(music, EDGE_S, recipe.fade_s)
    for sound, samples in featured:  # after the closing fade, which would swallow an ending's last word
        music[:, sound.span] += samples * amplitude(min(MOST_SPEECH_GAIN_DB, gain_to(samples, SPEECH_LUFS)))
    return music


def _read(path: Path, start_s: float, end_s: float) -> np.ndarray:
    return read_audio(path, rate_hz=RATE_HZ, channels=2, start_s=start_s, end_s=end_s)


def _fitted(samples: np.ndarray, count: int) -> np.ndarray:
    return np.pad(samples[:, :count], [(0, 0), (0, max(0, count - samples.shape[1]))])


def _own_samples(sound: OwnSound) -> np.ndarray:
    count = sound.end_sample - sound.first_sample
    end_s = min(sound.source_end, sound.source_start + count / RATE_HZ * sound.speed)
    samples = _read(sound.source, sound.source_start, end_s)
    if sound.speed != 1:
        _fade_edges(samples, 0, EDGE_S)  # stretching can bring the abrupt end forward, ahead of the fade below
        samples = _at_speed(samples, sound.speed)
    samples = samples[:, :count]
    _fade_edges(samples, EDGE_S, EDGE_S)
    return _fitted(samples, count)


def _at_speed(samples: np.ndarray, speed: float) -> np.ndarray:
    """Slower or faster at the same pitch. One `atempo` filter can at most halve or double the speed."""
    stages = math.ceil(abs(math.log2(speed)))
    padded = _fitted(samples, samples.shape[1] + RATE_HZ // 10)  # the filter keeps its last window to itself
    frames = filtered(padded, *[("atempo", f"{speed ** (1 / stages):.6f}")] * stages)
    return np.hstack([frame.to_ndarray() for frame in frames])[:, : round(samples.shape[1] / speed)]


def _rise(count: int) -> np.ndarray:
    return np.sin(np.linspace(0, np.pi / 2, count, dtype=np.float32)) ** 2


def _fade_edges(samples: np.ndarray, in_s: float, out_s: float) -> None:
    count = samples.shape[1]
    rising, falling = min(count, round(in_s * RATE_HZ)), min(count, round(out_s * RATE_HZ))
    samples[:, :rising] *= _rise(rising)
    samples[:, count - falling :] *= _rise(falling)[::-1]


def _ducking(spans: list[slice], count: int) -> np.ndarray:
    """The music's gain for each sample. The ramps lie outside the spans, so no word meets the full music."""
    ramp = round(DUCK_RAMP_S * RATE_HZ)
    depth = np.zeros(count + 2 * ramp, np.float32)
    for span in spans:
        around = depth[span.start : span.stop + 2 * ramp]
        np.maximum(around, np.r_[_rise(ramp), np.ones(span.stop - span.start), _rise(ramp)[::-1]], out=around)
    return 1 - (1 - DUCKED_GAIN) * depth[ramp:-ramp]

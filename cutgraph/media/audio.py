"""Samples from a song or a video, on the same clock as the frames."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from cutgraph.media.container import audio_stream, is_photo, local_file, open_container, read_packets, video_stream
from cutgraph.media.limits import check_duration
from cutgraph.media.packets import VideoTrack
from cutgraph.media.probe import probe

_SETTLING_S = 0.5  # decoders and the resampler need a run-up before their output is exact
_INTERLEAVE_S = 1.0  # sound may be stored this far ahead of the picture that it goes with
_BLOCK_SAMPLES = 2**15
_GAP_S = 0.03  # timestamps that stray less than this are rounding; more, and the recording has a gap
_SEEK_IN_SONGS_AFTER_S = 600  # counting samples from the start is exact in every format, and seeking is not


def read_audio(
    path: Path, *, rate_hz: int, channels: int, start_s: float = 0, end_s: float | None = None
) -> np.ndarray:
    """float32, (channels, samples), mono or stereo, with silence wherever the file has no sound.

    Without `end_s` it runs to the end of the sound, or of the picture if that is later.
    """
    file = local_file(Path(path))
    first = round(start_s * rate_hz)
    blocks: list[tuple[int, np.ndarray]] = []
    if not is_photo(file):
        with open_container(file) as container:
            frames = _timed_frames(
                file, container, start_s - _SETTLING_S, None if end_s is None else end_s + _SETTLING_S
            )
            blocks = list(_resampled(frames, rate_hz, channels))
    if end_s is None:
        info = probe(file)
        sound_end = max((position + block.shape[1] for position, block in blocks), default=0)
        last = max(sound_end, round(info.duration_s * rate_hz) if info.kind == "video" else 0)
    else:
        last = first + round((end_s - start_s) * rate_hz)
    check_duration(file, (last - first) / rate_hz)

    samples = np.zeros((channels, max(0, last - first)), dtype=np.float32)
    for position, block in blocks:
        low, high = max(position, first), min(position + block.shape[1], last)
        if low < high:
            samples[:, low - first : high - first] = block[:, low - position : high - position]
    return np.nan_to_num(samples, copy=False, posinf=0, neginf=0)


def _timed_frames(
    file: Path, container: InputContainer, start_s: float, end_s: float | None
) -> Iterator[tuple[float, av.AudioFrame]]:
    """Decoded frames around a range, each with its time on the file's clock."""
    stream = audio_stream(container)
    if stream is None:
        return
    picture = video_stream(container)
    if picture is not None:
        track = VideoTrack(file, container, picture)
        origin_s = track.origin * track.tick_s
    elif start_s > _SEEK_IN_SONGS_AFTER_S:
        origin_s = next((frame.time or 0.0 for frame in _decoded(stream)), 0.0)
    else:
        yield from _frames_in_range(_decoded(stream), None, start_s, end_s)
        return
    if start_s > _INTERLEAVE_S:
        leader = picture or stream
        with suppress(av.FFmpegError):
            container.seek(round((origin_s + start_s - _INTERLEAVE_S) / float(leader.time_base or 1)), stream=leader)
            yield from _frames_in_range(_decoded(stream), origin_s, start_s, end_s)
            return
    # A seek to the start would lose the encoder's delay, which only a freshly opened file skips.
    with open_container(file) as fresh:
        yield from _frames_in_range(_decoded(fresh.streams[stream.index]), origin_s, start_s, end_s)


def _frames_in_range(
    frames: Iterator[av.AudioFrame], origin_s: float | None, start_s: float, end_s: float | None
) -> Iterator[tuple[float, av.AudioFrame]]:
    """With no origin, timestamps are ignored and time is the count of samples."""
    time_s = 0.0
    for number, frame in enumerate(frames):
        if origin_s is not None and frame.time is not None:
            stamped_s = frame.time - origin_s
            time_s = stamped_s if number == 0 or abs(stamped_s - time_s) > _GAP_S else time_s
        if end_s is not None and time_s > end_s:
            return
        length_s = frame.samples / frame.sample_rate
        if time_s + length_s > start_s:
            yield time_s, frame
        time_s += length_s


def _decoded(stream: av.stream.Stream) -> Iterator[av.AudioFrame]:
    for packet in read_packets(stream):
        with suppress(av.FFmpegError):  # a damaged packet is a moment of silence
            yield from packet.decode()


def _resampled(
    frames: Iterator[tuple[float, av.AudioFrame]], rate_hz: int, channels: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Blocks of samples and where each starts. A gap or a change of format starts a new resampler."""
    run: _Run | None = None
    for time_s, frame in frames:
        if run is None or not run.continues_with(time_s, frame):
            yield from run.resample(None) if run else ()
            run = _Run(time_s, frame, rate_hz, channels)
        yield from run.resample(frame)
    yield from run.resample(None) if run else ()


class _Run:
    """An unbroken run of frames in one format."""

    def __init__(self, time_s: float, first: av.AudioFrame, rate_hz: int, channels: int) -> None:
        self._format = _format_of(first)
        self._channels = channels
        self._next_s = time_s
        self._position = round(time_s * rate_hz)
        # FFmpeg changes the level by 3 dB between mono and stereo, so that step is left to numpy.
        layout = "mono" if first.layout.nb_channels == 1 else "stereo"
        self._resampler = av.AudioResampler("fltp", layout, rate_hz, frame_size=_BLOCK_SAMPLES)

    def continues_with(self, time_s: float, frame: av.AudioFrame) -> bool:
        return abs(time_s - self._next_s) < 1e-4 and _format_of(frame) == self._format

    def resample(self, frame: av.AudioFrame | None) -> Iterator[tuple[int, np.ndarray]]:
        if frame is not None:
            self._next_s += frame.samples / frame.sample_rate
            frame.pts = None
        for resampled in self._resampler.resample(frame):
            block = resampled.to_ndarray()
            yield self._position, block.mean(axis=0, keepdims=True) if self._channels == 1 else block
            self._position += block.shape[1]


def _format_of(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate

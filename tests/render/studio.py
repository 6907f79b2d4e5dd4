"""Tiny generated media whose frames tell their own number, edits made of them, and ways to read a render back."""

from fractions import Fraction

import av
import numpy as np
from scipy.io import wavfile

from cutgraph.render.cache import file_digest
from cutgraph.render.montage import render_montage
from cutgraph.timeline import Canvas, Clip, Edit, SongStretch, Source

RATE_HZ = 48_000
BITS = 10
SIZE = (160, 90)


def numbered(number, size=SIZE):
    """Stripes that spell `number` in binary."""
    width, height = size
    stripes = 40 + 180 * (number >> np.arange(width) * BITS // width & 1)
    return np.broadcast_to(stripes[None, :, None], (height, width, 3)).astype(np.uint8)


def number_of(image):
    row = image[len(image) // 2, :, 1]
    return sum(int(row[int((bit + 0.5) * len(row) / BITS)] > 128) << bit for bit in range(BITS))


def write_video(path, images, fps="24", *, sound=None, metadata=None):
    with av.open(path, "w") as container:
        container.metadata.update(metadata or {})
        video = container.add_stream("libx264", Fraction(fps), {"crf": "10", "preset": "superfast", "g": "30"})
        video.height, video.width = images[0].shape[:2]
        audio = container.add_stream("aac", RATE_HZ, layout="mono") if sound is not None else None
        for image in images:
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")))
        container.mux(video.encode())
        if audio:
            frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = RATE_HZ, 0
            container.mux(audio.encode(frame) + audio.encode())
    return path


def counting_video(path, fps="24", seconds=5, **options):
    return write_video(path, [numbered(n) for n in range(round(seconds * Fraction(fps)))], fps, **options)


def tone(frequency_hz, seconds, level=0.2):
    return level * np.sin(2 * np.pi * frequency_hz * np.arange(round(seconds * RATE_HZ)) / RATE_HZ)


def write_song(path, samples):
    wavfile.write(path, RATE_HZ, samples.astype(np.float32))
    return path


def edit_of(song, *shots, canvas=None, song_start_s=0.0, **fields):
    """Each shot is (file, source_start, length_s), optionally followed by a dict of other Clip fields."""
    clips, now_s = [], 0.0
    for slot, (source, source_start, length_s, *extra) in enumerate(shots):
        extra = dict(*extra)
        clip = {"source_start": source_start, "source_end": source_start + length_s * extra.get("speed", 1)} | extra
        clips.append(Clip(source=str(source), slot=slot, start=now_s, end=now_s + length_s, **clip))
        now_s += length_s
    beats = [0.47 * beat for beat in range(40)]
    return Edit(
        id="test",
        created_at="2026-01-01T00:00:00Z",
        asset_hash="0",
        instruction="a test",
        sources=[Source(path=str(path), hash=file_digest(path)) for path in {shot[0] for shot in shots}],
        song=SongStretch(
            path=str(song), hash=file_digest(song), start_s=song_start_s, beats=beats, downbeats=beats[::4], sections=[]
        ),
        canvas=Canvas(**{"width": SIZE[0], "height": SIZE[1], "fps": "24"} | (canvas or {})),
        slots=[],
        clips=clips,
        **fields,
    )


class Montage:
    """Renders into `folder`, whose pieces later renders share."""

    def __init__(self, edit, folder, name="montage.mp4", concurrency=1, **options):
        self.path = folder / name
        self.result = render_montage(edit, self.path, pieces_dir=folder / "pieces", concurrency=concurrency, **options)

    @property
    def frames(self):
        with av.open(self.path) as container:
            return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])

    @property
    def numbers(self):
        return [number_of(frame) for frame in self.frames]

    @property
    def samples(self):
        """Shape (n, 2)."""
        with av.open(self.path) as container:
            return np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)]).T

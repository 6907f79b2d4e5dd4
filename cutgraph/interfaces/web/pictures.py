"""Thumbnails for the page: frames of a file, and the samples that analysis has stored."""

import base64
import threading
from functools import lru_cache
from pathlib import Path

from cutgraph.errors import InputError
from cutgraph.interfaces.web import payloads
from cutgraph.interfaces.web.access import Access
from cutgraph.interfaces.web.payloads import Json
from cutgraph.media.discover import find_footage
from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.media.sheets import jpeg_bytes
from cutgraph.retrieval.assets import source_file
from cutgraph.retrieval.file_index import FileIndex
from cutgraph.retrieval.footage import open_footage

LONG_SIDE_PX = 400
NEWEST_SAMPLES = 4

_decoding = threading.Semaphore(2)
"""A timeline asks for all its frames at once, and a job may need the cores."""


def frame_jpeg(path: Path, at_s: float) -> bytes:
    return _frame_jpeg(path, path.stat().st_mtime_ns, at_s)


@lru_cache(2048)
def _frame_jpeg(path: Path, version: int, at_s: float) -> bytes:
    info = probe(path)
    if info.kind == "audio":
        raise InputError(f"{path}: has no picture.")
    scale = LONG_SIDE_PX / max(info.width, info.height)
    with _decoding, FrameReader(path) as reader:
        frame = next(reader.frames_at([min(at_s, info.duration_s)], draft=True))
        return jpeg_bytes(frame.rgb(max(2, round(info.width * scale)), max(2, round(info.height * scale))))


def shot_jpeg(access: Access, asset_hash: str, shot_id: int) -> bytes:
    footage = open_footage(access.store, access.asset(asset_hash), access.settings)
    if not 0 <= shot_id < len(footage.shots):
        raise InputError(f"Asset {asset_hash} has no shot {shot_id}.")
    return jpeg_bytes(footage.thumbnail(shot_id))


def analysed_frames(access: Access, asked: payloads.Frames) -> Json:
    """The newest samples of the file that the analysis has reached. Nothing is decoded for them."""
    files = find_footage([access.path(path) for path in asked.video_path]).files
    reached, _ = files[round(asked.pct * (len(files) - 1))]
    if not access.permits(reached):  # A link to the outside, which the job skips too.
        return {"frames": []}
    index = FileIndex(access.store, source_file(access.store, reached))
    missing = {first + offset for first, shots in index.missing_ranges().items() for offset in range(len(shots))}
    stored = [number for number in range(len(index.plan)) if number not in missing]
    jpegs = (jpeg_bytes(index.thumbnail(number)) for number in stored[-NEWEST_SAMPLES:])
    return {"frames": [f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for jpeg in jpegs]}

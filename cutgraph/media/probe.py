"""What a media file is, and whether it can be used, before any work starts."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer
from pydantic import BaseModel

from cutgraph.errors import InputError
from cutgraph.media.container import audio_stream, is_photo, local_file, open_container, video_stream
from cutgraph.media.decoder import Decoder
from cutgraph.media.extent import audio_duration_s, video_extent
from cutgraph.media.limits import MAX_FILES, check_duration, check_video_size
from cutgraph.media.orientation import Orientation
from cutgraph.media.truncation import check_not_truncated

OUTPUT_MARK = "Made with cutgraph"
"""The container comment of every montage, by which a folder's earlier outputs are known."""


class MediaInfo(BaseModel, frozen=True):
    """Sizes are of the upright picture in square pixels, and `fps` is the true average."""

    kind: Literal["video", "photo", "audio"]
    duration_s: float = 0.0
    width: int = 0
    height: int = 0
    fps: float = 0.0
    has_audio: bool = False
    recorded_at: str | None = None
    timecode: str | None = None
    is_cutgraph_output: bool = False


def probe(path: Path) -> MediaInfo:
    """Raises InputError for anything that is not whole, local media within the limits."""
    file = local_file(Path(path))
    status = file.stat()
    return _probe(file, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(MAX_FILES)
def _probe(file: Path, version: tuple[int, ...]) -> MediaInfo:
    check_not_truncated(file)
    if is_photo(file):
        from cutgraph.media.photos import describe_photo

        width, height, taken_at = describe_photo(file)
        return MediaInfo(kind="photo", width=width, height=height, recorded_at=taken_at)
    with open_container(file) as container:
        check_duration(file, (container.duration or 0) / av.time_base)
        info = _describe_video(file, container) if video_stream(container) else _describe_song(file, container)
    check_duration(file, info.duration_s)
    return info


def _describe_song(file: Path, container: InputContainer) -> MediaInfo:
    sound = audio_stream(container)
    duration_s = audio_duration_s(file, sound) if sound else 0
    if not duration_s:
        raise InputError(f"{file}: not a video, photo or audio file that can be read.")
    return MediaInfo(kind="audio", duration_s=duration_s, has_audio=True)


def _describe_video(file: Path, container: InputContainer) -> MediaInfo:
    decoder = Decoder(file, container, draft=True)
    track = decoder.track
    # Only a decoded picture tells its rotation. It also proves that the stream can be decoded.
    _, picture = next(decoder.pictures_at([track.origin]))
    pixel_aspect = float(track.stream.sample_aspect_ratio or 1)
    size = round(picture.width * max(1, pixel_aspect)), round(picture.height / min(1, pixel_aspect))
    width, height = Orientation.of(picture).swapped(*size)
    check_video_size(file, width, height)
    duration_s, fps = video_extent(track)
    tags = {key.lower(): text for holder in (*container.streams, container) for key, text in holder.metadata.items()}
    return MediaInfo(
        kind="video",
        duration_s=duration_s,
        width=width,
        height=height,
        fps=fps,
        has_audio=audio_stream(container) is not None,
        recorded_at=_recorded_at(tags),
        timecode=tags.get("timecode"),
        is_cutgraph_output=tags.get("comment") == OUTPUT_MARK,
    )


def _recorded_at(tags: dict[str, str]) -> str | None:
    # An iPhone rewrites creation_time when a clip is exported, and keeps the real time under its own key.
    try:
        moment = datetime.fromisoformat(tags.get("com.apple.quicktime.creationdate") or tags.get("creation_time", ""))
    except ValueError:
        return None
    return moment.isoformat() if moment.year > 1970 else None

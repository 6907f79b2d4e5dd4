"""Opening a local media file safely, and choosing the streams that a player would."""

import re
import stat
from collections.abc import Iterator
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from cutgraph.errors import InputError
from cutgraph.paths import local_path
from cutgraph.stop import raise_if_stopped

# Only formats that hold their own media. Playlists, concat scripts and image patterns would open other files.
SELF_CONTAINED_FORMATS = (
    "mov,matroska,mpegts,mpeg,avi,asf,flv,mxf,dv,gif,ivf,nut,rm,wtv,yuv4mpegpipe,"
    "mp3,aac,ac3,eac3,dts,flac,ogg,wav,w64,aiff,caf,au,amr,ape,wv,tta"
)
_PLAYLIST = re.compile(rb"#EXTM3U|ffconcat|<MPD|\[playlist\]")
_PHOTO_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|....ftyp(hei[cxms]|mif1|avif)", re.DOTALL
)
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


def local_file(path: Path) -> Path:
    """The absolute path of a regular file that has something in it."""
    file = local_path(path)
    try:
        status = file.stat()
    except (OSError, ValueError) as error:
        missing = isinstance(error, FileNotFoundError)
        raise InputError(f"{path}: {'no such file' if missing else getattr(error, 'strerror', error)}.") from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path}: {'a folder, not a file' if file.is_dir() else 'not a regular file'}.")
    if not status.st_size:
        raise InputError(f"{path}: the file is empty.")
    return file


def first_bytes(file: Path, count: int) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(count)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from error


def open_container(path: Path, *, hardware: HWAccel | None = None, for_frames: bool = False) -> InputContainer:
    """`for_frames`: skip FFmpeg's trial decoding of H.264 in an MP4, whose header tells a decoder enough."""
    file = local_file(path)
    options = {"protocol_whitelist": "file", "format_whitelist": SELF_CONTAINED_FORMATS}
    if for_frames and first_bytes(file, 8).endswith(b"ftyp"):
        options["codec_whitelist"] = ",".join(av.codecs_available - {"h264"})
    try:
        return av.open(f"file:{file}", "r", container_options=options, metadata_errors="replace", hwaccel=hardware)
    except av.FFmpegError as error:
        head = first_bytes(file, 512)
        if _PLAYLIST.search(head):
            raise InputError(f"{path}: a playlist, not a media file; give the files that it lists.") from error
        if head[4:8] == b"ftyp":
            raise InputError(f"{path}: truncated or damaged: it has no index.") from error
        raise InputError(f"{path}: not a video, photo or audio file that can be read.") from error


def read_packets(stream: Stream) -> Iterator[av.Packet]:
    """One stream's packets from where its container stands. The data of the other streams is skipped unread."""
    container = stream.container
    assert isinstance(container, InputContainer)
    for other in container.streams:
        other.discard = Discard.default if other.index == stream.index else Discard.all
    try:
        for packet in container.demux(stream):
            raise_if_stopped()
            if packet.size:
                yield packet
    except av.FFmpegError as error:
        raise InputError(f"{container.name.removeprefix('file:')}: damaged: {error.strerror}.") from error


def video_stream(container: InputContainer) -> av.VideoStream | None:
    """The moving picture: not cover art, a thumbnail track or the sparse stills of a motion photo."""

    def preference(stream: av.VideoStream) -> tuple[bool, bool, bool, int]:
        decoder = stream.codec_context
        moves = stream.frames != 1 and (stream.average_rate or 25) >= 5
        area = decoder.width * decoder.height if decoder else 0
        return bool(decoder), moves, bool(stream.disposition & Disposition.default), area

    footage = [stream for stream in container.streams.video if not stream.disposition & _NOT_FOOTAGE]
    return max(footage, key=preference, default=None)


def audio_stream(container: InputContainer) -> av.AudioStream | None:
    """The default track, or else the first other one, that has a decoder and a readable format."""
    tracks = [track for track in container.streams.audio if track.codec_context and track.codec_context.format]
    return max(tracks, key=lambda track: bool(track.disposition & Disposition.default), default=None)


def is_photo(file: Path) -> bool:
    """Judged by content, since exported and downloaded photos often have the wrong extension."""
    return bool(_PHOTO_SIGNATURE.match(first_bytes(file, 16)))

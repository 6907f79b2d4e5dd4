"""Telling a file that was cut short, by the length that its container states. FFmpeg reads these without a word."""

import struct
from pathlib import Path

from cutgraph.errors import InputError
from cutgraph.media.container import first_bytes

_UNKNOWN_RIFF_SIZE = 0x7FFF0000  # programs that write to a pipe state a size at least this large
_MATROSKA, _MATROSKA_SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_MOST_BOXES = 500_000


def check_not_truncated(file: Path) -> None:
    head = first_bytes(file, 256)
    promised = 0
    if head.startswith(b"RIFF"):
        stated = int.from_bytes(head[4:8], "little")
        promised = stated if stated < _UNKNOWN_RIFF_SIZE else 0
    elif head.startswith(_MATROSKA) and _MATROSKA_SEGMENT in head[:-12]:
        promised = _segment_end(head)
    elif head[4:8] in (b"ftyp", b"moov", b"wide", b"mdat"):
        promised = _media_data_end(file)
    if promised > (size := file.stat().st_size):
        raise InputError(f"{file}: truncated: it has {size:,} of at least {promised:,} bytes.")


def _segment_end(head: bytes) -> int:
    """The size is a number whose leading zero bits count its bytes. A live recording leaves it all ones."""
    start = head.index(_MATROSKA_SEGMENT) + len(_MATROSKA_SEGMENT)
    length = 9 - head[start].bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(head[start : start + length]) & unknown
    return 0 if size == unknown else start + length + size


def _media_data_end(file: Path) -> int:
    """Where the last box of frames or of their index ends, in MP4, MOV or HEIC. Phones append other data after it."""
    position = end = 0
    file_size = file.stat().st_size
    with file.open("rb") as opened:
        for _ in range(_MOST_BOXES):
            if position + 16 > file_size:
                break
            opened.seek(position)
            size, kind, long_size = struct.unpack(">I4sQ", opened.read(16))
            size = long_size if size == 1 else size
            if size < 8:
                break
            position += size
            end = position if kind in (b"mdat", b"moov", b"moof") else end
    return end

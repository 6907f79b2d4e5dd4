"""The most that cutgraph reads. Each limit is well above real use, and input past it is refused at once."""

from pathlib import Path

from cutgraph.errors import InputError

MAX_SIDE_PX = 16_384
MAX_VIDEO_PIXELS = 8192 * 8192
MAX_PHOTO_PIXELS = 256_000_000
MAX_DURATION_S = 48 * 3600
MAX_FILES = 20_000
MAX_FOLDER_ENTRIES = 200_000
MAX_SUBTITLE_BYTES = 16 * 2**20
MAX_SUBTITLE_LINE_CHARS = 4000


def check_video_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX or width * height > MAX_VIDEO_PIXELS:
        raise InputError(
            f"{path}: its {width}×{height} picture is past the limit of "
            f"{MAX_SIDE_PX} pixels a side and {MAX_VIDEO_PIXELS // 10**6} megapixels."
        )


def check_duration(path: Path, duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        raise InputError(f"{path}: {duration_s / 3600:.0f} hours long, past the limit of {MAX_DURATION_S // 3600}.")

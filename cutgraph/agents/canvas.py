"""The output's size, shape and frame rate: what was asked for, or else those of most of the footage."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from cutgraph.media.probe import MediaInfo
from cutgraph.media.rates import standard_rate
from cutgraph.notation import parse_aspect, parse_resolution
from cutgraph.request import EditRequest
from cutgraph.timeline import Canvas, Mix

DEFAULT_SHORT_SIDE, DEFAULT_LONG_SIDE = 1080, 1920
PHOTO_WEIGHT_S = 3.0


def canvas_of_footage(footage: Sequence[MediaInfo], *, slow_motion: bool) -> Canvas:
    sizes: Counter[tuple[int, int]] = Counter()
    rates: Counter[Fraction] = Counter()
    for info in footage:
        sizes[info.width, info.height] += round(1000 * (info.duration_s or PHOTO_WEIGHT_S))
        if info.kind == "video":
            # Slow footage shows each frame several times, which keeps it even and lets cuts fall nearer the beat.
            repeats = max(1, int(30.5 / max(info.fps, 1)))
            rates[standard_rate(info.fps * repeats)] += round(1000 * info.duration_s)
    width, height = sizes.most_common(1)[0][0]
    rate = rates.most_common(1)[0][0] if rates else Fraction(30)
    shrink = min(1, DEFAULT_SHORT_SIDE / min(width, height), DEFAULT_LONG_SIDE / max(width, height))
    # Slow motion needs frames to spare.
    return Canvas(
        width=_even(width * shrink),
        height=_even(height * shrink),
        fps=str(rate / 2 if slow_motion and rate > 40 else rate),
    )


def as_requested(canvas: Canvas, mix: Mix, request: EditRequest) -> tuple[Canvas, Mix]:
    """The canvas and the mix, changed only in what the request states."""
    width: float = canvas.width
    height: float = canvas.height
    resolution = parse_resolution(request.resolution) if request.resolution else None
    if isinstance(resolution, tuple) and not request.aspect:
        width, height = resolution
    elif resolution or request.aspect:
        aspect = parse_aspect(request.aspect) if request.aspect else width / height
        stretch = max(aspect, 1 / aspect)
        asked_side = min(resolution) if isinstance(resolution, tuple) else resolution
        short_side = min(asked_side, 8192 / stretch) if asked_side else min(width, height, DEFAULT_LONG_SIDE / stretch)
        width, height = (short_side * stretch, short_side) if aspect >= 1 else (short_side, short_side * stretch)
    looks = request.model_dump(include={"fit", "show_boxes", "font"}, exclude_none=True)
    sound = request.model_dump(include={"source_volume", "ducking"}, exclude_none=True)
    return canvas.model_copy(update={"width": _even(width), "height": _even(height), **looks}), mix.model_copy(
        update=sound
    )


def _even(pixels: float) -> int:
    return max(16, 2 * round(pixels / 2))

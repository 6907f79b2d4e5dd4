"""How long a file really is, measured from its packets, since headers may be missing, wrong or outlive the data."""

from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from cutgraph.errors import InputError
from cutgraph.media.container import read_packets
from cutgraph.media.packets import VideoTrack, shown_at

_PACKETS_FOR_RATE = 1000
_FALLBACK_FPS = 25.0


def video_extent(track: VideoTrack) -> tuple[float, float]:
    """Seconds from the first frame's start to the last one's end, and the average frames a second."""
    stream = track.stream
    declared_s = _declared_end_s(track.container)
    near_end = track.origin if declared_s is None else max(track.origin, round(declared_s / track.tick_s))
    tail = [(shown_at(one), one.duration or 0) for one in track.packets_from(near_end) if not one.is_discard]
    if not tail:  # an edit list hides the whole last run of frames
        tail = [(shown_at(one), one.duration or 0) for one in track.packets_from(track.origin) if not one.is_discard]
    last_pts, last_ticks = max(tail)
    last_s = track.seconds(last_pts)

    if track.has_whole_index:
        count, span_s = sum(not entry.is_discard for entry in stream.index_entries), last_s
    else:
        times = np.sort([shown_at(one) for one in islice(track.packets_from(track.origin), _PACKETS_FOR_RATE)])
        count, span_s = len(times), float(times[-1] - times[0]) * track.tick_s
    declared_fps = float(stream.average_rate or _FALLBACK_FPS)
    fps = (count - 1) / span_s if count > 1 and span_s > 0 else declared_fps
    if abs(fps / declared_fps - 1) < 0.01:  # the header is the more exact, when it is honest
        fps = declared_fps
    last_length_s = last_ticks * track.tick_s
    duration_s = last_s + (last_length_s if last_length_s > 0.25 / fps else 1 / fps)
    edited_s = (stream.duration or 0) * track.tick_s if track.has_whole_index else 0
    return edited_s if last_s < edited_s < duration_s else duration_s, fps


def audio_duration_s(path: Path, stream: av.AudioStream) -> float:
    tick_s = float(stream.time_base or 1)
    counted, stamped = 0, 0
    for packet in read_packets(stream):
        counted += packet.duration or 0
        stamped = (packet.pts or 0) + (packet.duration or 0) - (stream.start_time or 0)
    measured_s = max(counted, stamped) * tick_s  # Ogg and Matroska leave some packets without a duration
    declared_s = (stream.duration or 0) * tick_s
    # An MP3 without a header that counts its frames has only an estimated duration, and no start delay.
    counts_samples = stream.container.format.name == "flac" or (
        stream.container.format.name == "mp3" and stream.start_time
    )
    if counts_samples and declared_s - measured_s > max(0.5, 0.03 * declared_s):
        raise InputError(f"{path}: truncated: it ends at {measured_s:.1f} of {declared_s:.1f} seconds.")
    # The header leaves out the encoder's padding, so it is the more exact when it is honest.
    return declared_s if declared_s and abs(declared_s - measured_s) < 0.2 else measured_s


def _declared_end_s(container: InputContainer) -> float | None:
    return ((container.start_time or 0) + container.duration) / av.time_base if container.duration else None

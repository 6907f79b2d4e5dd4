"""A CMX 3600 edit decision list: what OpenTimelineIO's adapter writes, mended where it would mislead.

The adapter leaves out sound and the timeline's markers, relabels every 29.97 fps timecode as drop-frame,
and inverts the source length of a slowed clip.
"""

import re

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange, to_timecode

from cutgraph.render.otio_timeline import Reel

EVENT_START = re.compile(r"^(?=\d)", re.MULTILINE)


def edl_text(timeline: otio.schema.Timeline, reels: list[Reel], rate: float) -> str:
    """`reels` has one entry for each shot, then the song's."""
    picture, song = timeline.tracks[0], timeline.tracks[1]
    clips = [*picture, *song]
    for clip, reel in zip(clips, reels, strict=True):
        offset = clip.source_range.start_time - clip.media_reference.available_range.start_time
        start = RationalTime(reel.first_timecode(rate).value + round(offset.value_rescaled_to(rate)), rate)
        clip.source_range = TimeRange(start, clip.source_range.duration)
        clip.metadata["cmx_3600"] = {"reel": "AX"}  # files are matched by name; a reel holds 8 ASCII characters

    # The adapter writes only the first track, of either kind, and insists on one video track.
    events = _events([picture.clone()], rate) + _events([song.clone(), picture.clone()], rate)
    lines, dropping = [f"TITLE: {timeline.name}", "FCM: NON-DROP FRAME", ""], False
    for number, (event, clip, reel) in enumerate(zip(events, clips, reels, strict=True), 1):
        drops_frames = reel.drops_frames and reel.rate == rate
        if drops_frames != dropping:
            lines.append("FCM: DROP FRAME" if drops_frames else "FCM: NON-DROP FRAME")
            dropping = drops_frames
        lines += _mended(event, number, clip, rate, drops_frames=drops_frames)
        if clip.parent() is picture:
            lines += _locators(timeline, clip.range_in_parent(), rate)
    return "\n".join([*lines, ""])


def _events(tracks: list[otio.schema.Track], rate: float) -> list[str]:
    text = otio.adapters.write_to_string(otio.schema.Timeline(tracks=tracks), "cmx_3600", rate=rate)
    return EVENT_START.split(text)[1:]


def _mended(event: str, number: int, clip: otio.schema.Clip, rate: float, *, drops_frames: bool) -> list[str]:
    head, *comments = event.splitlines()
    _, reel, channel, transition, *_ = head.split()
    speed = clip.effects[0].time_scalar if clip.effects else 1
    start, record = clip.source_range.start_time, clip.range_in_parent()
    end = start + RationalTime(max(1, round(clip.source_range.duration.value * speed)), rate)
    source_times = [to_timecode(time, rate, drops_frames) for time in (start, end)]
    record_times = [to_timecode(time, rate, False) for time in (record.start_time, record.end_time_exclusive())]
    lines = [f"{number:03d}  {reel:8} {channel:5} {transition:8} {' '.join(source_times + record_times)}"]
    if speed != 1:
        lines.append(f"M2   {reel:8} {speed * rate:07.3f}  {source_times[0].replace(';', ':')}")
    return lines + [comment for comment in comments if not comment.startswith("M2")]


def _locators(timeline: otio.schema.Timeline, record: TimeRange, rate: float) -> list[str]:
    return [
        f"* LOC: {to_timecode(marker.marked_range.start_time, rate, False)} {marker.color:7} {marker.name.upper()}"
        for marker in timeline.tracks.markers
        if record.contains(marker.marked_range.start_time)
    ]

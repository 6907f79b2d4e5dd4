"""An edit as an OpenTimelineIO timeline, cut on the same frames as the render."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange, from_timecode

from cutgraph.media.probe import MediaInfo
from cutgraph.media.rates import standard_rate
from cutgraph.render.recipes import clip_frames
from cutgraph.render.timing import first_frame_number
from cutgraph.timeline import Clip, Edit

STEADY_RATE_TOLERANCE = 0.0004
"""Less than half the difference between 24 and 23.976 fps."""


@dataclass(frozen=True)
class Reel:
    """A source file as an editing program sees it."""

    path: Path
    info: MediaInfo
    rate: float
    """The standard rate at which its timecode counts."""

    @classmethod
    def of(cls, path: Path, info: MediaInfo, montage_rate: float) -> "Reel":
        return cls(path, info, float(standard_rate(info.fps)) if info.kind == "video" else montage_rate)

    @property
    def drops_frames(self) -> bool:
        return ";" in (self.info.timecode or "") and round(self.rate) in (30, 60) and not self.rate.is_integer()

    def first_timecode(self, rate: float) -> RationalTime:
        """Zero if the file has no valid one. Counted at another rate, it keeps its hours, minutes and seconds."""
        try:
            clock, frames = (self.info.timecode or "").replace(";", ":").rsplit(":", 1)
            separator = ";" if self.drops_frames and rate == self.rate else ":"
            counted_at = round(max(self.rate, self.info.fps))  # slow-motion cameras count past 60
            return from_timecode(f"{clock}{separator}{int(frames) * round(rate) // counted_at:02d}", rate)
        except ValueError:
            return RationalTime(0, rate)

    def opening_s(self, clip: Clip) -> float:
        """When the first frame that the render shows of `clip` begins."""
        if self.info.kind == "photo":
            return 0.0
        fps = self.rate if math.isclose(self.info.fps, self.rate, rel_tol=STEADY_RATE_TOLERANCE) else self.info.fps
        return first_frame_number(clip.source_start, fps) / fps


def printable(text: str) -> str:
    """A line break would start a new event in an EDL, and XML cannot hold control characters."""
    return "".join(character if character.isprintable() else " " for character in text)


def build_timeline(edit: Edit, reels: dict[str, Reel], name: str, *, whole_frames: bool) -> otio.schema.Timeline:
    """Tracks: picture, song, and the hook's and ending's own sound if there is any.

    With `whole_frames`, every point in a source is a whole number of the montage's frames.
    """
    rate = float(edit.canvas.frame_rate)

    def excerpt(reel: Reel, start_s: float, frame_count: int) -> otio.schema.Clip:
        origin = reel.first_timecode(reel.rate)
        if whole_frames:
            # Rounding up keeps a picture off the shot before; a song just takes the nearest frame.
            offset = round(start_s * rate) if reel is song_reel else first_frame_number(start_s, rate)
            start = RationalTime(origin.value_rescaled_to(rate) + offset, rate)
        else:
            start = RationalTime(round(origin.value + start_s * reel.rate, 4), reel.rate)
        length = RationalTime(round((reel.info.duration_s or edit.duration_s) * reel.rate), reel.rate)
        reference = otio.schema.ExternalReference(reel.path.absolute().as_uri(), TimeRange(origin, length))
        reference.name = printable(reel.path.name)
        reference.metadata["fcp_xml"] = _xml_file_details(reel)
        return otio.schema.Clip(reference.name, reference, TimeRange(start, RationalTime(frame_count, rate)))

    song_reel = reels[edit.song.path]
    picture = otio.schema.Track("Picture", kind=otio.schema.TrackKind.Video)
    song = otio.schema.Track("Song", kind=otio.schema.TrackKind.Audio)
    voices = otio.schema.Track("Own sound", kind=otio.schema.TrackKind.Audio)
    for number, (clip, frames) in enumerate(clip_frames(edit), 1):
        reel = reels[clip.source]
        shot = excerpt(reel, reel.opening_s(clip), len(frames))
        shot.metadata["cutgraph"] = {"shot": number, "role": clip.role, "reason": clip.reason}
        if clip.speed != 1:
            shot.effects.append(otio.schema.LinearTimeWarp(time_scalar=clip.speed))
        picture.append(shot)
        if clip.role != "shot" and reel.info.has_audio:
            voices.append(excerpt(reel, reel.opening_s(clip), len(frames)))
        else:
            voices.append(otio.schema.Gap(duration=RationalTime(len(frames), rate)))
    song.append(excerpt(song_reel, edit.song.start_s, edit.canvas.frame_at(edit.duration_s)))

    timeline = otio.schema.Timeline(printable(name), global_start_time=RationalTime(0, rate))
    timeline.tracks.extend([picture, song, voices] if voices.find_clips() else [picture, song])
    timeline.tracks.markers.extend(_beat_markers(edit))
    timeline.metadata["cutgraph"] = {"edit_id": edit.id, "instruction": edit.instruction}
    timeline.metadata["fcp_xml"] = {"media": {"video": {"format": _xml_size(edit.canvas.width, edit.canvas.height)}}}
    return timeline


def _beat_markers(edit: Edit) -> list[otio.schema.Marker]:
    rate, end_frame = float(edit.canvas.frame_rate), edit.canvas.frame_at(edit.duration_s)
    downbeats = set(map(edit.canvas.frame_at, edit.song.downbeats))
    return [
        otio.schema.Marker(
            "Downbeat" if frame in downbeats else "Beat",
            TimeRange(RationalTime(frame, rate), RationalTime(0, rate)),
            otio.schema.MarkerColor.RED if frame in downbeats else otio.schema.MarkerColor.GREEN,
        )
        for frame in map(edit.canvas.frame_at, edit.song.beats)
        if 0 <= frame < end_frame
    ]


def _xml_size(width: int, height: int) -> dict[str, Any]:
    return {"samplecharacteristics": {"width": str(width), "height": str(height), "pixelaspectratio": "square"}}


def _xml_file_details(reel: Reel) -> dict[str, Any]:
    """Left to itself, the XML adapter guesses a file's streams from its extension and ignores drop-frame."""
    media = {} if reel.info.kind == "audio" else {"video": _xml_size(reel.info.width, reel.info.height)}
    if reel.info.has_audio:
        media["audio"] = {"channelcount": "2"}
    return {"media": media, "timecode": {"displayformat": "DF" if reel.drops_frames else "NDF"}}

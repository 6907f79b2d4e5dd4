"""Handing an edit to an editing program, through OpenTimelineIO's adapters."""

import math
from pathlib import Path
from typing import Literal

import opentimelineio as otio

from cutgraph.documents import atomic_path
from cutgraph.errors import InputError
from cutgraph.media.probe import probe
from cutgraph.media.rates import standard_rate
from cutgraph.render.edl import edl_text
from cutgraph.render.otio_timeline import Reel, build_timeline
from cutgraph.render.sources import check_files
from cutgraph.timeline import Box, Edit

ExportFormat = Literal["otio", "xml", "edl"]
ADAPTERS = {"otio": "otio_json", "xml": "fcp_xml"}
MOST_EDL_EVENTS = 999


def export_edit(edit: Edit, output: Path, format: ExportFormat) -> list[str]:
    """Write the cuts, the song and beat markers to `output`. Returns what the format could not carry."""
    check_files(edit, output)
    rate = float(edit.canvas.frame_rate)
    if format != "otio" and standard_rate(rate) != edit.canvas.frame_rate:
        raise InputError(f"{output}: timecode needs a standard frame rate, not {edit.canvas.fps}; export as otio.")
    if format == "edl" and len(edit.clips) >= MOST_EDL_EVENTS:
        raise InputError(f"{output}: an EDL holds at most {MOST_EDL_EVENTS} events; export as xml or otio.")
    used = [*(clip.source for clip in edit.clips), edit.song.path]
    reels = {path: Reel.of(Path(path), probe(Path(path)), rate) for path in set(used)}
    timeline = build_timeline(edit, reels, output.stem, whole_frames=format != "otio")
    if format == "edl":
        text = edl_text(timeline, [reels[path] for path in used], rate)
    else:
        text = otio.adapters.write_to_string(timeline, ADAPTERS[format])
    with atomic_path(output) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return _left_out(edit, reels, format)


def _left_out(edit: Edit, reels: dict[str, Reel], format: ExportFormat) -> list[str]:
    canvas, rate = edit.canvas, float(edit.canvas.frame_rate)
    shots = [(clip, reels[clip.source]) for clip in edit.clips]
    reframed = any(
        clip.crop.area != Box()
        or not math.isclose(reel.info.width / reel.info.height, canvas.width / canvas.height, rel_tol=0.01)
        for clip, reel in shots
    )
    has_voices = any(clip.role != "shot" and reel.info.has_audio for clip, reel in shots)
    retimed = [f"shot {number} at {clip.speed:.0%}" for number, clip in enumerate(edit.clips, 1) if clip.speed != 1]
    song_shift_ms = 1000 * abs(round(edit.song.start_s * rate) / rate - edit.song.start_s)
    losses = {
        "The closing fade and the sound's levelling are not carried.": True,
        "Reframing is not carried: each shot shows its whole picture.": reframed,
        "The movement over photos is not carried.": any(reel.info.kind == "photo" for _, reel in shots),
        "Subtitles are not carried.": bool(edit.subtitles),
        "The music's ducking is not carried.": has_voices and edit.mix.ducking,
        "The shots' own sound is not carried.": edit.mix.source_volume > 0,
        f"Speed changes are not carried; set them by hand: {', '.join(retimed)}.": format == "xml" and bool(retimed),
        f"The song starts on a whole frame, {song_shift_ms:.0f} ms from where the render starts it.": (
            format != "otio" and song_shift_ms >= 1
        ),
        f"Footage of another frame rate is counted in frames of {rate:.5g} fps, so it may start a frame later.": (
            format != "otio" and any(reel.rate != rate for _, reel in shots)
        ),
        f"The frame size and rate are not carried: choose {canvas.width}×{canvas.height} at {rate:.5g} fps.": (
            format == "edl"
        ),
        "The sound of the hook and the ending is not carried.": format == "edl" and has_voices,
    }
    return [loss for loss, applies in losses.items() if applies]

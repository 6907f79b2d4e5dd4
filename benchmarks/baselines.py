"""What cutgraph is timed against, and the measure of a render's fidelity. Needs ffmpeg and scenedetect.

Each baseline runs as a process of its own: `python -m benchmarks.baselines detect FOLDER`, or `render POINTS OUTPUT`.
"""

import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.inputs import ffmpeg, join
from cutgraph.timeline import Box, Edit

FADES_S = 3.0
"""The end of a montage fades on purpose, so clips that reach into this much of it are not compared."""


def detect_in_folder(folder: Path) -> None:
    """`scenedetect detect-adaptive` on every clip, in one process, so that it pays for starting only once."""
    from scenedetect import AdaptiveDetector, detect

    for clip in sorted(folder.glob("*.mp4")):
        detect(str(clip), AdaptiveDetector())


def render_per_clip(edit: Edit, output: Path) -> None:
    """One ffmpeg process a clip with x264 `fast` at CRF 18, then concat, then the song through loudnorm."""
    canvas = edit.canvas
    with tempfile.TemporaryDirectory() as scratch:
        parts = [Path(scratch, f"{number}.mp4") for number in range(len(edit.clips))]
        for clip, part in zip(edit.clips, parts, strict=True):
            reading = ["-ss", str(clip.source_start), "-t", str(clip.source_length_s), "-i", clip.source]
            filters = f"setpts=PTS/{clip.speed},scale={canvas.width}:{canvas.height},fps={canvas.fps}"
            ffmpeg(*reading, "-vf", filters, "-an", "-c:v", "libx264", "-preset", "fast", "-crf", "18", part)
        picture = Path(scratch, "picture.mp4")
        join(parts, picture)
        song = ["-ss", str(edit.song.start_s), "-t", str(edit.duration_s), "-i", edit.song.path]
        sound = ["-af", "loudnorm=I=-14:TP=-1", "-ar", "48000", "-c:a", "aac"]
        ffmpeg("-i", picture, *song, "-map", "0:v", "-map", "1:a", "-c:v", "copy", *sound, output)


def ssim_against_source(edit: Edit, montage: Path) -> float:
    """The mean over the frames of the clips that are shown as they are: uncropped, unfaded and at their own speed.

    The sources must have the montage's size and frame rate, as the benchmark's do.
    """
    fps, total, frames_compared = float(edit.canvas.frame_rate), 0.0, 0
    for clip in edit.clips:
        if clip.speed != 1 or clip.crop.area != Box() or clip.end > edit.duration_s - FADES_S:
            continue
        first = edit.canvas.frame_at(clip.start)
        frames = edit.canvas.frame_at(clip.end) - first
        command = ["ffmpeg", "-nostdin"]
        for path, frame in ((str(montage), first), (clip.source, math.ceil((clip.source_start - 1e-3) * fps))):
            command += ["-ss", str(max(frame - 0.5, 0) / fps), "-t", str(clip.length_s + 1), "-i", path]
        align = f"trim=end_frame={frames},settb=1,setpts=N"
        command += ["-filter_complex", f"[0:v]{align}[a];[1:v]{align}[b];[a][b]ssim", "-an", "-f", "null", "-"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        total += frames * float(re.findall(r"SSIM .* All:([\d.]+)", report)[-1])
        frames_compared += frames
    return total / frames_compared


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["detect", folder]:
            detect_in_folder(Path(folder))
        case ["render", points, output]:
            render_per_clip(Edit.load(Path(points)), Path(output))
        case _:
            sys.exit(__doc__)

"""Make the benchmark's footage from the shared clips: `python -m benchmarks.inputs FOLDER`. Needs ffmpeg.

- `hour.mp4`: 1080p24 H.264 at 6 Mb/s, with x264's default keyframes (on cuts, and at least every 250 frames).
- `sparse.mp4`: the same pictures with a keyframe every 10 s and nowhere else.
- `phone/`: 200 clips of 2 to 5 s at 30 fps with a keyframe a second. One in four is portrait, one in twenty 4K HEVC.

Each stretch of 6 to 20 s is a random part of a source with its own zoom, flip, hue and speed. The sources hold only
about twelve minutes, so scenes come back, but never with the same pixels.

To keep this to about an hour of one core, the pictures are 480p scaled up, and the encoder is x264 `ultrafast`
with CABAC, three B-frames, deblocking and scene cuts switched back on (x265 `ultrafast` for 4K). The streams are
ordinary, but softer and somewhat cheaper to decode than a camera's. The hours are encoded a minute at a time and
joined, so a stopped run goes on where it was. Nothing has sound.
"""

import argparse
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cutgraph.documents import atomic_path

SHARED_MEDIA = Path(__file__).resolve().parents[2] / "shared" / "media"
SOURCES = {  # name: (length in seconds, weight in the draw)
    "big_buck_bunny_480p.mp4": (500, 16),
    "sintel_trailer_480p.mp4": (52, 2),
    "intel_one_by_one_person_detection.mp4": (135, 1),
    "intel_car_detection.mp4": (30, 1),
}
X264 = "-c:v libx264 -preset ultrafast -x264-params cabac=1:bframes=3:deblock=0,0:"
HOURS = {
    "hour": f"{X264}scenecut=40 -b:v 6M",
    "sparse": f"{X264}scenecut=0:keyint=240 -b:v 6M",
}
PHONE_H264 = f"{X264}scenecut=0:keyint=30 -b:v 12M"
PHONE_HEVC = "-c:v libx265 -preset ultrafast -x265-params keyint=30:scenecut=0:log-level=error -b:v 30M -tag:v hvc1"


@dataclass
class Stretch:
    """ffmpeg's arguments to read one varied part of a source, and the filters that shape it."""

    reading: list[str]
    filters: str


def draw_stretch(dice: random.Random, frames: int, fps: int, size: tuple[int, int]) -> Stretch:
    name = dice.choices(list(SOURCES), [weight for _, weight in SOURCES.values()])[0]
    speed, zoom = dice.uniform(0.75, 1.3), dice.uniform(1.0, 1.5)
    needed_s = frames / fps * speed + 1
    start_s = dice.uniform(0, SOURCES[name][0] - needed_s)
    width, height = size
    filters = [
        f"setpts=(PTS-STARTPTS)/{speed:.3f},fps={fps},trim=end_frame={frames}",
        f"crop='min(iw,ih*{width}/{height})/{zoom:.3f}':ih/{zoom:.3f}:(iw-ow)*{dice.random():.3f}:(ih-oh)/2",
        dice.choice(["hflip", "null"]),
        f"hue=h={dice.uniform(-25, 25):.1f}:s={dice.uniform(0.7, 1.3):.2f}",
        f"scale={width}:{height}:flags=fast_bilinear,setsar=1,format=yuv420p",
    ]
    reading = ["-threads", "1", "-ss", f"{start_s:.2f}", "-t", f"{needed_s:.2f}"]
    return Stretch([*reading, "-i", str(SHARED_MEDIA / "footage" / name)], ",".join(filters))


def ffmpeg(*arguments: str | Path) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments], check=True)


def encode(stretches: list[Stretch], fps: int, encoder: str, output: Path) -> None:
    if output.exists():
        return
    graph = "".join(f"[{number}:v]{stretch.filters}[v{number}];" for number, stretch in enumerate(stretches))
    graph += "".join(f"[v{number}]" for number in range(len(stretches)))
    graph += f"concat=n={len(stretches)},setpts=N/{fps}/TB"
    readings = [argument for stretch in stretches for argument in stretch.reading]
    colours = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"]
    with atomic_path(output) as scratch:
        ffmpeg(*readings, "-filter_complex", graph, "-an", "-r", str(fps), *encoder.split(), *colours, scratch)


def stretches_of_minute(minute: int) -> list[Stretch]:
    dice, frames_left, stretches = random.Random(minute), 60 * 24, []
    while frames_left:
        frames = frames_left if frames_left <= 20 * 24 else dice.randint(6 * 24, 14 * 24)
        stretches.append(draw_stretch(dice, frames, 24, (1920, 1080)))
        frames_left -= frames
    return stretches


def join(parts: list[Path], output: Path) -> None:
    """Join without re-encoding. The parts lie below the output's folder and have plain names."""
    listing = output.with_suffix(".txt")
    listing.write_text("".join(f"file {part.relative_to(output.parent).as_posix()}\n" for part in parts))
    with atomic_path(output) as scratch:
        ffmpeg("-f", "concat", "-i", listing, "-c", "copy", scratch)
    listing.unlink()


def make_hour(folder: Path, name: str, minutes: int) -> None:
    output = folder / f"{name}.mp4"
    if output.exists():
        return
    parts = [folder / "minutes" / f"{name}-{minute:02}.mp4" for minute in range(minutes)]
    for minute, part in enumerate(parts):
        encode(stretches_of_minute(minute), 24, HOURS[name], part)
    join(parts, output)
    for part in parts:
        part.unlink()


def make_phone_clips(folder: Path, count: int) -> None:
    for number in range(count):
        dice, is_4k = random.Random(f"phone {number}"), number % 20 == 2
        size = (3840, 2160) if is_4k else (1080, 1920) if number % 4 == 1 else (1920, 1080)
        stretch = draw_stretch(dice, dice.randint(2 * 30, 5 * 30), 30, size)
        encode([stretch], 30, PHONE_HEVC if is_4k else PHONE_H264, folder / "phone" / f"IMG_{number:04}.mp4")


def make_inputs(folder: Path, *, minutes: int, phone_clips: int) -> None:
    make_hour(folder, "hour", minutes)
    make_phone_clips(folder, phone_clips)
    make_hour(folder, "sparse", minutes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the benchmark's footage.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=int, default=60, help="Length of each long file that is not yet made.")
    parser.add_argument("--phone-clips", type=int, default=200)
    asked = parser.parse_args()
    make_inputs(asked.folder.absolute(), minutes=asked.minutes, phone_clips=asked.phone_clips)

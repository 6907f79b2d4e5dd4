"""Time cutgraph against its baselines and print the table: `python -m benchmarks.speed FOLDER`.

FOLDER gets the inputs, which are made if missing, the stores and montages, and `speed.json`, saved after each timing.
Every figure is a whole process with the models already cached, unless its row says otherwise.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import inputs
from benchmarks.baselines import ssim_against_source
from benchmarks.timing import PROGRAMS, Timing, Timings, median_timing, time_process
from cutgraph.timeline import Edit

SONG = inputs.SHARED_MEDIA / "music" / "fof_sectoid_war_of_freedom.ogg"
FIRST_INSTRUCTION = "the big rabbit takes revenge on the rodents"
LATER_INSTRUCTIONS = {
    "instruction": "butterflies and flowers",
    "invoke": "a squirrel flies through the forest",
    "server": "three rodents make trouble",
}


class Scale(NamedTuple):
    minutes: int
    phone_clips: int
    montage_s: int
    copies: int


FULL, SMALL = Scale(60, 200, 60, 10), Scale(1, 2, 10, 2)


class Bench:
    """Each timing is taken once, when a row first needs it."""

    def __init__(self, folder: Path, scale: Scale, timings: Timings) -> None:
        self.folder, self.scale, self.timings = folder, scale, timings
        self.work = folder / "work"
        self.edit_home = self.work / "edit"

    def footage(self, name: str) -> Path:
        if name == "phone":
            inputs.make_phone_clips(self.folder, self.scale.phone_clips)
            return self.folder / name
        inputs.make_hour(self.folder, name, self.scale.minutes)
        return self.folder / f"{name}.mp4"

    def timing(self, name: str) -> Timing:
        return self.timings.once(name, lambda: self._measure(name), self.folder / "speed.json")

    def _measure(self, name: str) -> Timing:
        match name.split():
            case ["hour" | "sparse" | "phone"]:
                return self._deconstruct(name, self.footage(name))
            case ["detect", "phone"]:
                return self._module("baselines", "detect", self.footage("phone"))
            case ["detect", video]:
                command = [PROGRAMS / "scenedetect", "-q", "-i", self.footage(video), "detect-adaptive"]
                return time_process(*command, home=self.edit_home)
            case ["per-clip"]:
                return self._module("baselines", "render", self._points(), self._output(name))
            case ["instruction" | "invoke" | "server"]:
                return self._later_edit(name)
        return getattr(self, f"_time_{name}")()

    def _cutgraph(self, *arguments: object, home: Path | None = None) -> Timing:
        return time_process(PROGRAMS / "cutgraph", *arguments, "--json", home=home or self.edit_home)

    def _module(self, module: str, *arguments: object) -> Timing:
        return time_process(sys.executable, "-m", f"benchmarks.{module}", *arguments, home=self.edit_home)

    def _output(self, name: str) -> Path:
        self.work.mkdir(parents=True, exist_ok=True)
        for earlier in self.work.glob(f"{name}.*"):
            earlier.unlink()
        return self.work / f"{name}.mp4"

    def _points(self) -> Path:
        return Path(self.timing("edit").result["shot_point"])

    def _deconstruct(self, name: str, footage: Path) -> Timing:
        return self._cutgraph("deconstruct", "--video", footage, "--no-speech", home=emptied(self.work / name))

    def _edit(self, name: str, instruction: str) -> Timing:
        job = ["--video", self.footage("hour"), "--audio", SONG, "--duration", self.scale.montage_s]
        return self._cutgraph("edit", *job, "--instruction", instruction, "--output", self._output(name))

    def _render(self, name: str, *options: str) -> Timing:
        job = ["--asset-hash", self.timing("edit").result["asset_hash"], "--points", self._points()]
        return self._cutgraph("render", *job, "--output", self._output(name), *options)

    def _forget_pieces(self) -> None:
        self.timing("edit")
        emptied(self.edit_home / "pieces")

    def _later_edit(self, name: str) -> Timing:
        self._forget_pieces()
        if name == "instruction":
            return self._edit(name, LATER_INSTRUCTIONS[name])
        request = {"videos": [str(self.footage("hour"))], "audio": str(SONG), "duration": self.scale.montage_s}
        request |= {"instruction": LATER_INSTRUCTIONS[name], "output": str(self._output(name))}
        return Timing(seconds=self._module("hosts", name, json.dumps(request)).result["seconds"])

    def _time_edit(self) -> Timing:
        emptied(self.edit_home)
        return self._edit("edit", FIRST_INSTRUCTION)

    def _time_render(self) -> Timing:
        self._forget_pieces()
        timing = self._render("render")
        timing.result["ssim"] = ssim_against_source(Edit.load(self._points()), Path(timing.result["output"]))
        return timing

    def _time_preview(self) -> Timing:
        self._forget_pieces()
        return self._render("preview", "--preview")

    def _time_revise(self) -> Timing:
        self._render("before-revise")  # leaves the pieces that a first render would have left
        return self._cutgraph("revise", self._points(), "--replace", 3, "--output", self._output("revise"))

    def _time_archive(self) -> Timing:
        copies = emptied(self.work / "copies")
        for number in range(self.scale.copies):
            remux = ["-c", "copy", "-metadata", f"title=copy {number}"]
            inputs.ffmpeg("-i", self.footage("hour"), *remux, copies / f"{number}.mp4")
        try:
            return self._deconstruct("archive", copies)
        finally:
            shutil.rmtree(copies)

    def _time_help(self) -> Timing:
        return median_timing(lambda: time_process(PROGRAMS / "cutgraph", "--help", home=self.edit_home))

    def _time_list(self) -> Timing:
        self.timing("edit")
        return median_timing(lambda: self._cutgraph("assets", "list"))

    def _time_search(self) -> Timing:
        self.timing("edit")
        return median_timing(lambda: self._cutgraph("search", "--video", self.footage("hour"), "a butterfly"), runs=3)

    def _time_warm(self) -> Timing:
        self.timing("edit")
        request = json.dumps({"videos": [str(self.footage("hour"))]})
        return Timing(seconds=self._module("hosts", "search", request).result["seconds"])


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


class Row(NamedTuple):
    work: str
    against: list[str]
    target: str
    is_met: Callable[[Timing, float], bool]
    """Given the row's timing and the seconds that it is set against."""


def faster(work: str, against: list[str], times: float) -> Row:
    return Row(work, against, f"{times}× faster", lambda own, other_s: other_s >= times * own.seconds)


def within(work: str, limit_s: float) -> Row:
    return Row(work, [], f"{limit_s} s", lambda own, _: own.seconds <= limit_s)


ROWS = {
    "hour": faster("`deconstruct --no-speech`, one hour", ["detect hour"], 3),
    "sparse": faster("The same, a keyframe every 10 s", ["detect sparse"], 2),
    "phone": faster("The same, phone clips", ["detect phone"], 2),
    "edit": faster("First `edit` of the hour", ["detect hour", "per-clip"], 2),
    "render": Row(
        "`render` at 1080p",
        ["per-clip"],
        "2× faster, SSIM 0.995",
        lambda own, other_s: other_s >= 2 * own.seconds and own.result["ssim"] >= 0.995,
    ),
    "preview": faster("`render --preview`", ["render"], 2),
    "revise": faster("`revise` of one shot", ["per-clip"], 4),
    "instruction": faster("A new instruction on indexed footage", ["per-clip"], 1),
    "invoke": faster("The same by `graph.invoke`, the call alone", ["per-clip"], 1),
    "server": faster("The same on `langgraph dev`, the request alone", ["per-clip"], 1),
    "help": within("`--help`", 0.3),
    "list": within("`assets list`", 0.3),
    "search": within("`search`, cold", 2),
    "warm": within("Search in a running process", 0.1),
    "archive": Row(
        "`deconstruct --no-speech`, ten hours",
        ["hour"],
        "10.5× the time, 2 GB",
        lambda own, other_s: own.seconds <= 10.5 * other_s and (own.peak_mb or 0) <= 2048,
    ),
}


def table(timings: Timings) -> str:
    """Every row that has been measured, as Markdown."""
    lines = [timings.hardware, "", "| Work | Time | Peak memory | Against | Ratio | Target | Met |", "|---" * 7 + "|"]
    for name, row in ROWS.items():
        if not {name, *row.against} <= timings.by_name.keys():
            continue
        own, other_s = timings.by_name[name], sum(timings.by_name[other].seconds for other in row.against)
        ratio = other_s / own.seconds
        cells = [
            row.work + (f", SSIM {own.result['ssim']:.4f}" if "ssim" in own.result else ""),
            f"{own.seconds:.{1 if own.seconds > 3 else 2}f} s",
            f"{own.peak_mb:.0f} MB" if own.peak_mb else "",
            f"{' + '.join(row.against)}: {other_s:.1f} s" if other_s else "",
            "" if not other_s else f"{ratio:.1f}× faster" if ratio >= 1 else f"{1 / ratio:.2f}× the time",
            row.target,
            "yes" if row.is_met(own, other_s) else "**no**",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time cutgraph against its baselines.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", nargs="*", choices=ROWS, default=list(ROWS), help="Only these rows.")
    parser.add_argument("--keep", action="store_true", help="Keep the baselines and the other rows of speed.json.")
    parser.add_argument("--small", action="store_true", help="Tiny inputs, to check the benchmark itself.")
    asked = parser.parse_args()
    folder = asked.folder.absolute() / ("small" if asked.small else "")
    saved = folder / "speed.json"
    timings = Timings.load(saved) if asked.keep and saved.exists() else Timings()
    for name in asked.rows:
        timings.by_name.pop(name, None)
    bench = Bench(folder, SMALL if asked.small else FULL, timings)
    for name in asked.rows:
        for needed in (name, *ROWS[name].against):
            bench.timing(needed)
    print(table(timings))


if __name__ == "__main__":
    main()

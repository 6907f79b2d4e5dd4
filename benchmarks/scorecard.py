"""Edit each pair, fill the same slots with random shots and with top search hits, and measure the rendered files.

    python -m benchmarks.scorecard SHARED_FOLDER WORK_FOLDER [--only NAME ...] [--vertical]

It also writes contact sheets of the rendered shots. What those show is labelled by looking at them, in
scorecard_labels.json; a label counts only while the edit is still the one that was labelled.
"""

import argparse
import json
import random
import subprocess
import sys
import zlib
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.scorecard_pairs import KINDS, PAIRS, Pair, footage_of
from cutgraph.graph.runner import revise, run
from cutgraph.media.audio import read_audio
from cutgraph.media.reader import FrameReader
from cutgraph.media.sheets import contact_sheet
from cutgraph.render.montage import render_montage
from cutgraph.retrieval.assets import load_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.search import search_footage
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings
from cutgraph.timeline import Clip, Crop, Edit

EDITORS = ("cutgraph", "random", "top hit")
LABELS = Path(__file__).with_name("scorecard_labels.json")
SOUND_HZ = 16_000


def baseline(edit: Edit, editor: str, settings: Settings) -> Edit:
    """The same cuts. Each takes the next shot in a shuffle or in the search ranking that is long enough and free."""
    store = Store(settings.home)
    asset = load_asset(store, edit.asset_hash)
    shots = [(shot.file.path, shot.start_s, shot.end_s) for shot in open_footage(store, asset, settings).shots]
    ranking = random.Random(0).sample(shots, len(shots))
    if editor == "top hit":
        hits = search_footage(store, asset, settings, edit.instruction, limit=len(shots))
        ranking = [(hit["source"], hit["start"], hit["end"]) for hit in hits] + ranking
    clips: list[Clip] = []
    for clip in edit.clips:
        starts = [(source, start_s) for source, start_s, end_s in ranking if end_s - start_s >= clip.length_s]
        starts += [(source, start_s) for source, start_s, _ in ranking]
        options = [
            Clip(
                source=source,
                source_start=at_s,
                source_end=at_s + clip.length_s,
                slot=clip.slot,
                start=clip.start,
                end=clip.end,
            )
            for source, at_s in starts
        ]
        clips.append(next((option for option in options if not any(map(option.overlaps, clips))), options[0]))
    return edit.model_copy(update={"clips": clips})


def measure(edit: Edit, montage: Path) -> dict[str, float]:
    """From pixels and samples alone, with nothing of the editor's own scoring."""
    sound = read_audio(montage, rate_hz=SOUND_HZ, channels=1)[0]
    motion, loudness_db, middles = [], [], []
    with FrameReader(montage) as reader:
        for clip in edit.clips:
            times_s = np.arange(clip.start + 0.06, clip.end - 0.03, 0.1).tolist()
            frames = np.array([frame.rgb(48, 27) for frame in reader.frames_at(times_s)], float)
            motion.append(np.abs(np.diff(frames, axis=0)).mean())
            loudness_db.append(
                10 * np.log10(np.mean(sound[int(clip.start * SOUND_HZ) : int(clip.end * SOUND_HZ)] ** 2))
            )
            middles.append(frames[len(frames) // 2].ravel())
    differences = np.abs(np.array(middles)[:, None] - np.array(middles)).mean(axis=2)
    np.fill_diagonal(differences, np.inf)
    # The last shot is left out: its picture and sound fade together, which would flatter everyone.
    ranks = [np.argsort(np.argsort(series[:-1])) for series in (motion, loudness_db)]
    return {"correlation": float(np.corrcoef(ranks)[0, 1]), "variety": float(differences.min(axis=1).mean())}


def check(shared: Path, pair: Pair, montage: Path) -> dict[str, Any]:
    song = shared / "media" / "music" / pair.song
    beats = ["--beats", song.with_suffix(".beats")] if song.with_suffix(".beats").exists() else []
    command: list[Any] = [sys.executable, shared / "checks" / "measure_montage.py", montage, song, *beats]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def write_sheet(edit: Edit, montages: dict[str, Path], path: Path) -> None:
    """The middle frame of every shot of each montage, which all have this edit's cuts."""
    width = 240 if edit.canvas.width > edit.canvas.height else 110
    images, labels = [], []
    for name, montage in montages.items():
        with FrameReader(montage) as reader:
            for number, frame in enumerate(reader.frames_at([(c.start + c.end) / 2 for c in edit.clips]), 1):
                images.append(frame.rgb(width, round(width * edit.canvas.height / edit.canvas.width)))
                labels.append(f"{name[0]}{number}")
    contact_sheet(images, labels, tile_width=width, columns=1700 // width).save(path)


def score(pair: Pair, shared: Path, work: Path, *, vertical: bool) -> dict[str, Any]:
    settings = Settings(home=work / "store", model=None)
    pieces = Store(settings.home).pieces_dir
    files = {editor: work / f"{pair.name}.{editor.replace(' ', '-')}.mp4" for editor in EDITORS}
    request = {"videos": footage_of(pair, shared / "media"), "audio": shared / "media" / "music" / pair.song}
    request |= {"instruction": pair.instruction, "duration": pair.duration_s, "resolution": "360p", "aspect": "16:9"}
    result = run(request | {"output": files["cutgraph"], "overwrite": True}, settings)
    edit = Edit.load(Path(result["shot_point"]))
    for editor in EDITORS[1:]:
        render_montage(
            baseline(edit, editor, settings), files[editor], pieces_dir=pieces, concurrency=settings.concurrency
        )
    write_sheet(edit, files, work / f"{pair.name}.jpg")

    if vertical:
        crops = {name: work / f"{pair.name}.{name}.mp4" for name in ("followed", "middle")}
        upright = revise(edit.id, aspect="9:16", output=crops["followed"], overwrite=True, settings=settings)
        centred = Edit.load(Path(upright["shot_point"]))
        for clip in centred.clips:
            clip.crop = Crop(area=clip.crop.area)
        render_montage(centred, crops["middle"], pieces_dir=pieces, concurrency=settings.concurrency)
        write_sheet(centred, crops, work / f"{pair.name}.vertical.jpg")

    cut_list = [(Path(clip.source).name, round(clip.source_start), round(clip.end, 1)) for clip in edit.clips]
    return {
        "edit": f"{zlib.crc32(json.dumps(cut_list).encode()):08x}",
        "shots": len(edit.clips),
        "warnings": result["warnings"],
        "check": check(shared, pair, files["cutgraph"]),
        **{editor: measure(edit, files[editor]) for editor in EDITORS},
    }


def print_scorecard(rows: dict[Pair, dict[str, Any]]) -> None:
    labelled = json.loads(LABELS.read_text(encoding="utf-8"))["pairs"]
    labels = {
        pair: labelled[pair.name]
        for pair, row in rows.items()
        if labelled.get(pair.name, {}).get("edit") == row["edit"]
    }

    def share(pairs: list[Pair], kind: str, names: tuple[str, ...]) -> str:
        known = [pair for pair in pairs if kind in labels.get(pair, {})]
        shots = sum(rows[pair]["shots"] for pair in known)
        missed = [sum(len(labels[pair][kind][name]) for pair in known) for name in names]
        return " / ".join(f"{1 - count / shots:.0%}" for count in missed) if known else "not labelled"

    def figures(pairs: list[Pair]) -> list[str]:
        return [
            str(sum(rows[pair]["shots"] for pair in pairs)),
            share(pairs, "not_as_asked", EDITORS),
            " / ".join(f"{mean(rows[pair][editor]['correlation'] for pair in pairs):.2f}" for editor in EDITORS),
            " / ".join(f"{mean(rows[pair][editor]['variety'] for pair in pairs):.0f}" for editor in EDITORS),
            share(pairs, "subject_cut_off", ("followed", "middle")),
        ]

    print(
        "| Pair | Footage | Faults | On beat, median error | Shots | As asked "
        "| Motion with loudness | Variety | In frame at 9:16 |"
    )
    print("|---" * 9 + "|")
    for pair, row in rows.items():
        report = row["check"]
        beat = (
            f"{report['on_beat_share']:.0%}, {report['median_error_ms']:.0f} ms"
            if "on_beat_share" in report
            else "no reference"
        )
        cells = [
            pair.instruction + " (held out)" * pair.held_out,
            KINDS[pair.footage],
            ", ".join(report["faults"]) or "none",
            beat,
        ]
        print(f"| {' | '.join([*cells, *figures([pair])])} |")
    for title, pairs in (("Held out", [pair for pair in rows if pair.held_out]), ("All", list(rows))):
        if pairs:
            print(f"| **{title}** | | | | {' | '.join(figures(pairs))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with media/ and checks/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="*", help="edit only these pairs, and print earlier results for the rest")
    parser.add_argument("--vertical", action="store_true", help="also render each edit at 9:16, followed and centred")
    args = parser.parse_args()
    work, rows = args.work.absolute(), {}
    for pair in PAIRS:
        saved = work / f"{pair.name}.json"
        if args.only is None or pair.name in args.only:
            saved.write_text(json.dumps(score(pair, args.shared.absolute(), work, vertical=args.vertical)))
        if saved.exists():
            rows[pair] = json.loads(saved.read_text())
    print_scorecard(rows)


if __name__ == "__main__":
    main()

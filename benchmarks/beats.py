"""Beat and downbeat accuracy on songs with reference beats: `python -m benchmarks.beats FOLDER`.

FOLDER holds songs, each with a NAME.beats file beside it.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mir_eval.beat import f_measure

from cutgraph.media.audio import read_audio
from cutgraph.perception.music.analysis import analyse_music
from cutgraph.perception.music.beat_files import read_beats
from examples.song import RATE_HZ, write_wav

ON_BEAT_S = 0.05
Beats = tuple[np.ndarray, np.ndarray]  # beats and downbeats, in seconds

# Playing speed at each time. The pitch moves with it, as on a tape.
WARPS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "15% slower": lambda time_s: np.full_like(time_s, 0.85),
    "15% faster": lambda time_s: np.full_like(time_s, 1.15),
    "±6% every 30 s": lambda time_s: 1 + 0.06 * np.sin(2 * np.pi * time_s / 30),
}


class Score(NamedTuple):
    beat_f: float  # within 70 ms, at the best of the reference's tempo, half of it and double
    downbeat_f: float
    on_beat: float  # share of the beats found that are within 50 ms of a reference beat
    lateness_ms: float  # median over those

    def row(self, name: str) -> str:
        return f"| {name} | {self.beat_f:.3f} | {self.downbeat_f:.3f} | {self.on_beat:.1%} | {self.lateness_ms:+.1f} |"


def score(found: Beats, reference: Beats) -> Score:
    (beats_s, downbeats_s), (true_s, true_downbeats_s) = found, reference
    doubled_s = np.sort(np.concatenate([true_s, (true_s[1:] + true_s[:-1]) / 2]))
    errors_s = beats_s - true_s[np.abs(beats_s[:, None] - true_s).argmin(axis=1)]
    on_beat = np.abs(errors_s) <= ON_BEAT_S
    return Score(
        beat_f=max(f_measure(level_s, beats_s) for level_s in (true_s, doubled_s, true_s[::2], true_s[1::2])),
        downbeat_f=f_measure(true_downbeats_s, downbeats_s) if len(downbeats_s) else 0,
        on_beat=on_beat.mean(),
        lateness_ms=1000 * np.median(errors_s[on_beat]) if on_beat.any() else np.nan,
    )


def referenced_songs(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix != ".beats" and path.with_suffix(".beats").exists())


def reference_beats(song: Path) -> Beats:
    given = read_beats(song.with_suffix(".beats"))
    return np.array(given.times_s), np.array(given.times_s)[np.array(given.beat_in_bar) == 1]


def cutgraph_beats(song: Path) -> Beats:
    music = analyse_music(song)
    return np.array(music.beats_s), np.array(music.beats_s)[np.array(music.beat_in_bar) == 1]


def librosa_beats(song: Path) -> Beats:
    import librosa

    _, beats_s = librosa.beat.beat_track(y=read_audio(song, rate_hz=22050, channels=1)[0], units="time")
    return beats_s, np.zeros(0)


def warp(song: Path, speed: Callable[[np.ndarray], np.ndarray], copy: Path) -> Beats:
    """Write a copy played at a changing speed, and return its reference beats."""
    samples = read_audio(song, rate_hz=RATE_HZ, channels=1)[0]
    copy_s = np.arange(0, 2 * len(samples) / RATE_HZ, 0.01)
    song_s = np.concatenate([[0], np.cumsum(0.01 * speed(copy_s[:-1]))])
    length = int(np.interp(len(samples) / RATE_HZ, song_s, copy_s) * RATE_HZ)
    positions = np.interp(np.arange(length) / RATE_HZ, copy_s, song_s) * RATE_HZ
    write_wav(copy, np.interp(positions, np.arange(len(samples)), samples))
    beats_s, downbeats_s = reference_beats(song)
    return np.interp(beats_s, song_s, copy_s), np.interp(downbeats_s, song_s, copy_s)


def process_cpu_s(song: Path) -> float:
    """CPU time of a new process that imports the analysis and runs it once."""
    code = "import pathlib, sys; from cutgraph.perception.music.analysis import analyse_music as analyse\n"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", code + "analyse(pathlib.Path(sys.argv[1]))", song], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def mean_score(scores: list[Score]) -> Score:
    return Score(*np.nanmean(scores, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--librosa", action="store_true", help="score librosa's default beat tracker too")
    arguments = parser.parse_args()
    songs = referenced_songs(arguments.folder)

    print("| Song | Beat F | Downbeat F | Within 50 ms | Lateness, ms |\n|---|---|---|---|---|")
    scores = [score(cutgraph_beats(song), reference_beats(song)) for song in songs]
    for song, result in zip(songs, scores, strict=True):
        print(result.row(song.stem))
    print(mean_score(scores).row("**Mean**"))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy.wav"
        for name, speed in WARPS.items():
            scores = []
            for song in songs:
                reference = warp(song, speed, copy)
                scores.append(score(cutgraph_beats(copy), reference))
            print(mean_score(scores).row(f"Mean, {name}"))
        if arguments.librosa:
            print(
                mean_score([score(librosa_beats(song), reference_beats(song)) for song in songs]).row("Mean, librosa")
            )
        write_wav(copy, np.resize(read_audio(songs[0], rate_hz=RATE_HZ, channels=1, end_s=60)[0], 60 * RATE_HZ))
        print(f"\nOne minute of WAV: {process_cpu_s(copy):.2f} s of CPU as a whole process, imports included.")
    minutes = sum(reference_beats(song)[0][-1] for song in songs) / 60
    print(f"These songs, a process each: {sum(map(process_cpu_s, songs)) / minutes:.2f} s of CPU a minute of music.")


if __name__ == "__main__":
    main()

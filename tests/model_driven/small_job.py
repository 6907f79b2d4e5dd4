"""One small job for every test that runs the whole graph: a cut film with subtitles, a raw take and a song."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from cutgraph.media.reader import FrameReader
from cutgraph.timeline import Edit
from examples.song import synthesise_song
from tests.media.clockwork import write_clock

SIZE, FPS, DURATION_S, BEAT_S = (320, 180), 24, 6, 0.5
LINES = {2: "I have had enough of this.", 12: "Tomorrow the meadow is mine.", 28: "Nobody saw it coming."}
_made = {}


@pytest.fixture(scope="session")
def job(media, tmp_path_factory):
    """The request's fields. The files are made once, however many folders of tests import this fixture."""
    if not _made:
        folder, footage = tmp_path_factory.mktemp("small_job"), media / "footage"
        film = excerpt(footage / "big_buck_bunny_480p.mp4", folder / "film.mp4", 52, 102, sound="aac")
        take = excerpt(footage / "intel_car_detection.mp4", folder / "take.mp4", 3, 9)
        cues = [
            f"{n}\n00:00:{at:02},000 --> 00:00:{at + 1:02},500\n{text}\n" for n, (at, text) in enumerate(LINES.items())
        ]
        film.with_suffix(".srt").write_text("\n".join(cues))
        synthesise_song(folder / "song.wav", seconds=20)
        _made.update(videos=[str(film), str(take)], audio=str(folder / "song.wav"))
    return {**_made, "instruction": "a big rabbit", "duration": DURATION_S, "pace": "fast", "until": "review"}


def excerpt(source, path, start_s, end_s, **options):
    with FrameReader(source) as reader:
        frames = reader.frames_at(np.arange(start_s, end_s + 1, 1 / FPS).tolist(), draft=True)
        return write_clock(
            path,
            end_s - start_s,
            fps=FPS,
            size=SIZE,
            draw=lambda _: next(frames).rgb(*SIZE),
            options={"preset": "superfast"},
            **options,
        )


def full_timeline(result, duration_s=DURATION_S):
    """The saved edit, having checked that it has no hole and no repeat, and that every cut is on a beat."""
    edit = Edit.load(Path(result["shot_point"]))
    assert edit.clips[0].start == 0 and edit.duration_s == pytest.approx(duration_s, abs=0.1)
    for before, clip in pairwise(edit.clips):
        beats = (edit.song.start_s + clip.start) / BEAT_S
        assert clip.start == pytest.approx(before.end) and abs(beats - round(beats)) * BEAT_S < 0.03
    for number, clip in enumerate(edit.clips):
        assert clip.source_length_s == pytest.approx(clip.length_s, abs=0.05)
        assert not any(clip.overlaps(other, margin_s=-0.001) for other in edit.clips[:number])
    return edit


def fallbacks(result):
    """By agent, why the result says that it worked locally."""
    notices = [warning.partition(" agent worked locally: ") for warning in result["warnings"]]
    return {agent.removeprefix("The "): why for agent, _, why in notices if why}

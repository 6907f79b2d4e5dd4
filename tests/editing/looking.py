"""Ways for tests to look at a result."""

import json
import subprocess
import sys
from itertools import combinations, pairwise
from pathlib import Path

import av
import numpy as np

from cutgraph.graph import graph
from cutgraph.timeline import Edit


def cutgraph(*arguments, cwd=None, ok=True):
    command = [sys.executable, "-m", "cutgraph", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, stdin=subprocess.DEVNULL)
    assert (done.returncode == 0) == ok, done.stderr
    return done


def record(result):
    return Edit.load(Path(result["shot_point"]))


def ranges(result):
    return [(c["source"], c["source_start"], c["source_end"], c["start"], c["end"]) for c in result["clips"]]


def with_events(request, runnable=graph):
    events = []
    for namespace, mode, value in runnable.stream(request, stream_mode=["custom", "values"], subgraphs=True):
        if mode == "custom":
            events.append(value)
        elif not namespace:
            result = value
    return result, events


def assert_whole_and_on_the_beat(result):
    edit = record(result)
    assert edit.clips[0].start == 0
    for before, after in pairwise(edit.clips):
        assert abs(before.end - after.start) < 1e-6
        assert np.abs(np.array(edit.song.beats) - after.start).min() < 0.002
    assert not any(a.overlaps(b, margin_s=-0.002) for a, b in combinations(edit.clips, 2))


def frames_of(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])


def measured(shared, montage, song, *options):
    beats = Path(song).with_suffix(".beats")
    command = [sys.executable, shared / "checks" / "measure_montage.py", montage, song, "--beats", beats, *options]
    return json.loads(subprocess.run(list(map(str, command)), capture_output=True).stdout)


def changed_copy(path, folder, change, encoding="utf-8"):
    document = json.loads(Path(path).read_text(encoding="utf-8"))
    change(document)
    copy = folder / Path(path).name
    copy.write_text(json.dumps(document, indent=2), encoding=encoding, newline="\r\n")
    return str(copy)

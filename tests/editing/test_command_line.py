"""The command line, as a separate process."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.editing.looking import cutgraph, frames_of, ranges


@pytest.fixture(scope="module")
def footage(samples):
    return [argument for video in samples for argument in ("--video", video)]


def test_the_four_stages_give_the_same_montage_as_edit(footage, song, small_edit, tmp_path):
    asset = cutgraph("deconstruct", *footage, "--audio", song, cwd=tmp_path).stdout.strip()
    planning = ["--instruction", "the best moments", "--duration", "8s", "--resolution", "144p"]
    cutgraph("plan", "--asset-hash", asset, *planning, cwd=tmp_path)
    cutgraph("assemble", "--asset-hash", asset, "--plan", "shot_plan.json", "--no-parallel", cwd=tmp_path)
    cutgraph("render", "--asset-hash", asset, "--points", "shot_point.json", "--output", "a 'b' %d.mp4", cwd=tmp_path)
    edited = json.loads(cutgraph("edit", *footage, "--audio", song, *planning, "--concurrency", 1, "--json").stdout)
    assert edited.keys() == small_edit.keys()
    assert ranges(edited) == ranges(small_edit)
    assert np.array_equal(frames_of(tmp_path / "a 'b' %d.mp4"), frames_of(edited["output"]))

    shown = json.loads(cutgraph("assets", "show", asset, "--json").stdout)
    assert {"video_caption.json", "scene.json", "audio_caption.json"} <= {Path(path).name for path in shown["analysis"]}
    assert all(json.loads(Path(path).read_bytes())["format_version"] == 1 for path in shown["analysis"])
    assert asset in cutgraph("assets", "list").stdout
    assert json.loads(cutgraph("assets", "prune", "--older-than", "30d", "--json").stdout)["assets"] == []


def test_a_plan_that_a_person_changed_is_not_overwritten(small_edit, tmp_path):
    (tmp_path / "shot_plan.json").write_text("my work")
    done = cutgraph("plan", "--asset-hash", small_edit["asset_hash"], cwd=tmp_path, ok=False)
    assert "--overwrite" in done.stderr
    assert (tmp_path / "shot_plan.json").read_text() == "my work"


def test_revise_streams_events_and_export_hands_the_result_over(small_edit, tmp_path):
    lines = cutgraph("revise", small_edit["edit_id"], "--pin", "2=bikes.mp4@0:03", "--preview", "--stream").stdout
    events = [json.loads(line) for line in lines.splitlines()]
    result = events[-1]["result"]
    assert all({"type", "phase", "ts"} <= event.keys() for event in events)
    assert events[-1]["output"] == result["output"]
    assert result["clips"][1]["source_start"] == 3
    cutgraph("export", result["edit_id"], "--output", tmp_path / "cut.edl")
    assert "bikes.mp4" in (tmp_path / "cut.edl").read_text()


def test_search_and_beats(footage, song):
    hits = json.loads(cutgraph("search", *footage, "a cartoon rabbit", "--json").stdout)["results"]
    assert "bigbuckbunny" in hits[0]["source"]
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    beats = np.loadtxt(cutgraph("beats", song).stdout.splitlines(), delimiter="\t")
    assert np.abs(beats[:, 0] / 0.5 - np.round(beats[:, 0] / 0.5)).max() < 0.04
    assert set(beats[:, 1]) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--video", "missing.mp4"], "missing.mp4"),
        (["--video", "empty.mp4"], "empty.mp4"),
        (["--video", "words.mp4"], "words.mp4"),
        (["--duration", "soon"], "'soon'"),
        (["--aspect", "9:0"], "'9:0'"),
        (["--instruction", "more " * 1000], "4000"),
        (["--colour", "red"], "--colour"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_cause(footage, song, tmp_path, arguments, cause):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "words.mp4").write_text("not a video")
    done = cutgraph("edit", *footage, "--audio", song, "--output", "out.mp4", *arguments, cwd=tmp_path, ok=False)
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
    assert not (tmp_path / "out.mp4").exists()


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_existing_output_survives_a_render_that_is_cut_short(small_edit, tmp_path, blow):
    output = tmp_path / "out.mp4"
    output.write_bytes(b"the last good montage")
    arguments = [
        "render",
        "--points",
        small_edit["edit_id"],
        "--resolution",
        360 + 2 * blow,
        "-o",
        output,
        "--overwrite",
    ]
    command = [sys.executable, "-m", "cutgraph", *map(str, arguments), "--stream"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if json.loads(line)["phase"] == "render")
        process.send_signal(blow)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert output.read_bytes() == b"the last good montage"
    cutgraph(*arguments)
    assert len(frames_of(output)) == len(frames_of(small_edit["output"]))


def test_a_full_disk_is_one_line_and_loses_nothing(small_edit, tmp_path):
    output = tmp_path / "out.mp4"
    output.write_bytes(b"the last good montage")
    arguments = ["render", "--points", small_edit["edit_id"], "-o", str(output), "--overwrite"]
    room_bytes = Path(small_edit["output"]).stat().st_size - 1000
    program = (
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room_bytes}, {room_bytes}));"
        "from cutgraph.interfaces.cli.app import main; main()"
    )
    done = subprocess.run([sys.executable, "-B", "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["out.mp4"]
    assert output.read_bytes() == b"the last good montage"
    cutgraph(*arguments)


def test_four_processes_share_one_new_store(footage, song, small_edit, tmp_path, monkeypatch):
    monkeypatch.setenv("CUTGRAPH_HOME", str(tmp_path))
    arguments = ["edit", *footage, "--audio", song, "--instruction", "the best moments", "--duration", "8", "--json"]
    command = [sys.executable, "-m", "cutgraph", *arguments, "--resolution", "144p"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    results = [json.loads(process.communicate()[0]) for process in processes]
    assert all(ranges(result) == ranges(small_edit) for result in results)
    assert all(np.array_equal(frames_of(result["output"]), frames_of(small_edit["output"])) for result in results)

"""The graph from Python: footage in, montage out."""

import asyncio
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cutgraph.errors import InputError, StoppedError
from cutgraph.graph import graph
from cutgraph.graph.runner import run
from cutgraph.stop import StopToken
from tests.editing.looking import assert_whole_and_on_the_beat, frames_of, ranges, record, with_events

AGENTS = {path.stem for path in (Path(__file__).parents[2] / "cutgraph" / "prompts").glob("*.md")}


def test_mixed_sizes_and_rates_become_one_montage(small_edit):
    edit = record(small_edit)
    assert_whole_and_on_the_beat(small_edit)
    assert edit.duration_s == pytest.approx(8, abs=1)
    assert len(frames_of(small_edit["output"])) == edit.canvas.frame_at(edit.duration_s)
    assert len({clip.source for clip in edit.clips}) > 1
    assert Path(small_edit["storyboard"]).is_file()
    assert small_edit["usage"]["calls"] == 0
    assert set(small_edit["filled_by"].values()) == {"local"}


def test_each_of_the_twelve_agents_is_a_node():
    nodes = {name.split(":")[-1] for name in graph.get_graph(xray=True).nodes} | set(graph.nodes)
    assert len(AGENTS) == 12
    assert nodes >= AGENTS


def test_the_diagram_in_the_docs_is_that_of_the_compiled_graph():
    from examples.draw_graph import mermaid

    assert mermaid() in (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")


def test_ainvoke_with_a_context_and_stream_without_agree_with_invoke(small, small_edit, session_home):
    request = small | {"until": "review"}
    streamed, events = with_events(request)
    assert ranges(asyncio.run(graph.ainvoke(request, context={"home": session_home}))) == ranges(small_edit)
    assert ranges(streamed) == ranges(small_edit)
    assert [e["phase"] for e in events if e["type"] == "phase.end"][:4] == ["deconstruct", "plan", "assemble", "review"]
    assert all({"type", "phase", "ts"} <= event.keys() for event in events)
    assert {e["tool"] for e in events if e["type"] == "agent.tool_call"} == {
        "semantic_neighborhood_retrieval",
        "fine_grained_shot_trimming",
        "review_clip",
        "commit",
    }


def test_importing_the_graph_loads_no_model_and_opens_no_connection():
    program = (
        "import sys; sys.addaudithook(lambda name, _: name == 'socket.connect' and sys.exit('connected'));"
        "from cutgraph.graph import graph, assistant, build_graph;"
        "print({'torch', 'onnx', 'faster_whisper', 'chromadb', 'openai'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.strip() == "set()"


def test_a_second_edit_of_renamed_footage_analyses_nothing(small, small_edit, session_home, tmp_path):
    def analysis():
        return {p: p.stat().st_ino for p in (session_home / "files").rglob("*") if p.is_file()}

    copies = [shutil.copy(video, tmp_path / f"copy {n}.MP4") for n, video in enumerate(small["videos"])]
    before = analysis()
    again = graph.invoke(small | {"videos": copies, "until": "review"})
    assert analysis() == before
    assert again["asset_hash"] == small_edit["asset_hash"]
    assert [clip[1:] for clip in ranges(again)] == [clip[1:] for clip in ranges(small_edit)]
    assert {clip["source"] for clip in again["clips"]} <= set(map(str, copies))


def test_short_footage_gives_a_shorter_montage_and_says_so(small):
    result = graph.invoke(small | {"videos": small["videos"][:1], "duration": 30, "until": "review"})
    assert_whole_and_on_the_beat(result)
    assert 4 < result["clips"][-1]["end"] <= 10
    assert any("shorter" in warning for warning in result["warnings"])


def test_an_output_replaces_no_input_and_no_other_file_unasked(small, tmp_path):
    source = Path(shutil.copy(small["videos"][0], tmp_path / "source.mp4"))
    (tmp_path / "link.mp4").symlink_to(source)
    digest = hashlib.sha256(source.read_bytes()).digest()
    for videos, output in [([source], source), ([source], tmp_path / "link.mp4"), ([tmp_path], source)]:
        with pytest.raises(InputError, match="never replaces an input"):
            graph.invoke(small | {"videos": videos, "output": output, "overwrite": True})
    with pytest.raises(InputError, match="--overwrite"):
        graph.invoke(small | {"output": source})
    assert hashlib.sha256(source.read_bytes()).digest() == digest


def test_a_stopped_run_goes_on_from_where_it_was(small, small_edit):
    stop, first, second = StopToken(), [], []

    def stop_at_assembly(event):
        first.append(event)
        if event["phase"] == "assemble":
            stop.set()

    request = small | {"until": "review", "max_reruns": 4}
    with pytest.raises(StoppedError):
        run(request, on_event=stop_at_assembly, stop=stop)
    result = run(request, on_event=second.append, parallel=False)
    assert first[-1]["type"] == "error"
    assert "plan" not in {event["phase"] for event in second}
    assert ranges(result) == ranges(small_edit)

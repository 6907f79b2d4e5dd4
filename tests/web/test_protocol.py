"""The WebSocket protocol, as another front end would use it."""

import json
from pathlib import Path

import pytest

from cutgraph.media.probe import probe
from tests.web.client import PATIENCE_S, Refused, SilentModel
from tests.web.conftest import KEY

SHORT = {"duration": 4, "resolution": "180p"}


@pytest.fixture(scope="module")
def asset_hash(site, files):
    with site.client() as client:
        options = {"speech": False}
        return client.call("video.deconstruct", videoPath=files.video, audioPath=files.song, options=options)["hash"]


@pytest.fixture(scope="module")
def planned(site, asset_hash):
    with site.client() as client:
        return client.call("video.plan", assetHash=asset_hash, instruction="a girl and a dragon", options=SHORT)


@pytest.fixture(scope="module")
def assembled(site, asset_hash, planned):
    with site.client() as client:
        return client.call("video.assemble", assetHash=asset_hash, shotPlan=planned["shotPlan"], parallel=False)


def test_the_four_steps_hand_objects_on_and_stream_events(client, files, asset_hash, assembled):
    output = files.folder / "out" / "montage.mp4"
    mix = {"sourceVolume": 0.5}
    request = client.send(
        "video.render", assetHash=asset_hash, shotPoint=assembled["shotPoint"], outputPath=str(output), audioMix=mix
    )
    rendered = client.wait(request, "video.render.end")

    assert rendered["outputPath"] == str(output)
    assert probe(output).duration_s == pytest.approx(assembled["shotPoint"]["clips"][-1]["end"], abs=0.1)
    assert json.loads(Path(rendered["shotPointPath"]).read_text())["mix"]["source_volume"] == 0.5
    told = [(event["type"], event["phase"]) for event in client.events(request)]
    assert ("phase.progress", "render") in told
    assert told[-1] == ("phase.end", "render")


def test_plans_and_shot_lists_may_be_paths(client, site, planned):
    shot_list = client.call("video.assemble", shotPlan=planned["shotPlanPath"])["shotPointPath"]
    output = client.call("video.render", shotPoint=shot_list, options={"preview": True})["outputPath"]
    part = site.http("/media/file", path=output, headers={"Range": "bytes=4-7"})
    assert (part.status_code, part.content) == (206, b"ftyp")


def test_assets_are_listed_searched_and_pictured(client, site, files, asset_hash):
    [asset] = [asset for asset in client.call("video.assets.list")["assets"] if asset["hash"] == asset_hash]
    assert (asset["video"], asset["audio"]) == (files.video, files.song)
    assert asset["sizeMB"] > 0 and asset["createdAt"] and asset["durationS"] == pytest.approx(52, abs=1)
    hits = client.call("video.search", assetHash=asset_hash, query="snowy mountains", limit=3)["results"]
    assert any(hit["start"] < 10 for hit in hits)
    assert len(client.call("video.frames", videoPath=files.video)["frames"]) == 4
    assert site.http("/media/shot", asset=asset_hash, shot=0).content[:2] == b"\xff\xd8"
    assert site.http("/media/shot", asset=asset_hash, shot=-1).status_code == 400


def test_an_asset_can_be_removed(client, media, files):
    clip = files.folder / "tiny.mp4"
    clip.write_bytes((media / "devices/samsung_slow_motion.mp4").read_bytes())
    added = client.call("video.deconstruct", videoPath=[str(clip)], options={"speech": False})["hash"]
    client.call("video.assets.remove", hash=added)
    assert added not in [asset["hash"] for asset in client.call("video.assets.list")["assets"]]
    assert clip.exists()


def test_a_job_outlives_its_connection_and_is_retold(site, asset_hash):
    with site.client() as first:
        job = first.send("video.plan", assetHash=asset_hash, options=SHORT | {"approvePlan": True})
        first.wait(job, "stream.status", status="waiting")
    with site.client() as second:
        assert {"id": job, "type": "video.plan", "status": "waiting"} in second.call("video.jobs.list")["jobs"]
        again = second.send("video.attach", id=job)
        assert second.wait(again, "stream.status", status="waiting")["question"]["type"] == "plan_approval"
        assert second.events(again) == first.events(job)
        second.call("video.answer", id=job, answer={"slots": [{"index": 0, "content": "a desert"}]})
        assert second.wait(again, "video.plan.end")["shotPlan"]["slots"][0]["content"] == "a desert"


def test_jobs_queue_and_cancel_and_a_typed_address_gets_no_key(client, asset_hash):
    with SilentModel() as model:
        models = {"reasoning": {"model": "slow", "baseUrl": model.origin}}
        stuck = client.send("video.plan", assetHash=asset_hash, models=models, options=SHORT)
        assert model.was_asked.wait(PATIENCE_S)
        behind = client.send("video.plan", assetHash=asset_hash, options=SHORT)
        client.wait(behind, "stream.status", status="queued")
        client.call("video.cancel", id=stuck)
        assert client.wait(stuck, "error")["cancelled"]
        assert client.wait(behind, "video.plan.end")["shotPlan"]["slots"]
    assert not any(KEY in str(request.headers) for request in model.requests)
    assert KEY not in json.dumps([client.call("app.info"), client.heard])


@pytest.mark.parametrize("place", ["clip", "source", "song", "font", "photo"])
def test_files_named_inside_a_shot_list_must_be_allowed(client, media, assembled, place):
    edit, outside = json.loads(json.dumps(assembled["shotPoint"])), str(media / "footage/intel_car_detection.mp4")
    edit["brief"]["protagonist"] = {"name": "her"}
    holder, key = {
        "clip": (edit["clips"][0], "source"),
        "source": (edit["sources"][0], "path"),
        "song": (edit["song"], "path"),
        "font": (edit["canvas"], "font"),
        "photo": (edit["brief"]["protagonist"], "photo"),
    }[place]
    holder[key] = outside
    with pytest.raises(Refused, match="allowed folder"):
        client.call("video.render", shotPoint=edit)


def test_outputs_and_pins_must_be_allowed_and_inputs_are_never_replaced(client, files, assembled, tmp_path):
    edit_id, outside = assembled["editId"], str(tmp_path / "film.mp4")
    for change in ({"outputPath": outside}, {"pin": [{"shot": 1, "source": outside}]}):
        with pytest.raises(Refused, match="allowed folder"):
            client.call("video.revise", editId=edit_id, **change)
    with pytest.raises(Refused, match="never replaces an input"):
        client.call("video.revise", editId=edit_id, outputPath=files.video, options={"overwrite": True})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("not json", "one JSON object"),
        ("[]", "valid dictionary"),
        ('{"type": "video.dance"}', "no message type"),
        ('{"type": "video.edit"}', "videoPath"),
        ('{"type": "video.plan", "assetHash": "00", "options": {"duration": "soon"}}', "duration"),
        ('{"type": "video.assemble", "payload": {"shotPlan": {}}}', "shotPlan: asset_hash"),
        ('{"type": "video.cancel", "id": "nobody"}', "no job"),
        ('{"type": "chat.history"}', "conversation"),
    ],
)
def test_a_bad_message_gets_one_line_and_the_connection_lives_on(client, text, cause):
    client.socket.send(text)
    reply = json.loads(client.socket.recv(PATIENCE_S))
    assert reply["type"] == "error" and cause in reply["payload"]["error"]
    assert "assets" in client.call("video.assets.list")

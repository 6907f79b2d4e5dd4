"""What is sent for each family of models, and what is refused before anything is."""

from itertools import product

import pytest
from PIL import Image

from cutgraph.errors import InputError
from cutgraph.generation.clips import generate_clip
from cutgraph.generation.options import GenerationOptions
from cutgraph.generation.request import DEFAULT_PROMPT, ClipRequest, check_request, fit_to_shot
from cutgraph.generation.seedance import Seedance
from cutgraph.generation.service import GenerationError
from cutgraph.generation.wan import Wan
from cutgraph.settings import Settings
from tests.generation.servers import QUICK, RATIOS, SEEDANCE_MODELS, WAN_MODELS

SEEDANCE_1, SEEDANCE_2 = "doubao-seedance-1-0-pro-250528", "doubao-seedance-2-0-260128"


def order_from(server, model, request, folder, options=QUICK):
    server.statuses = [server.SUCCEEDED]
    clip = generate_clip(request, server.endpoint(model), folder, options=options)
    assert clip.model == server.jobs[-1].body["model"]
    return server.jobs[-1]


def accepted(model, requests):
    for request in requests:
        try:
            yield check_request(request, model, QUICK)
        except InputError:
            continue


def test_for_every_model_the_checks_pass_just_what_the_service_takes(wan, seedance, frame):
    limits = {model: (tiers, seconds) for model, (_, tiers, seconds) in WAN_MODELS.items()}
    limits |= {model: (tiers, seconds) for model, (tiers, seconds, _) in SEEDANCE_MODELS.items()}
    clients = {server: kind(server.url, server.endpoint(), 30) for server, kind in [(wan, Wan), (seedance, Seedance)]}
    for model, (tiers, seconds) in limits.items():
        server = wan if model in WAN_MODELS else seedance
        first_frame = frame if "i2v" in model else None
        timed = accepted(model, [ClipRequest("fog", first_frame, duration_s) for duration_s in range(-1, 32)])
        assert {order.duration_s for order in timed} == set(seconds), model
        shapes = product(["480p", "720p", "1080p", "4k"], ["9:16"] if first_frame else [*RATIOS, "21:9"])
        orders = list(accepted(model, [ClipRequest("fog", first_frame, None, *shape) for shape in shapes]))
        assert {order.resolution.removesuffix("p") for order in orders} == set(tiers.replace("p", "").split()), model
        for order in orders:
            clients[server].create(order)
            wanted = [int(side) for side in (order.ratio or "9:16").split(":")]
            assert server.jobs[-1].aspect == pytest.approx(wanted[0] / wanted[1], rel=0.03), order


@pytest.mark.parametrize(
    ("named", "with_text", "with_frame"),
    [
        ("wanx2.1-t2v-turbo", "wanx2.1-t2v-turbo", "wanx2.1-i2v-turbo"),
        ("wan2.2-i2v-flash", "wan2.2-t2v-plus", "wan2.2-i2v-flash"),
        ("wan2.6-t2v", "wan2.6-t2v", "wan2.6-i2v"),
        ("wan2.7-i2v-2026-04-25", "wan2.7-t2v-2026-04-25", "wan2.7-i2v-2026-04-25"),
        ("wan3.0-video",) * 3,
        (SEEDANCE_1,) * 3,
        (SEEDANCE_2,) * 3,
        ("doubao-seedance-2-5-260628",) * 3,
    ],
)
def test_each_family_works_from_text_and_from_a_frame(wan, seedance, frame, tmp_path, named, with_text, with_frame):
    server = wan if "wan" in named else seedance
    assert order_from(server, named, ClipRequest("fog"), tmp_path).body["model"] == with_text
    job = order_from(server, named, ClipRequest(first_frame=frame, ratio="1:1"), tmp_path)
    assert (job.body["model"], job.picture.size, job.aspect) == (with_frame, (300, 300), 1)
    assert job.picture.getpixel((150, 150)) == pytest.approx((200, 30, 30), abs=6)
    assert DEFAULT_PROMPT in str(job.body)


def test_every_parameter_reaches_wan(wan, tmp_path):
    extra = {"watermark": "true", "shot_type": "multi", "audio_url": f"{wan.origin}/a.mp3"}
    request = ClipRequest("海上的雾", None, 3.0, "1080P", "9:16", 0, "text", extra)
    assert order_from(wan, "wan2.6-t2v", request, tmp_path).body == {
        "model": "wan2.6-t2v",
        "input": {"prompt": "海上的雾", "negative_prompt": "text", "audio_url": extra["audio_url"]},
        "parameters": {"size": "1080*1920", "duration": 3, "seed": 0, "watermark": True, "shot_type": "multi"},
    }


def test_every_parameter_reaches_seedance_and_a_prompt_sets_none(seedance, tmp_path):
    request = ClipRequest("fog --dur 12", None, 2, "480", "21:9", 7, extra={"camera_fixed": True})
    assert order_from(seedance, SEEDANCE_1, request, tmp_path).body == {
        "model": SEEDANCE_1,
        "content": [{"type": "text", "text": "fog —dur 12"}],
        "resolution": "480p",
        "ratio": "21:9",
        "duration": 2,
        "seed": 7,
        "camera_fixed": True,
    }


def test_settings_name_the_twin_and_force_the_field(wan, frame, tmp_path, monkeypatch):
    for name, value in {**wan.environment, "CUTGRAPH_GENERATION_IMAGE_MODEL": "wan2.6-i2v-flash"}.items():
        monkeypatch.setenv(name, value)
    request = ClipRequest("fog", frame)
    job = order_from(wan, Settings().generation.model, request, tmp_path, GenerationOptions())
    assert job.body["model"] == "wan2.6-i2v-flash"
    monkeypatch.setenv("CUTGRAPH_GENERATION_FRAME_FIELD", "media")
    with pytest.raises(GenerationError, match="InvalidParameter: bad input"):
        order_from(wan, "wan2.6-t2v", request, tmp_path, GenerationOptions())
    assert "media" in wan.creates[-1].body["input"]


def test_a_photo_is_sent_upright_and_without_its_metadata(wan, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "a camera"
    Image.new("RGB", (3000, 1500)).save(tmp_path / "phone.jpg", exif=exif)
    picture = order_from(wan, "wan2.7-t2v", ClipRequest("fog", tmp_path / "phone.jpg"), tmp_path).picture
    assert (picture.size, dict(picture.getexif())) == ((1024, 2048), {})


@pytest.mark.parametrize(
    ("model", "changes", "complaint"),
    [
        ("wan2.7-t2v", {"prompt": " "}, "Describe the clip"),
        ("wan2.2-t2v-plus", {"prompt": "x" * 801}, "at most 800"),
        ("wan2.5-t2v-preview", {"duration_s": 7}, "5, 10; not 7"),
        ("wan2.7-t2v", {"duration_s": 2.5}, "not 2.5"),
        ("wan2.2-t2v-plus", {"resolution": "720p"}, "480p, 1080p; not 720p"),
        ("wan2.2-t2v-plus", {"ratio": "4:3"}, "not 4:3"),
        ("wan2.7-t2v", {"seed": -1}, "between 0 and"),
        ("wan2.7-t2v", {"negative_prompt": "x" * 501}, "at most 500"),
        ("wan3.0-video", {"negative_prompt": "text"}, "no negative prompt"),
        (SEEDANCE_2, {"seed": 1}, "no seed"),
        (SEEDANCE_2, {"extra": {"duration": 99}}, "cannot be an extra"),
        (SEEDANCE_2, {"extra": {"camera_fixed": True}}, "does not take camera_fixed"),
        (SEEDANCE_2, {"extra": {"priority": 10}}, "priority: "),
        (SEEDANCE_2, {"extra": {"new": float("nan")}}, "not JSON"),
        (SEEDANCE_1, {"extra": {"frames": 30}}, "multiple of 4"),
    ],
)
def test_a_wrong_request_costs_nothing(wan, tmp_path, model, changes, complaint):
    with pytest.raises(InputError, match=complaint):
        generate_clip(ClipRequest(**{"prompt": "fog", **changes}), wan.endpoint(model), tmp_path)
    assert (wan.requests, list(tmp_path.iterdir())) == ([], [])


def test_a_wrong_frame_costs_nothing(seedance, tmp_path):
    Image.new("RGB", (900, 300)).save(tmp_path / "panorama.png")
    (tmp_path / "notes.png").write_text("not a picture")
    for name in ("panorama.png", "notes.png", "missing.png"):
        with pytest.raises(InputError, match=name):
            generate_clip(ClipRequest("fog", tmp_path / name), seedance.endpoint(), tmp_path)
    assert seedance.requests == []


@pytest.mark.parametrize(
    ("model", "length_s", "aspect", "expected"),
    [
        ("wan2.7-t2v", 2.2, 1.85, (3, "16:9")),
        ("wan2.5-t2v-preview", 5.1, 0.8, (10, "3:4")),
        ("wan2.2-t2v-plus", 8, 0.8, (5, "1:1")),
        (SEEDANCE_2, 0.5, 2.39, (4, "21:9")),
    ],
)
def test_a_wanted_shot_gets_the_nearest_legal_clip(model, length_s, aspect, expected):
    order = check_request(fit_to_shot(ClipRequest("fog"), model, length_s=length_s, aspect=aspect), model, QUICK)
    assert (order.duration_s, order.ratio) == expected

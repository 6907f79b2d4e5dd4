"""Finding shots from packets, and choosing what to decode."""

from itertools import pairwise

import numpy as np
import pytest

from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.perception.shots import DECODED_SHARE, LONGEST_UNSEEN_S, plan_shots
from tests.retrieval.films import CAMERA, FPS, ON_CUTS, SPARSE, write_film

SHOTS = [("red", 3), ("green", 1), ("blue", 2.5), ("yellow", 6), ("purple", 1.5), ("orange", 9)]
CUTS_S = [0, 3, 4, 6.5, 12.5, 14]


def plan(path, *, costly=False):
    """`costly` passes the film off as one with so many pixels that no decoding can be spared, like an hour of HD."""
    info = probe(path)
    return plan_shots(path, info.model_copy(update={"width": 10**5, "height": 10**5}) if costly else info)


def keyframes_s(path):
    with FrameReader(path) as reader:
        packets = reader.packets()
    return set(packets.times_s[packets.is_key].tolist())


@pytest.mark.parametrize("costly", [False, True])
@pytest.mark.parametrize("keyframes", [ON_CUTS, SPARSE])
def test_every_shot_is_found_and_sampled(tmp_path, keyframes, costly):
    shots = plan(write_film(tmp_path / "film.mp4", SHOTS, keyframes=keyframes), costly=costly)

    assert [shot.start_s for shot in shots if shot.after_cut] == pytest.approx(CUTS_S, abs=3.5 / FPS)
    assert all(any(cut_s <= shot.sample_s < next_s for shot in shots) for cut_s, next_s in pairwise([*CUTS_S, 23]))
    assert all(shot.start_s <= shot.sample_s < shot.end_s for shot in shots)
    assert all(earlier.end_s == later.start_s for earlier, later in pairwise(shots))
    assert shots[-1].end_s == pytest.approx(23)


def test_costly_footage_decodes_past_keyframes_only_for_shots_that_have_none(tmp_path):
    film = write_film(tmp_path / "film.mp4", SHOTS, keyframes=SPARSE)
    between_keys_s = [shot.sample_s for shot in plan(film, costly=True) if shot.sample_s not in keyframes_s(film)]
    furthest_s = [max(time_s for time_s in between_keys_s if time_s < next_key_s) for next_key_s in (10, 20, 30)]
    assert furthest_s == pytest.approx([4.5, 13, 13], abs=0.4)


def test_costly_footage_is_sampled_past_the_first_frame_of_its_shortest_shots(tmp_path):
    shots = plan(write_film(tmp_path / "film.mp4", SHOTS), costly=True)
    keys_s = np.array(CUTS_S)
    into_s = [min(shot.sample_s - cut_s for shot in shots if shot.sample_s >= cut_s - 1e-3) for cut_s in keys_s]
    assert (into_s[1], into_s[4]) == pytest.approx((0.5, 0.75), abs=1 / FPS)
    assert sum(into_s) <= DECODED_SHARE * 23


def test_short_footage_is_sampled_in_the_middle_of_short_windows(tmp_path):
    shots = plan(write_film(tmp_path / "film.mp4", SHOTS))
    assert max(shot.end_s - shot.start_s for shot in shots) <= 3
    assert all(shot.time_at(0.2) < shot.sample_s < shot.time_at(0.8) for shot in shots)


@pytest.mark.parametrize("keyframes", [CAMERA, "keyint=1"])
def test_a_camera_take_has_no_cuts_and_costs_only_keyframes(tmp_path, keyframes):
    film = write_film(tmp_path / "take.mp4", [("green", 20)], keyframes=keyframes)
    shots = plan(film)
    assert [shot.after_cut for shot in shots] == [True] + [False] * 9
    assert {shot.sample_s for shot in shots} <= keyframes_s(film)


def test_a_long_take_with_one_keyframe_is_still_seen_throughout(tmp_path):
    film = write_film(tmp_path / "screen.mp4", [("blue", 50)], keyframes="keyint=infinite:scenecut=0")
    samples_s = [shot.sample_s for shot in plan(film, costly=True)]
    assert np.diff([*samples_s, 50]).max() <= LONGEST_UNSEEN_S + 2


@pytest.mark.parametrize(("length_s", "count"), [(1 / FPS, 1), (0.5, 1), (2, 1), (4.5, 2)])
def test_a_phone_clip_gets_one_or_two_samples(tmp_path, length_s, count):
    assert len(plan(write_film(tmp_path / "clip.mp4", [("red", length_s)], keyframes=CAMERA))) == count


def test_motion_follows_the_pan(tmp_path):
    films = [write_film(tmp_path / f"{speed}.mp4", [("red", 2)], pan_px_per_s=speed) for speed in (0, 30, 500)]
    still, gentle, fast = (plan(film)[0].motion for film in films)
    assert still < 0.2
    assert still < gentle < fast <= 1

"""Analysed footage and the search over it, with the real model and embedded Chroma."""

import numpy as np
import pytest
from PIL import Image

from cutgraph.errors import InputError
from cutgraph.perception import shots as planning
from cutgraph.retrieval.assets import register_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.indexing import index_footage
from cutgraph.retrieval.scene_index import SceneIndex
from cutgraph.retrieval.search import search_footage
from tests.retrieval.films import COLOURS, FPS, SPARSE, colour_of, mottled, write_film


def footage_of(store, settings, *paths):
    return open_footage(store, register_asset(store, list(paths), None), settings)


def test_each_shot_has_its_times_its_take_and_its_picture(rainbow_footage):
    shots = rainbow_footage.shots
    assert [shot.id for shot in shots] == [shot.take for shot in shots] == list(range(12))
    assert [shot.start_s for shot in shots] == pytest.approx(range(0, 24, 2))
    assert [colour_of(rainbow_footage.thumbnail(shot.id)) for shot in shots] == [*COLOURS] * 2
    assert rainbow_footage.thumbnail(0).shape[1] >= 320
    assert np.linalg.norm(rainbow_footage.vectors, axis=1) == pytest.approx(1, abs=1e-3)


def test_search_puts_the_matching_shots_first(store, settings, indexed, rainbow):
    results = search_footage(store, indexed, settings, "a green pattern", limit=4)
    assert {(result["start"], result["end"]) for result in results[:2]} == {(2, 4), (14, 16)}
    assert [result["source"] for result in results] == [str(rainbow)] * 4
    assert results == sorted(results, key=lambda result: -result["score"])


@pytest.mark.parametrize(("query", "limit"), [(" ", 5), ("red", 0)])
def test_a_senseless_search_is_refused(store, settings, indexed, query, limit):
    with pytest.raises(InputError):
        search_footage(store, indexed, settings, query, limit)


def test_search_finds_a_short_shot_between_sparse_keyframes(store, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "DECODING_ALLOWANCE_PIXELS", 0)
    film = write_film(tmp_path / "stream.mp4", [("blue", 4), ("yellow", 1), ("purple", 10)], keyframes=SPARSE)
    best = search_footage(store, register_asset(store, [film], None), settings, "a yellow pattern")[0]
    assert (best["start"], best["end"]) == pytest.approx((4, 5), abs=3.5 / FPS)


def test_a_fade_in_is_not_stood_for_by_its_black_keyframe(store, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "DECODING_ALLOWANCE_PIXELS", 0)
    footage = footage_of(store, settings, write_film(tmp_path / "fade.mp4", [("yellow", 2.5)], fade_s=1))
    assert footage.shots[0].sample_s > 0
    assert footage.thumbnail(0).mean() > 20


def test_a_cut_hidden_on_a_regular_keyframe_is_found_by_the_pictures(store, settings, tmp_path):
    film = write_film(tmp_path / "even.mp4", [("red", 3), ("blue", 3)], keyframes=f"keyint={3 * FPS}:scenecut=0")
    shots = footage_of(store, settings, film).shots
    assert {(shot.take, shot.start_s >= 3, shot.end_s > 3) for shot in shots} == {(0, False, False), (1, True, True)}


def test_a_still_take_is_windows_of_one_take_and_embedded_once(store, settings, tmp_path, embedded):
    footage = footage_of(store, settings, write_film(tmp_path / "still.mp4", [("red", 8)], pan_px_per_s=0))
    assert [(shot.take, shot.motion < 0.2) for shot in footage.shots] == [(0, True)] * 4
    assert len(embedded) == 1
    assert [shot_id for shot_id, _ in footage.nearest(footage.vectors[3], 3)] == [0, 1, 2]


def test_adding_a_photo_analyses_only_the_photo(store, settings, indexed, rainbow, tmp_path, embedded):
    Image.fromarray(mottled("blue", 7).swapaxes(0, 1)).save(tmp_path / "tall.png")
    asset, shares = register_asset(store, [rainbow, tmp_path / "tall.png"], None), []
    index_footage(store, asset, settings, shares.append)

    footage = open_footage(store, asset, settings)
    photo = footage.shots[-1]
    assert len(embedded) == 1
    assert (photo.id, photo.take, photo.start_s, photo.end_s) == (12, 12, 0, 8)
    assert footage.thumbnail(photo.id).shape[1] >= 320
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_nearest_is_exact_and_keeps_to_the_shots_allowed():
    dice = np.random.default_rng(0)
    vectors = (dice.normal(size=(20, 768))[dice.integers(20, size=400)] + dice.normal(size=(400, 768))).astype("f4")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index, query = SceneIndex(vectors, None), dice.normal(size=768)
    ranking = np.argsort(-vectors @ query).tolist()

    assert [shot for shot, _ in index.nearest(query, 25, None)] == ranking[:25]
    assert [shot for shot, _ in index.nearest(query, 25, {3, 9, 300})] == [n for n in ranking if n in {3, 9, 300}]
    assert index.nearest(query, 25, []) == []

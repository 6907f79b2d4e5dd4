import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from cutgraph.errors import ModelError, StoppedError
from cutgraph.perception import siglip_towers
from cutgraph.perception.image_text import ImageTextModel
from cutgraph.settings import Settings
from cutgraph.stop import StopToken, watching
from tests.vision.scenes import landscape, red_disc

REFERENCE = json.loads(Path(__file__).with_name("transformers_reference.json").read_text(encoding="utf-8"))


def agreement(vector, reference):
    return vector @ reference / np.linalg.norm(reference)


def test_vectors_agree_with_those_of_transformers(model):
    assert agreement(model.embed_images([red_disc()])[0], REFERENCE["red_disc"]) > 0.96  # flat colour is the worst case
    for text, reference in REFERENCE["texts"].items():
        assert agreement(model.embed_texts([text])[0], reference) > 0.98, text


def test_a_vector_does_not_depend_on_its_company(model):
    alone = model.embed_images([red_disc()], fast=True)
    together = model.embed_images([landscape(1), red_disc(), np.zeros((1, 1, 3), np.uint8)], fast=True)
    assert np.array_equal(alone[0], together[1])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-4)


def test_fast_vectors_and_views_share_the_full_vectors_space(model):
    (view,) = model.view([red_disc()])
    assert view.vector @ model.embed_images([red_disc()])[0] > 0.9999
    assert view.vector @ model.embed_images([red_disc()], fast=True)[0] > 0.85
    assert view.patches.shape == (14, 14, 768)


def test_any_text_or_none_at_all_is_taken(model):
    vectors = model.embed_texts(["", "word " * 100_000, "broken \udcff name", "A  Dog", "a dog"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert np.array_equal(vectors[3], vectors[4])
    assert model.embed_texts([]).shape == model.embed_images([]).shape == (0, 768)


def test_embedding_obeys_the_stop_token(model):
    token = StopToken()
    token.set()
    with watching(token), pytest.raises(StoppedError):
        model.embed_images([red_disc()] * 500)


def test_a_compiled_model_loads_without_the_hub_or_the_compiler(model):
    model.embed_texts(["compile it, if this is the first run"])
    script = (
        "import sys; from cutgraph.perception.image_text import image_text_model;"
        "image_text_model().embed_texts(['a dog']); print({'huggingface_hub', 'onnx', 'cv2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


def test_cut_short_weights_are_named(tmp_path, empty_cache):
    folder = tmp_path / "siglip2-base-patch16-224"
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(b"\x10\x27\0\0\0\0\0\0{")
    (folder / "tokenizer.model").write_bytes(b"")
    with pytest.raises(ModelError, match=r"siglip2-base-patch16-224.*cut short"):
        ImageTextModel(tmp_path).embed_images([red_disc()])


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_dead_gpu_and_an_unfaithful_8_bit_tower_both_give_way_to_float32_on_the_cpu(empty_cache, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["ROCMExecutionProvider"])
    monkeypatch.setattr(siglip_towers, "_WEIGHT_STEPS", (1,))
    vector = ImageTextModel(Settings().models_dir).embed_images([red_disc()])[0]
    assert agreement(vector, REFERENCE["red_disc"]) > 0.9995

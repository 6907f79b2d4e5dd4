"""SigLIP 2's towers as ONNX Runtime sessions: compiled once, checked against float32, and on a GPU if one works."""

import logging
import platform
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime

from cutgraph.errors import ModelError
from cutgraph.perception.model_files import compiled_folder, model_folder

MODEL_NAME = "google/siglip2-base-patch16-224"
COMPILED_KEY = "siglip2-base-1"
LEAST_AGREEMENT = 0.97
"""The lowest cosine with float32 at which an 8-bit tower is kept."""

Feed = dict[str, np.ndarray]
TowerKind = Literal["image", "text"]

_WEIGHT_STEPS = (127, 63)  # x86 chips without VNNI overflow on the full range
_GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider")
_CPU_PROVIDER = "CPUExecutionProvider"
_GRAPH = "tower.onnx"

_log = logging.getLogger(__name__)


class Tower:
    """One tower. `probes` gives sample inputs, on which a new build or a GPU is tried before it is trusted."""

    def __init__(self, kind: TowerKind, models_dir: Path | None, probes: Callable[[], list[Feed]]) -> None:
        self._kind, self._models_dir, self._probes = kind, models_dir, probes
        self._session = self._gpu_session() or self._cpu_session()

    def run(self, feed: Feed) -> list[np.ndarray]:
        """Thread-safe, and uses one core. If a GPU fails here, ONNX Runtime itself carries on with the CPU."""
        return self._session.run(None, feed)

    def _gpu_session(self) -> onnxruntime.InferenceSession | None:
        gpus = [name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
        if not gpus:
            return None
        folder = compiled_folder(f"{COMPILED_KEY}-{self._kind}-float32", lambda folder: self._save(folder, None))
        try:
            session = _session(folder, [gpus[0], _CPU_PROVIDER])
            session.run(None, self._probes()[0])
        except Exception as error:  # the runtime's errors share no base class
            _log.warning("The GPU cannot run the image-text model, so the CPU will: %s", error)
            return None
        return session if gpus[0] in session.get_providers() else None

    def _cpu_session(self) -> onnxruntime.InferenceSession:
        folder = compiled_folder(f"{COMPILED_KEY}-{self._kind}-{platform.machine()}", self._save_smallest_faithful)
        return _session(folder, [_CPU_PROVIDER])

    def _save_smallest_faithful(self, folder: Path) -> None:
        def answers(weight_steps: int | None) -> np.ndarray:
            self._save(folder, weight_steps)
            session = _session(folder, [_CPU_PROVIDER])
            return np.array([session.run(None, feed)[0][0] for feed in self._probes()])

        exact = answers(None)
        for weight_steps in _WEIGHT_STEPS:
            if (answers(weight_steps) * exact).sum(axis=1).min() >= LEAST_AGREEMENT:
                return
        self._save(folder, None)

    def _save(self, folder: Path, weight_steps: int | None) -> None:
        from cutgraph.perception.siglip_graph import save_image_tower, save_text_tower

        save = save_image_tower if self._kind == "image" else save_text_tower
        save(_weights_file(self._models_dir), folder / _GRAPH, weight_steps)


def vocabulary_folder(models_dir: Path | None) -> Path:
    """Holds `tokenizer.model` and the token table, `tokens.npy`."""

    def build(folder: Path) -> None:
        from cutgraph.perception.siglip_graph import save_token_table

        weights_file = _weights_file(models_dir)
        save_token_table(weights_file, folder / "tokens.npy")
        shutil.copyfile(weights_file.with_name("tokenizer.model"), folder / "tokenizer.model")

    return compiled_folder(f"{COMPILED_KEY}-vocabulary", build)


def _weights_file(models_dir: Path | None) -> Path:
    from safetensors import SafetensorError, safe_open
    from sentencepiece import SentencePieceProcessor

    folder = model_folder(MODEL_NAME, ["model.safetensors", "tokenizer.model"], models_dir)
    try:
        with safe_open(folder / "model.safetensors", "np") as weights:
            shape = weights.get_slice("vision_model.embeddings.position_embedding.weight").get_shape()
        token_count = len(SentencePieceProcessor(str(folder / "tokenizer.model")))
    except (SafetensorError, OSError, RuntimeError) as error:
        raise ModelError(f"{folder}: the files of {MODEL_NAME} are cut short or damaged; fetch them again.") from error
    if (shape, token_count) != ([196, 768], 256_000):
        raise ModelError(f"{folder}: holds another model than {MODEL_NAME}.")
    return folder / "model.safetensors"


def _session(folder: Path, providers: list[str]) -> onnxruntime.InferenceSession:
    """One thread a run: pictures run side by side instead, so no thread spins waiting for another."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(folder / _GRAPH, options, providers=providers)

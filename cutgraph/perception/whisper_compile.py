"""OpenAI's Whisper weights as a CTranslate2 model. CTranslate2's own converter would need PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

SOURCE_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
_TIMESTAMP_STEP_S = 0.02


def compile_whisper(source: Path, destination: Path) -> None:
    """Fill `destination` with an int8 model that faster-whisper loads."""
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _Weights(load_file(source / "model.safetensors")).fill(spec)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    timestamps = [f"<|{step * _TIMESTAMP_STEP_S:.2f}|>" for step in range(config["vocab_size"] - len(ids))]
    spec.register_vocabulary(sorted(ids, key=ids.__getitem__) + timestamps)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(destination))
    shutil.copyfile(source / "tokenizer.json", destination / "tokenizer.json")


class _Weights:
    def __init__(self, tensors: dict[str, np.ndarray]) -> None:
        self._tensors = {name.removeprefix("model."): tensor for name, tensor in tensors.items()}

    def fill(self, spec: WhisperSpec) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = self._tensors["decoder.embed_tokens.weight"]
        spec.decoder.scale_embeddings = False
        for name, tower in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            tower.position_encodings.encodings = self._tensors[f"{name}.embed_positions.weight"]
            self._norm(tower.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(tower.layer):
                prefix = f"{name}.layers.{number}"
                self._attention(layer.self_attention, f"{prefix}.self_attn", fused=["qkv"])
                if name == "decoder":
                    self._attention(layer.attention, f"{prefix}.encoder_attn", fused=["q", "kv"])
                self._linear(layer.ffn.linear_0, f"{prefix}.fc1")
                self._linear(layer.ffn.linear_1, f"{prefix}.fc2")
                self._norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")

    def _attention(self, spec: Any, name: str, *, fused: list[str]) -> None:
        for linear, letters in zip(spec.linear, fused, strict=False):
            self._linear(linear, *(f"{name}.{letter}_proj" for letter in letters))
        self._linear(spec.linear[-1], f"{name}.out_proj")
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _linear(self, spec: Any, *names: str) -> None:
        """Stack the named layers into one. Key projections have no bias, so theirs is zero."""
        weights = [self._tensors[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(weights[0]), weights[0].dtype)
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", no_bias) for name in names])

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

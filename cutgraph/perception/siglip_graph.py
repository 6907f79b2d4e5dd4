"""SigLIP 2's two towers as ONNX graphs, built from the makers' safetensors file. Each takes one picture or text."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.external_data_helper import set_external_data
from safetensors import safe_open

from cutgraph.stop import raise_if_stopped

WIDTH = 768
HEADS = 12
LAYERS = 12
_RUNTIME_OPS = "com.microsoft"
_LARGE_CONSTANT = 100_000


class _Tower:
    """Collects nodes and weights. `weight_steps` is the largest 8-bit weight, or None for float32."""

    def __init__(self, weights_file: Path, prefix: str, path: Path, weight_steps: int | None) -> None:
        self._weights_file, self._prefix, self._path, self._weight_steps = weights_file, prefix, path, weight_steps
        self._data_path = path.with_suffix(".weights")
        self._data_path.write_bytes(b"")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def weight(self, name: str) -> np.ndarray:
        with safe_open(self._weights_file, "np") as weights:  # reopened, so that the mapped pages are let go
            return weights.get_tensor(f"{self._prefix}.{name}")

    def op(self, kind: str, *inputs: Any, output: str | None = None, **attributes: Any) -> str:
        """Add a node whose inputs are other nodes' outputs or constants, and return the name of its output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = output or f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        """Large ones go straight to the data file, which keeps memory low and lets the runtime map them."""
        tensor = numpy_helper.from_array(np.asarray(value), f"constant_{len(self._constants)}")
        if np.size(value) > _LARGE_CONSTANT:
            with self._data_path.open("ab") as data:
                set_external_data(tensor, self._data_path.name, data.tell(), data.write(tensor.raw_data))
            tensor.ClearField("raw_data")
            tensor = onnx.TensorProto.FromString(tensor.SerializeToString())  # clearing alone frees nothing
        self._constants.append(tensor)
        return tensor.name

    def norm(self, rows: str, name: str) -> str:
        return self.op("LayerNormalization", rows, *self.layer(name), epsilon=1e-6)

    def layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def exact_linear(self, rows: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.op("Add", self.op("MatMul", rows, weight.T), bias)

    def linear(self, rows: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """Each token is quantised on a scale of its own: a few tokens hold values that would drown all the others."""
        if not self._weight_steps:
            return self.exact_linear(rows, weight, bias)
        weight_scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / self._weight_steps
        whole_weight = np.rint(weight.T / weight_scale).astype(np.int8)
        step, zero = np.float32(1 / 127), np.uint8(128)
        peak = self.op("Max", self.op("ReduceMax", self.op("Abs", rows), axes=[-1]), np.float32(1e-12))
        whole_rows = self.op("QuantizeLinear", self.op("Div", rows, peak), step, zero)
        product = self.op(
            "MatMulIntegerToFloat", whole_rows, whole_weight, step, weight_scale, zero, domain=_RUNTIME_OPS
        )
        return self.op("Add", self.op("Mul", product, peak), bias)

    def with_mlp(self, rows: str, norm_name: str, mlp_name: str) -> str:
        hidden = self.linear(self.norm(rows, norm_name), *self.layer(f"{mlp_name}.fc1"))
        hidden = self.op("FastGelu", hidden, domain=_RUNTIME_OPS)
        return self.op("Add", rows, self.linear(hidden, *self.layer(f"{mlp_name}.fc2")))

    def encoder(self, rows: str) -> str:
        for index in range(LAYERS):
            raise_if_stopped()
            name = f"encoder.layers.{index}"
            normed = self.norm(rows, f"{name}.layer_norm1")
            parts = [self.linear(normed, *self.layer(f"{name}.self_attn.{part}_proj")) for part in "qkv"]
            mixed = self.op("MultiHeadAttention", *parts, num_heads=HEADS, domain=_RUNTIME_OPS)
            rows = self.op("Add", rows, self.linear(mixed, *self.layer(f"{name}.self_attn.out_proj")))
            rows = self.with_mlp(rows, f"{name}.layer_norm2", f"{name}.mlp")
        return rows

    def save(self, inputs: list[onnx.ValueInfoProto], outputs: list[str]) -> None:
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPS, 1)]
        graph = helper.make_graph(self._nodes, self._prefix, inputs, results, self._constants)
        self._path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


def _rows(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, "tokens", WIDTH])


def save_text_tower(weights_file: Path, path: Path, weight_steps: int | None) -> None:
    """In: `tokens`, 64 rows of the token table. Out: `vectors`, one row."""
    tower = _Tower(weights_file, "text_model", path, weight_steps)
    rows = tower.encoder(tower.op("Add", "tokens", tower.weight("embeddings.position_embedding.weight")))
    last = tower.norm(tower.op("Gather", rows, np.int64(-1), axis=1), "final_layer_norm")
    tower.op("LpNormalization", tower.exact_linear(last, *tower.layer("head")), output="vectors")
    tower.save([_rows("tokens")], ["vectors"])


def save_image_tower(weights_file: Path, path: Path, weight_steps: int | None) -> None:
    """In: `pixels`, a row for each 16×16 patch; `places`, their rows of the position table; `patches_wanted`, a count.

    Out: `vectors`, the picture's and then those of the first `patches_wanted` patches, each sent alone through the
    pooling head; and `attention`, how much each of the pooling heads took from each patch.
    """
    tower = _Tower(weights_file, "vision_model", path, weight_steps)
    kernel, bias = tower.layer("embeddings.patch_embedding")
    rows = tower.exact_linear("pixels", kernel.transpose(0, 2, 3, 1).reshape(WIDTH, -1), bias)
    rows = tower.op("Add", rows, tower.op("Gather", tower.weight("embeddings.position_embedding.weight"), "places"))
    rows = tower.op("Squeeze", tower.norm(tower.encoder(rows), "post_layernorm"), [0])

    # The pooling head asks one fixed question, so its query is folded into the keys' weights.
    to_query, to_key, to_value = np.split(tower.weight("head.attention.in_proj_weight"), 3)
    query_bias, _, value_bias = np.split(tower.weight("head.attention.in_proj_bias"), 3)
    query = (to_query @ tower.weight("head.probe").ravel() + query_bias).reshape(HEADS, -1)
    to_scores = np.einsum("hd,hdw->hw", query, to_key.reshape(HEADS, -1, WIDTH)) * query.shape[1] ** -0.5
    tower.op("Softmax", tower.op("MatMul", to_scores, tower.op("Transpose", rows)), output="attention")
    values = tower.op("Reshape", tower.linear(rows, to_value, value_bias), [-1, HEADS, WIDTH // HEADS])
    weights = tower.op("Unsqueeze", tower.op("Transpose", "attention"), [2])
    pooled = tower.op("ReduceSum", tower.op("Mul", values, weights), [0])
    rows = tower.op("Concat", pooled, tower.op("Slice", values, [0], "patches_wanted"), axis=0)
    rows = tower.linear(tower.op("Flatten", rows), *tower.layer("head.attention.out_proj"))
    tower.op("LpNormalization", tower.with_mlp(rows, "head.layernorm", "head.mlp"), output="vectors")

    places = helper.make_tensor_value_info("places", onnx.TensorProto.INT64, ["tokens"])
    wanted = helper.make_tensor_value_info("patches_wanted", onnx.TensorProto.INT64, [1])
    tower.save([_rows("pixels"), places, wanted], ["vectors", "attention"])


def save_token_table(weights_file: Path, path: Path) -> None:
    """The text tower's 256,000 token rows as a float16 .npy file, copied a little at a time."""
    name, rows_at_once = "text_model.embeddings.token_embedding.weight", 16_000
    with safe_open(weights_file, "np") as weights:
        shape = tuple(weights.get_slice(name).get_shape())
    with path.open("wb") as table:
        np.lib.format.write_array_header_1_0(table, {"descr": "<f2", "fortran_order": False, "shape": shape})
        for first in range(0, shape[0], rows_at_once):
            raise_if_stopped()
            with safe_open(weights_file, "np") as weights:
                table.write(weights.get_slice(name)[first : first + rows_at_once].astype("<f2").tobytes())

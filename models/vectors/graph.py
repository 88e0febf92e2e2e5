"""A BERT-shaped network in ONNX Runtime, which needs no torch.

The graph is built here from checked arrays. None is ever stored or read, since a graph can name
files and libraries.
"""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from models.arrays import Array, FloatArray, IntArray
from models.cancellation import cancellation_point
from models.vectors.layout import Layer, Layout, Pair
from models.weights import Weights

# Unless this is set before it is imported, the runtime sends usage reports to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

# The array whose presence makes a network run in int8: see `with_int8`.
_PEAKS = "int8.peaks"
# A run cannot be interrupted, so the layers are split among sessions of about this size.
_STAGE_PARAMETERS = 25_000_000
# Seven bits: with eight, the sum of two products overflows on x86 processors without VNNI.
_WEIGHT_LEVELS = 63
_OUTLIERS = 16
_STEP = np.array(1 / 127)
_ZERO = np.array(128, np.uint8)
_TINY = np.array(1e-20, np.float32)
_CONTRIB = "com.microsoft"


class GraphNetwork:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.int8 = weights, _PEAKS in weights.arrays
        self.layout = layout = Layout(weights)
        self.width, self.vocabulary_size = layout.width, len(layout.tokens)
        depth, size = len(layout.layers), sum(matrix.size for matrix, _ in layout.layers[0])
        self.seconds_per_token = size * depth * (1e-11 if self.int8 else 2e-11)
        peaks = weights.array(_PEAKS, depth, None, dtype=np.float32, low=0) if self.int8 else None
        count, self._stages = max(1, _STAGE_PARAMETERS // size), []
        for first in range(0, depth, count):
            graph = _Graph(layout, range(depth)[first : first + count], peaks)
            self._stages.append(graph.session())

    def states(self, ids: IntArray) -> FloatArray:
        inputs = _inputs(self.layout, ids)
        for stage in self._stages:
            cancellation_point()
            (inputs["states"],) = stage.run(None, inputs)
        return inputs["states"]

    def save(self) -> Weights:
        return self.weights


def with_int8(weights: Weights, texts: Iterable[list[int]]) -> Weights:
    """Add the largest value that these texts bring to each column of each matrix."""
    layout, peaks = Layout(weights), []
    batches = [_inputs(layout, np.array([ids])) for ids in texts if ids]
    for number in range(len(layout.layers)):
        graph, seen = _Graph(layout, range(number, number + 1), None), []
        session = graph.session(*graph.multiplied)
        for inputs in batches:
            inputs["states"], *multiplied = session.run(None, inputs)
            seen.append(np.abs(np.concatenate(multiplied, axis=2)).max(axis=(0, 1)))
        peaks.append(np.max(seen, axis=0))
    return Weights(weights.arrays | {_PEAKS: np.array(peaks)}, weights.config)


def _inputs(layout: Layout, ids: IntArray) -> dict[str, FloatArray]:
    inputs = {"states": layout.embed(ids)}
    if layout.distances is not None:
        inputs["attention_bias"] = layout.attention_bias(ids.shape[1])
    return inputs


class _Graph:
    """Some of a network's layers. A value in the graph is known by its name."""

    def __init__(self, layout: Layout, numbers: range, peaks: FloatArray | None) -> None:
        self.layout = layout
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        # The values that are multiplied by a matrix, in the order of a layer's peaks.
        self.multiplied: list[str] = []
        self.attention_bias = "" if layout.distances is None else "attention_bias"
        self.output = self._normalise("states", layout.norm) if numbers[0] == 0 else "states"
        for number in numbers:
            ends = [layout.width * count for count in (1, 2, 3)]
            own = [None] * 4 if peaks is None else np.split(peaks[number], ends)
            self.output = self._layer(self.output, layout.layers[number], own)

    def session(self, *other_outputs: str) -> onnxruntime.InferenceSession:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names if name]
            for names in (("states", self.attention_bias), (self.output, *other_outputs))
        )
        model = helper.make_model(
            helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=8,
        )
        options = onnxruntime.SessionOptions()
        # As torch and BLAS do. The runtime's own count ignores a container's quota.
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdigit() else 0
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Its fusion of a sum with its normalisation takes six times as long as the two.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # It would plan, and keep, the memory of every shape of batch.
        options.enable_mem_pattern = False
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def _layer(self, states: str, layer: Layer, peaks: list[Any]) -> str:
        parts = (layer.query, layer.key, layer.value)
        matrix, bias = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        projected = self._add("Split", self._product(states, matrix, peaks[0]), outputs=3, axis=-1)
        attended = self._add(
            "MultiHeadAttention",
            *(*projected, bias, "", self.attention_bias),
            num_heads=self.layout.heads,
            domain=_CONTRIB,
        )
        mixed = self._add("Add", self._product(attended, layer.mix[0], peaks[1]), layer.mix[1])
        states = self._normalise(self._add("Add", mixed, states), layer.mix_norm)
        wide = self._product(states, layer.widen[0], peaks[2])
        wide = self._add("BiasGelu", wide, layer.widen[1], domain=_CONTRIB)
        narrow = self._add("Add", self._product(wide, layer.narrow[0], peaks[3]), layer.narrow[1])
        return self._normalise(self._add("Add", narrow, states), layer.narrow_norm)

    def _normalise(self, states: str, norm: Pair) -> str:
        return self._add("LayerNormalization", states, *norm, epsilon=self.layout.epsilon)

    def _product(self, states: str, matrix: FloatArray, peaks: FloatArray | None) -> str:
        self.multiplied.append(states)
        if peaks is None:
            return self._add("MatMul", states, matrix.T)
        # A few columns hold huge values, and would leave the rest no precision. As in LLM.int8(),
        # they are multiplied in float32.
        outliers, kept = np.argsort(-peaks, kind="stable")[:_OUTLIERS], np.ones_like(peaks)
        kept[outliers] = 0
        exact = self._add("Gather", states, outliers, axis=-1)
        exact = self._add("MatMul", exact, matrix[:, outliers].T)
        matrix, states = matrix * kept, self._add("Mul", states, kept)
        steps = np.maximum(np.abs(matrix).max(axis=1), _TINY) / _WEIGHT_LEVELS
        codes = np.rint(matrix / steps[:, None]).astype(np.int8).T
        # Each token has its own scale, so that its batch has no say in its result.
        largest = self._add("ReduceMax", self._add("Abs", states), axes=[-1])
        largest = self._add("Max", largest, _TINY)
        rounded = self._add("QuantizeLinear", self._add("Div", states, largest), _STEP, _ZERO)
        product = self._add(
            "MatMulIntegerToFloat", rounded, codes, _STEP, steps, _ZERO, domain=_CONTRIB
        )
        return self._add("Add", self._add("Mul", product, largest), exact)

    def _add(self, operator: str, *inputs: str | Array, outputs: int = 1, **attributes: Any) -> Any:
        """Append a node, and give the name of its output, or of each."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [f"node{len(self.nodes)}.{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, **attributes))
        return results[0] if outputs == 1 else results

    def _constant(self, array: Array) -> str:
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"array{len(self.constants)}"))
        return self.constants[-1].name

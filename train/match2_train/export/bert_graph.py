"""Writes BERT as an ONNX graph without weights: its initializers point into a safetensors file.

Whatever is done to weights alone, such as transposing, casting or rounding them, ONNX Runtime does once, on loading.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from .weights import Weights

OPSET = 18
IR_VERSION = 10
FUSED = "com.microsoft"  # ONNX Runtime's own transformer kernels
INPUTS = ("input_ids", "token_type_ids", "attention_mask")
# AVX2 adds two products of a byte and a weight in 16 bits, which larger weights would saturate.
LARGEST_INT8_WEIGHT = 64


class Output(NamedTuple):
    value: str
    shape: Sequence[str | int]
    type: int = TensorProto.FLOAT


class BertGraph:
    """Holds the encoder's nodes. `states[i]` names the float32 output of layer i; callers add a head to it."""

    inner_type = TensorProto.FLOAT

    def __init__(self, weights: Weights) -> None:
        self.weights, self.config = weights, weights.config
        self.product_inputs: dict[str, str] = {}  # by the name of the layer that multiplies them
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[TensorProto] = []
        lengths = self.op("ReduceSum", "attention_mask", self.constant([1]), keepdims=0)
        self._lengths = self.op("Cast", lengths, to=TensorProto.INT32)
        self.states = [self._embeddings()]
        x = self._cast(self.states[0], self.inner_type)
        for i in range(self.config["num_hidden_layers"]):
            x = self._layer(x, f"encoder.layer.{i}")
            self.states.append(self._cast(x, TensorProto.FLOAT))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        self._initializers.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self._initializers)}"))
        return self._initializers[-1].name

    def linear(self, x: str, name: str) -> str:
        """A float32 layer of the head."""
        product = self.op("MatMul", x, self.op("Transpose", self._weight(f"{name}.weight")))
        return self.op("Add", product, self._weight(f"{name}.bias"))

    def pooled(self) -> Output:
        """BERT's own pooler, over [CLS]."""
        first = self.op("Gather", self.states[-1], self.constant(0), axis=1)
        return Output(self.op("Tanh", self.linear(first, "pooler.dense")), ["batch", self.config["hidden_size"]])

    def finish(self, outputs: dict[str, Output]) -> onnx.ModelProto:
        nodes = self._nodes + [helper.make_node("Identity", [out.value], [name]) for name, out in outputs.items()]
        graph = helper.make_graph(
            nodes,
            self.weights.pretrained.repository,
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in INPUTS],
            [helper.make_tensor_value_info(name, out.type, out.shape) for name, out in outputs.items()],
            self._initializers,
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _weight(self, name: str) -> str:
        self._initializers.append(self.weights.pointer(name))
        return name

    def _cast(self, x: str, to: int) -> str:
        return x if self.inner_type == TensorProto.FLOAT else self.op("Cast", x, to=to)

    def _inner(self, name: str) -> str:
        return self._cast(self._weight(name), self.inner_type)

    def _normalize(self, x: str, scale: str, shift: str) -> str:
        return self.op("LayerNormalization", x, scale, shift, epsilon=self.config["layer_norm_eps"])

    def _embeddings(self) -> str:
        ids, types, _ = INPUTS
        words = self.op("Gather", self._weight("embeddings.word_embeddings.weight"), ids)
        segments = self.op("Gather", self._weight("embeddings.token_type_embeddings.weight"), types)
        table = self._weight("embeddings.position_embeddings.weight")
        positions = self.op("Slice", table, self.constant([0]), self.op("Shape", ids, start=1))
        total = self.op("Add", self.op("Add", words, segments), positions)
        return self._normalize(total, *(self._weight(f"embeddings.LayerNorm.{part}") for part in ("weight", "bias")))

    def _layer(self, x: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        matrix = self.op("Transpose", self.op("Concat", *(self._inner(f"{p}.weight") for p in parts), axis=0))
        bias = self.op("Concat", *(self._inner(f"{p}.bias") for p in parts), axis=0)
        self.product_inputs[name] = x
        x = self._add_and_normalize(self._attend(x, matrix, bias, name), x, f"{name}.attention.output")
        wide = self.op("Gelu", self._dense(x, f"{name}.intermediate.dense"), domain=FUSED)
        return self._add_and_normalize(wide, x, f"{name}.output")

    def _add_and_normalize(self, x: str, residual: str, name: str) -> str:
        total = self.op("Add", self._dense(x, f"{name}.dense"), residual)
        return self._normalize(total, self._inner(f"{name}.LayerNorm.weight"), self._inner(f"{name}.LayerNorm.bias"))

    def _dense(self, x: str, name: str) -> str:
        self.product_inputs[name] = x
        return self._multiply(x, self.op("Transpose", self._inner(f"{name}.weight")), self._inner(f"{name}.bias"), name)

    def _multiply(self, x: str, matrix: str, bias: str, name: str) -> str:
        return self.op("Add", self.op("MatMul", x, matrix), bias)

    def _attend(self, x: str, matrix: str, bias: str, name: str) -> str:
        heads = self.config["num_attention_heads"]
        return self.op("Attention", x, matrix, bias, self._lengths, domain=FUSED, num_heads=heads)


class HalfBertGraph(BertGraph):
    """The layers in float16, for a GPU. Embeddings, head and outputs stay float32."""

    inner_type = TensorProto.FLOAT16


class Int8BertGraph(BertGraph):
    """The layers' products in int8. Inputs are scaled by their largest value, so a run must hold one text alone.

    A few channels are ten times the size of the rest, and would take all of a byte's range. `dampers` gives,
    for each product, what its input channels are divided by, and its weights multiplied by.
    """

    def __init__(self, weights: Weights, dampers: dict[str, np.ndarray]) -> None:
        self._dampers = dampers
        super().__init__(weights)

    def _quantize(self, x: str, matrix: str, name: str) -> tuple[str, str, str]:
        damper = self.constant(self._dampers[name])
        matrix = self.op("Mul", matrix, self.op("Unsqueeze", damper, self.constant([1])))
        largest = self.op("ReduceMax", self.op("Abs", matrix), self.constant([0]), keepdims=0)
        largest = self.op("Max", largest, self.constant(np.float32(1e-12)))
        scales = self.op("Div", largest, self.constant(np.float32(LARGEST_INT8_WEIGHT)))
        rounded = self.op("Cast", self.op("Round", self.op("Div", matrix, scales)), to=TensorProto.INT8)
        return self.op("Mul", x, self.op("Reciprocal", damper)), rounded, scales

    def _multiply(self, x: str, matrix: str, bias: str, name: str) -> str:
        return self.op("DynamicQuantizeMatMul", *self._quantize(x, matrix, name), "", bias, domain=FUSED)

    def _attend(self, x: str, matrix: str, bias: str, name: str) -> str:
        x, matrix, scales = self._quantize(x, matrix, name)
        rounded, scale, zero = (f"{name}.{part}" for part in ("rounded", "scale", "zero"))
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [x], [rounded, scale, zero]))
        inputs = rounded, matrix, bias, scale, scales, self._lengths, zero
        return self.op("QAttention", *inputs, domain=FUSED, num_heads=self.config["num_attention_heads"])

"""Writes ONNX graphs without weights: their initializers point into a safetensors file.

Whatever is done to weights alone, such as transposing, casting or rounding them, ONNX Runtime does once, on loading.
It holds the result of each such step until all are done, so each step over a matrix adds to the peak of memory.
"""

from collections.abc import Mapping, Sequence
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


class Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.config = weights, weights.config
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a value's name, or a constant."""
        return self.op_with_outputs(kind, 1, *inputs, **attributes)[0]

    def op_with_outputs(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        outputs = [f"{kind}_{len(self.nodes)}" + "'" * i for i in range(count)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def constant(self, value: Any) -> str:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.initializers.append(numpy_helper.from_array(array, f"constant_{len(self.initializers)}"))
        return self.initializers[-1].name

    def stored(self, name: str) -> str:
        """A tensor of the weights' file, in the type that it has there."""
        self.initializers.append(self.weights.pointer(name))
        return name

    def weight(self, name: str) -> str:
        """A tensor in float32, with its adapter added."""
        weight = self.stored(name)
        if self.initializers[-1].data_type != TensorProto.FLOAT:
            weight = self.op("Cast", weight, to=TensorProto.FLOAT)
        if name not in self.weights.adapters:
            return weight
        up, down = (self.op("Cast", factor, to=TensorProto.FLOAT) for factor in self.weights.adapters[name])
        return self.op("Gemm", up, down, weight)


class EncoderGraph(Graph):
    """What transformer encoders share. `states[i]` names the float32 output of layer i; callers add a head to it.

    In fp16, for a GPU, only the layers change: embeddings, head and outputs stay float32.
    In int8 a product's input is scaled by its largest value, so a run must hold one text alone. A few channels are
    ten times the size of the rest, and would take all of a byte's range. `dampers` gives, for each product, what its
    input channels are divided by, and its weights multiplied by.
    """

    def __init__(
        self, weights: Weights, precision: str = "fp32", dampers: Mapping[str, np.ndarray] = {}, tokens: bool = True
    ) -> None:
        """Without `tokens`, the last state need hold only the first token's row."""
        super().__init__(weights)
        self.precision, self._dampers, self._every_token = precision, dampers, tokens
        self.inner_type = TensorProto.FLOAT16 if precision == "fp16" else TensorProto.FLOAT
        self.product_inputs: dict[str, str] = {}  # by the name of the layer that multiplies them
        self.states = self._layers()

    def linear(self, x: str, name: str) -> str:
        """A float32 layer of the head."""
        product = self.op("MatMul", x, self.op("Transpose", self.weight(f"{name}.weight")))
        return self.op("Add", product, self.weight(f"{name}.bias"))

    def first_token(self) -> str:
        return self.op("Gather", self.states[-1], 0, axis=1)

    def pooled(self) -> Output:
        """BERT's own pooler, over [CLS]."""
        pooled = self.op("Tanh", self.linear(self.first_token(), "pooler.dense"))
        return Output(pooled, ["batch", self.config["hidden_size"]])

    def finish(self, outputs: dict[str, Output]) -> onnx.ModelProto:
        nodes = self.nodes + [helper.make_node("Identity", [out.value], [name]) for name, out in outputs.items()]
        graph = helper.make_graph(
            nodes,
            self.weights.pretrained.repository,
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in INPUTS],
            [helper.make_tensor_value_info(name, out.type, out.shape) for name, out in outputs.items()],
            self.initializers,
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _layers(self) -> list[str]:
        """Adds the architecture's nodes, and returns the states."""
        raise NotImplementedError

    def _cast(self, x: str, to: int) -> str:
        return x if self.inner_type == TensorProto.FLOAT else self.op("Cast", x, to=to)

    def _inner(self, name: str) -> str:
        return self._cast(self.weight(name), self.inner_type)

    def _dense(self, x: str, name: str, biased: bool = True) -> str:
        self.product_inputs[name] = x
        matrix, bias = self._inner(f"{name}.weight"), self._inner(f"{name}.bias") if biased else ""
        if self.precision == "int8":
            return self.op("DynamicQuantizeMatMul", *self._quantize(x, matrix, name), "", bias, domain=FUSED)
        product = self.op("MatMul", x, self.op("Transpose", matrix))
        return self.op("Add", product, bias) if biased else product

    def _quantize(self, x: str, matrix: str, name: str) -> tuple[str, str, str]:
        """Takes a matrix of (outputs, inputs), and returns the damped input, the matrix transposed, and its scales."""
        op, damper = self.op, self.constant(self._dampers[name])
        matrix = op("Mul", matrix, damper)
        highest, lowest = (op(kind, matrix, [1], keepdims=0) for kind in ("ReduceMax", "ReduceMin"))
        scales = op("Div", op("Max", highest, op("Neg", lowest), 1e-12), float(LARGEST_INT8_WEIGHT))
        zeros = op("Cast", op("Mul", scales, 0.0), to=TensorProto.INT8)
        rounded = op("Transpose", op("QuantizeLinear", matrix, scales, zeros, axis=0))
        return op("Mul", x, op("Reciprocal", damper)), rounded, scales

"""Writes ONNX graphs without weights: their initializers point into a safetensors file.

Whatever is done to weights alone, such as transposing, casting or rounding them, ONNX Runtime does once, on loading.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from .weights import Weights

OPSET = 18
INT8_OPSET = 23  # for its Attention, which is the fastest on a CPU
IR_VERSION = 10
FUSED = "com.microsoft"  # ONNX Runtime's own transformer kernels
INPUTS = ("input_ids", "token_type_ids", "attention_mask")
# AVX2 adds two products of a byte and a weight in 16 bits, which larger weights would saturate.
LARGEST_INT8_WEIGHT = 64
LARGEST_INT8_INPUT = 127
FOLDING_PASSES = 9  # ONNX Runtime makes at most ten


class Output(NamedTuple):
    value: str
    shape: Sequence[str | int]
    type: int = TensorProto.FLOAT


class Rounded(NamedTuple):
    """A product's input in bytes."""

    values: str
    sizes: str  # what each row was divided by
    zero: str


class Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.config = weights, weights.config
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []
        self.shapes: list[onnx.ValueInfoProto] = []  # of values whose shape cannot be inferred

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

    def weight(self, name: str, after: str = "") -> str:
        """A tensor in float32, with its adapter added. Work on a matrix waits until the shape `after` is known."""
        weight, stored = self.stored(name), self.initializers[-1]
        if after:
            weight = self.op("Reshape", weight, after)
            self.shapes.append(helper.make_tensor_value_info(weight, stored.data_type, stored.dims))
        if stored.data_type != TensorProto.FLOAT:
            weight = self.op("Cast", weight, to=TensorProto.FLOAT)
        if name not in self.weights.adapters:
            return weight
        up, down = (self.op("Cast", factor, to=TensorProto.FLOAT) for factor in self.weights.adapters[name])
        return self.op("Gemm", up, down, weight)


class EncoderGraph(Graph):
    """What transformer encoders share. `states[i]` names the float32 output of layer i; callers add a head to it.

    In fp16, for a GPU, only the layers change: embeddings, head and outputs stay float32.

    In int8 no scale comes from the batch. A normalized input has a fixed one, and any other has one for each token.
    That graph ignores the mask, so a batch's texts must have one length: padding would change the order of sums, and
    rounding magnifies that. A few channels are ten times the size of the rest, and would take all of a byte's range.
    `dampers` gives, for each product, what its input channels are divided by, and its weights multiplied by.
    """

    def __init__(
        self, weights: Weights, precision: str = "fp32", dampers: Mapping[str, np.ndarray] = {}, tokens: bool = True
    ) -> None:
        """Without `tokens`, the last state need hold only the first token's row."""
        super().__init__(weights)
        self.precision, self._dampers, self._every_token = precision, dampers, tokens
        self.inner_type = TensorProto.FLOAT16 if precision == "fp16" else TensorProto.FLOAT
        self.product_inputs: dict[str, str] = {}  # by the name of the layer that multiplies them
        self._damper_constants: dict[str, str] = {}
        self._weights_by_pass = dict.fromkeys(self._folding_passes(), 0)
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
            value_info=self.shapes,
        )
        opset = INT8_OPSET if self.precision == "int8" else OPSET
        opsets = [helper.make_opsetid("", opset), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _layers(self) -> list[str]:
        """Adds the architecture's nodes, and returns the states."""
        raise NotImplementedError

    def _cast(self, x: str, to: int) -> str:
        return x if self.inner_type == TensorProto.FLOAT else self.op("Cast", x, to=to)

    def _folding_passes(self) -> list[str]:
        """Returns shapes that keep a matrix as it is. Each is known one pass of constant folding after the last.

        ONNX Runtime holds every intermediate result until a pass ends, which is up to 16 bytes for each weight.
        So the matrices are spread over the passes. A shape inside an If is folded in the pass after its condition.
        """
        op, ones = self.op, [self.constant([1, 1])]
        variable = op("ReduceMax", "input_ids")

        def branch(name: str) -> onnx.GraphProto:
            nodes = [
                helper.make_node("Tile", [variable, ones[-1]], [f"{name}_tiled"]),
                helper.make_node("Shape", [f"{name}_tiled"], [name]),
            ]
            return helper.make_graph(nodes, name, [], [helper.make_tensor_value_info(name, TensorProto.INT64, [2])])

        for i in range(1, FOLDING_PASSES):
            condition = op("Equal", op("ReduceMax", ones[-1]), 1)
            ones.append(op("If", condition, then_branch=branch(f"then_{i}"), else_branch=branch(f"else_{i}")))
        return [op("Sub", shape, 1) for shape in ones]

    def _inner(self, name: str, after: str = "") -> str:
        return self._cast(self.weight(name, after), self.inner_type)

    def _matrix(self, name: str) -> str:
        return self._inner(f"{name}.weight", self._pass_for(name))

    def _pass_for(self, *names: str) -> str:
        emptiest = min(self._weights_by_pass, key=self._weights_by_pass.__getitem__)
        self._weights_by_pass[emptiest] += sum(math.prod(self.weights.pointer(f"{n}.weight").dims) for n in names)
        return emptiest

    def _dense(self, x: str, name: str, normalized: bool = False) -> str:
        """A layer without its bias. `normalized` says that its input comes from a layer normalization."""
        self.product_inputs[name] = x
        if self.precision != "int8":
            return self.op("MatMul", x, self.op("Transpose", self._matrix(name)))
        return self._product(self._round_input(x, name, normalized), *self._round_matrix(self._matrix(name), name))

    def _dense_parts(self, x: str, name: str, parts: int) -> list[str]:
        """The same of a normalized input, in equal parts. A GPU is faster with one product, a CPU without a copy."""

        def split(value: str) -> list[str]:
            return self.op_with_outputs("Split", parts, value, axis=-1, num_outputs=parts)

        if self.precision != "int8":
            return split(self._dense(x, name))
        rounded = self._round_input(x, name, normalized=True)
        matrices, scales = map(split, self._round_matrix(self._matrix(name), name))
        return [self._product(rounded, *part) for part in zip(matrices, scales, strict=True)]

    def _round_input(self, x: str, name: str, normalized: bool) -> Rounded:
        op, zero = self.op, self.constant(np.uint8(128))
        x, sizes = op("Mul", x, op("Reciprocal", self._damper(name))), self.constant(1.0)
        if not normalized:
            # A row of zeros gives bytes without meaning, and its size makes their products zero.
            sizes = op("ReduceMax", op("Abs", x), [2])
            x = op("Div", x, sizes)
        return Rounded(op("QuantizeLinear", x, 1 / LARGEST_INT8_INPUT, zero), sizes, zero)

    def _damper(self, name: str) -> str:
        if name not in self._damper_constants:
            self._damper_constants[name] = self.constant(self._dampers[name])
        return self._damper_constants[name]

    def _product(self, x: Rounded, matrix: str, scales: str) -> str:
        return self.op("MatMulIntegerToFloat", x.values, matrix, x.sizes, scales, x.zero, domain=FUSED)

    def _round_matrix(self, matrix: str, name: str) -> tuple[str, str]:
        """Takes a matrix of (outputs, inputs), and returns it in bytes and transposed, with each output's scale."""
        op = self.op
        matrix = op("Mul", matrix, self._damper(name))
        highest, lowest = (op(kind, matrix, [1], keepdims=0) for kind in ("ReduceMax", "ReduceMin"))
        scales = op("Div", op("Max", highest, op("Neg", lowest), 1e-12), float(LARGEST_INT8_WEIGHT))
        zeros = op("Cast", op("Mul", scales, 0.0), to=TensorProto.INT8)
        rounded = op("Transpose", op("QuantizeLinear", matrix, scales, zeros, axis=0))
        return rounded, op("Div", scales, float(LARGEST_INT8_INPUT))

    def _gelu(self, x: str) -> str:
        """The approximation takes half the time, and its error is far under that of int8."""
        return self.op("FastGelu" if self.precision == "int8" else "Gelu", x, domain=FUSED)

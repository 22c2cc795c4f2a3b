"""Writes what follows the BERTs as an ONNX graph. It takes one candidate, so there is no padding to mask."""

import onnx
from onnx import TensorProto, helper

from ..export.graph import IR_VERSION, OPSET, EncoderGraph, Graph
from ..export.weights import Weights
from .model import TINY
from .presets import Variant

NORM_EPSILON = 1e-5  # PyTorch's


class MatchGraph(Graph):
    """Follows model.py step by step. Its initializers point into the trained model's safetensors file."""

    def product(self, x: str, name: str) -> str:
        return self.op("Gemm", x, self.weight(f"{name}.weight"), transB=1)

    def linear(self, x: str, name: str) -> str:
        return self.op("Add", self.product(x, name), self.weight(f"{name}.bias"))

    def similarity(self, function: str, Pu: str, Pa: str) -> str:
        """(L, m, w) and (L, n, w) give (L, m, n)."""
        op = self.op
        if function == "cos":
            Pu, Pa = (op("Div", P, op("Max", op("ReduceL2", P, [-1]), TINY)) for P in (Pu, Pa))
        if function in ("dot", "cos"):
            return op("MatMul", Pu, op("Transpose", Pa, perm=[0, 2, 1]))
        x, y = op("Unsqueeze", Pu, [2]), op("Unsqueeze", Pa, [1])
        if function in ("l1", "l2"):
            distance = op(f"Reduce{function.upper()}", op("Sub", x, y), [-1], keepdims=0)
            return op("Reciprocal", op("Add", distance, 1.0))

        def negative_entropy(p: str) -> str:
            return op("ReduceSum", op("Mul", p, op("Log", op("Add", p, TINY))), [-1], keepdims=0)

        def halfway(a: str, b: str) -> str:
            return op("Mul", op("Add", a, b), 0.5)

        p, q = op("Softmax", x), op("Softmax", y)
        divergence = op("Sub", halfway(negative_entropy(p), negative_entropy(q)), negative_entropy(halfway(p, q)))
        return op("Sub", 1.0, divergence)

    def compression(self, Ps: str) -> str:
        op = self.op

        def weights(layer: str, *parts: str) -> list[str]:
            return [self.weight(f"compression.{layer}.{part}") for part in ("weight", "bias", *parts)]

        def norm_relu(x: str, layer: str) -> str:
            statistics = weights(layer, "running_mean", "running_var")
            return op("Relu", op("BatchNormalization", x, *statistics, epsilon=NORM_EPSILON))

        def taps(axis: int) -> str:
            size = op("Shape", Ps, start=axis, end=axis + 1)
            share = op("Reciprocal", op("Cast", size, to=TensorProto.FLOAT))
            shares = op("Pad", op("Expand", share, op("Concat", [1], size, axis=0)), [0, 1, 0, 1])
            windows = (op("Slice", shares, [start], op("Add", size, [start]), [1]) for start in (2, 1, 0))
            return op("Concat", *windows, axis=0)

        x = op("Conv", norm_relu(op("Unsqueeze", Ps, [0]), "norm1"), *weights("conv1"), pads=[1, 1, 1, 1])
        read = op("MatMul", taps(1), op("MatMul", norm_relu(x, "norm2"), op("Transpose", taps(2))))
        kernel, bias = weights("conv2")
        return op("Gemm", op("Flatten", read), op("Flatten", kernel), bias, transB=1)

    def gate(self, vq: str, va: str) -> str:
        op = self.op

        def both(suffix: str, from_question: str) -> str:
            return op("Add", self.product(va, f"merge.W{suffix}"), self.product(from_question, f"merge.U{suffix}"))

        r, z = op("Sigmoid", both("r", vq)), op("Sigmoid", both("z", vq))
        return op("Add", op("Mul", z, vq), op("Mul", op("Sub", 1.0, z), op("Tanh", both("", op("Mul", r, vq)))))

    def attention(self, vq: str, va: str) -> str:
        both = self.op("Concat", vq, va, axis=0)
        shares = self.op("Softmax", self.product(self.op("Tanh", self.linear(both, "merge.W")), "merge.u"), axis=0)
        return self.op("ReduceSum", self.op("Mul", shares, both), [0])


def classifier(graph: EncoderGraph | MatchGraph, variant: Variant, v: str) -> str:
    """(B, H) gives the logits (B,)."""
    if variant.head == "mlp":
        v = graph.op("Relu", graph.linear(v, "classifier.0"))
    logits = graph.linear(v, "classifier.2" if variant.head == "mlp" else "classifier")
    return graph.op("Squeeze", logits, graph.constant([1]))


def match_graph(weights: Weights, variant: Variant, similarity: str) -> onnx.ModelProto:
    graph, L, H = MatchGraph(weights), weights.config["num_hidden_layers"], weights.config["hidden_size"]
    inputs: dict[str, list[str | int]] = {"pair": [1, H]} if variant.pair else {}
    if variant.bridge == "patterns":
        inputs |= {"query_pattern": [L, "m", "w"], "question_pattern": [L, "n", "w"]}
        v = graph.compression(graph.similarity(similarity, "query_pattern", "question_pattern"))
    else:
        inputs[v := "query_answer"] = [1, H]
    if variant.merge:
        v = (graph.gate if variant.merge == "gate" else graph.attention)("pair", v)
    last = helper.make_node("Identity", [classifier(graph, variant, v)], ["logit"])
    inner = helper.make_graph(
        [*graph.nodes, last],
        "match",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()],
        [helper.make_tensor_value_info("logit", TensorProto.FLOAT, [1])],
        graph.initializers,
    )
    return helper.make_model(inner, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)

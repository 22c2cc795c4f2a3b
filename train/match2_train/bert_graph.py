"""Writes BERT as an ONNX graph without weights: its initializers point into the hub's safetensors file."""

import json
import struct
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from .hub import WEIGHTS_FILE, Pretrained

OPSET = 18
IR_VERSION = 10
FUSED = "com.microsoft"  # ONNX Runtime's own transformer kernels
INPUTS = ("input_ids", "token_type_ids", "attention_mask")


class UnsupportedModelError(ValueError):
    pass


class BertGraph:
    """Holds the encoder's nodes. `states[i]` names the output of layer i; callers add a head to it."""

    def __init__(self, pretrained: Pretrained) -> None:
        self.name = pretrained.repository
        self.config = json.loads(pretrained.file("config.json").read_text(encoding="utf-8"))
        self._require("model_type", "bert")
        self._require("hidden_act", "gelu")
        self._require("position_embedding_type", "absolute")
        with pretrained.file(WEIGHTS_FILE).open("rb") as file:
            (header_size,) = struct.unpack("<Q", file.read(8))
            self._tensors = json.loads(file.read(header_size))
        self._data_start = 8 + header_size
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[TensorProto] = []
        self.states = [self._embeddings()]
        for i in range(self.config["num_hidden_layers"]):
            self.states.append(self._layer(self.states[-1], f"encoder.layer.{i}"))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        self._initializers.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self._initializers)}"))
        return self._initializers[-1].name

    def linear(self, x: str, name: str) -> str:
        return self.op("Add", self._product(x, name), self._weight(f"{name}.bias"))

    def finish(self, outputs: dict[str, tuple[str, list[str | int]]]) -> onnx.ModelProto:
        """Takes each output's name, with the value it carries and its shape."""
        nodes = self._nodes + [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        graph = helper.make_graph(
            nodes,
            self.name,
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in INPUTS],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, (_, shape) in outputs.items()],
            self._initializers,
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _require(self, setting: str, value: str) -> None:
        if (found := self.config.get(setting, value)) != value:
            raise UnsupportedModelError(f"{self.name} has {setting} {found!r}; only {value!r} is supported")

    def _weight(self, name: str) -> str:
        entry = self._tensors.get(name) or self._tensors.get(f"bert.{name}")
        if entry is None or entry["dtype"] != "F32":
            raise UnsupportedModelError(f"{self.name} has no float32 tensor {name} in its {WEIGHTS_FILE}")
        start, end = entry["data_offsets"]
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=entry["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": WEIGHTS_FILE, "offset": self._data_start + start, "length": end - start}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._initializers.append(tensor)
        return name

    def _product(self, x: str, name: str) -> str:
        # ONNX Runtime folds the transposition once, when it loads the graph.
        return self.op("MatMul", x, self.op("Transpose", self._weight(f"{name}.weight")))

    def _normalize(self, x: str, name: str) -> str:
        scale, shift = self._weight(f"{name}.LayerNorm.weight"), self._weight(f"{name}.LayerNorm.bias")
        return self.op("LayerNormalization", x, scale, shift, epsilon=self.config["layer_norm_eps"])

    def _embeddings(self) -> str:
        ids, types, mask = INPUTS
        self._lengths = self.op(
            "Cast", self.op("ReduceSum", mask, self.constant([1]), keepdims=0), to=TensorProto.INT32
        )
        words = self.op("Gather", self._weight("embeddings.word_embeddings.weight"), ids)
        segments = self.op("Gather", self._weight("embeddings.token_type_embeddings.weight"), types)
        table = self._weight("embeddings.position_embeddings.weight")
        positions = self.op("Slice", table, self.constant([0]), self.op("Shape", ids, start=1))
        return self._normalize(self.op("Add", self.op("Add", words, segments), positions), "embeddings")

    def _layer(self, x: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        weights = self.op("Transpose", self.op("Concat", *(self._weight(f"{p}.weight") for p in parts), axis=0))
        biases = self.op("Concat", *(self._weight(f"{p}.bias") for p in parts), axis=0)
        heads = self.config["num_attention_heads"]
        attended = self.op("Attention", x, weights, biases, self._lengths, domain=FUSED, num_heads=heads)
        attended = self.linear(attended, f"{name}.attention.output.dense")
        x = self._normalize(self.op("Add", attended, x), f"{name}.attention.output")
        inner = f"{name}.intermediate.dense"
        wide = self.op("BiasGelu", self._product(x, inner), self._weight(f"{inner}.bias"), domain=FUSED)
        return self._normalize(self.op("Add", self.linear(wide, f"{name}.output.dense"), x), f"{name}.output")

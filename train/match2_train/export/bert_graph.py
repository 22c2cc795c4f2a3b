"""BERT's layers as ONNX nodes."""

from onnx import TensorProto, helper

from .graph import FUSED, INPUTS, EncoderGraph


class BertGraph(EncoderGraph):
    def _layers(self) -> list[str]:
        lengths = self.op("ReduceSum", "attention_mask", [1], keepdims=0)
        self._lengths = self.op("Cast", lengths, to=TensorProto.INT32)
        states = [self._embeddings()]
        x = self._cast(states[0], self.inner_type)
        for i in range(self.config["num_hidden_layers"]):
            x = self._layer(x, f"encoder.layer.{i}")
            states.append(self._cast(x, TensorProto.FLOAT))
        return states

    def _normalize(self, x: str, scale: str, shift: str) -> str:
        return self.op("LayerNormalization", x, scale, shift, epsilon=self.config["layer_norm_eps"])

    def _embeddings(self) -> str:
        ids, types, _ = INPUTS
        words = self.op("Gather", self.weight("embeddings.word_embeddings.weight"), ids)
        segments = self.op("Gather", self.weight("embeddings.token_type_embeddings.weight"), types)
        table = self.weight("embeddings.position_embeddings.weight")
        positions = self.op("Slice", table, [0], self.op("Shape", ids, start=1))
        total = self.op("Add", self.op("Add", words, segments), positions)
        return self._normalize(total, *(self.weight(f"embeddings.LayerNorm.{part}") for part in ("weight", "bias")))

    def _layer(self, x: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        matrix = self.op("Concat", *(self._inner(f"{p}.weight") for p in parts), axis=0)
        bias = self.op("Concat", *(self._inner(f"{p}.bias") for p in parts), axis=0)
        self.product_inputs[name] = x
        x = self._add_and_normalize(self._attend(x, matrix, bias, name), x, f"{name}.attention.output")
        wide = self.op("Gelu", self._dense(x, f"{name}.intermediate.dense"), domain=FUSED)
        return self._add_and_normalize(wide, x, f"{name}.output")

    def _add_and_normalize(self, x: str, residual: str, name: str) -> str:
        total = self.op("Add", self._dense(x, f"{name}.dense"), residual)
        return self._normalize(total, self._inner(f"{name}.LayerNorm.weight"), self._inner(f"{name}.LayerNorm.bias"))

    def _attend(self, x: str, matrix: str, bias: str, name: str) -> str:
        heads = self.config["num_attention_heads"]
        if self.precision != "int8":
            matrix = self.op("Transpose", matrix)
            return self.op("Attention", x, matrix, bias, self._lengths, domain=FUSED, num_heads=heads)
        x, matrix, scales = self._quantize(x, matrix, name)
        rounded, scale, zero = (f"{name}.{part}" for part in ("rounded", "scale", "zero"))
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [x], [rounded, scale, zero]))
        inputs = rounded, matrix, bias, scale, scales, self._lengths, zero
        return self.op("QAttention", *inputs, domain=FUSED, num_heads=heads)

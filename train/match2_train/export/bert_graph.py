"""BERT's layers as ONNX nodes."""

from onnx import TensorProto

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
        x = self._add_and_normalize(self._attend(x, name), x, f"{name}.attention.output")
        inner = f"{name}.intermediate.dense"
        wide = self._gelu(self._biased(self._dense(x, inner, normalized=True), inner))
        return self._add_and_normalize(wide, x, f"{name}.output")

    def _biased(self, product: str, name: str) -> str:
        return self.op("Add", product, self._inner(f"{name}.bias"))

    def _add_and_normalize(self, x: str, residual: str, name: str) -> str:
        total = self.op("Add", self._biased(self._dense(x, f"{name}.dense"), f"{name}.dense"), residual)
        return self._normalize(total, self._inner(f"{name}.LayerNorm.weight"), self._inner(f"{name}.LayerNorm.bias"))

    def _attend(self, x: str, name: str) -> str:
        heads = self.config["num_attention_heads"]
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        self.product_inputs[name] = x
        if self.precision == "int8":
            rounded = self._round_input(x, name, normalized=True)
            products = (self._product(rounded, *self._round_matrix(self._matrix(part), name)) for part in parts)
            return self.op("Attention", *map(self._biased, products, parts), q_num_heads=heads, kv_num_heads=heads)
        folding_pass = self._pass_for(*parts)
        matrix = self.op("Concat", *(self._inner(f"{part}.weight", folding_pass) for part in parts), axis=0)
        bias = self.op("Concat", *(self._inner(f"{part}.bias") for part in parts), axis=0)
        return self.op("Attention", x, self.op("Transpose", matrix), bias, self._lengths, domain=FUSED, num_heads=heads)

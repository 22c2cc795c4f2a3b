"""ModernBERT's layers as ONNX nodes: rotary positions, a gated MLP, and local attention in most layers."""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from .graph import FUSED, EncoderGraph

MASKED = -1e4  # shuts a softmax, and fits in float16


class Attention(NamedTuple):
    """What the global layers share, or the local ones."""

    cosines: str  # (tokens, head size / 2), of the rotary angles
    sines: str
    bias: str  # (batch, 1, tokens, tokens), added to the attention scores


class ModernBertGraph(EncoderGraph):
    def _layers(self) -> list[str]:
        # Rows are picked before they are cast, so the table stays in the file's 16 bits.
        words = self.op("Gather", self.stored("embeddings.tok_embeddings.weight"), "input_ids")
        x = self._normalize(self.op("Cast", words, to=TensorProto.FLOAT), "embeddings.norm")
        whole, local = self._attention("global"), self._attention("local")
        states = [x]
        for i in range(self.config["num_hidden_layers"]):
            name, attention = f"layers.{i}", local if i % self.config["global_attn_every_n_layers"] else whole
            mixed = self._attend(self._normalize(x, f"{name}.attn_norm") if i else x, name, attention)
            if i == self.config["num_hidden_layers"] - 1 and not self._every_token:
                x, mixed = (self.op("Gather", rows, [0], axis=1) for rows in (x, mixed))
            x = self.op("Add", x, self._cast(self._dense(mixed, f"{name}.attn.Wo", biased=False), TensorProto.FLOAT))
            x = self.op("Add", x, self._feed_forward(self._normalize(x, f"{name}.mlp_norm"), name))
            states.append(x)
        return [*states[:-1], self._normalize(x, "final_norm")]

    def _normalize(self, x: str, name: str) -> str:
        """The residual stream has a few huge channels, so it and its norms stay float32 in every precision."""
        return self.op("LayerNormalization", x, self.weight(f"{name}.weight"), epsilon=self.config["norm_eps"])

    def _attention(self, reach: str) -> Attention:
        op, size = self.op, self.config["hidden_size"] // self.config["num_attention_heads"]
        positions = op("Cast", op("Range", 0, op("Gather", op("Shape", "input_ids"), 1), 1), to=TensorProto.FLOAT)
        column = op("Unsqueeze", positions, [1])
        frequencies = self.config[f"{reach}_rope_theta"] ** -(np.arange(0, size, 2) / size)
        angles = op("Mul", column, frequencies.astype(np.float32))
        window = self.config["local_attention"] // 2 if reach == "local" else self.config["max_position_embeddings"]
        near = op("LessOrEqual", op("Abs", op("Sub", column, positions)), float(window))
        present = op("Cast", op("Unsqueeze", "attention_mask", [1, 2]), to=TensorProto.BOOL)
        parts = op("Cos", angles), op("Sin", angles), op("Where", op("And", near, present), 0.0, MASKED)
        return Attention(*(self._cast(part, self.inner_type) for part in parts))

    def _attend(self, x: str, name: str, attention: Attention) -> str:
        heads = self.config["num_attention_heads"]
        projected = self._dense(self._cast(x, self.inner_type), f"{name}.attn.Wqkv", biased=False)
        query, key, value = self.op_with_outputs("Split", 3, projected, axis=2, num_outputs=3)
        query, key = (
            self.op("RotaryEmbedding", part, [0], attention.cosines, attention.sines, domain=FUSED, num_heads=heads)
            for part in (query, key)
        )
        return self.op("MultiHeadAttention", query, key, value, "", "", attention.bias, domain=FUSED, num_heads=heads)

    def _feed_forward(self, x: str, name: str) -> str:
        op, wide = self.op, self._dense(self._cast(x, self.inner_type), f"{name}.mlp.Wi", biased=False)
        value, gate = self.op_with_outputs("Split", 2, wide, axis=2, num_outputs=2)
        if self.config["hidden_activation"] == "silu":
            gated = op("Mul", op("QuickGelu", value, domain=FUSED, alpha=1.0), gate)
        else:
            gated = op("Mul", op("Gelu", value, domain=FUSED), gate)
        if self.precision != "int8":
            return self._cast(self._dense(gated, f"{name}.mlp.Wo", biased=False), TensorProto.FLOAT)
        # A few tokens are far larger here than the rest, so each is rounded on a scale of its own.
        gated, *matrix = self._quantize(gated, self._inner(f"{name}.mlp.Wo.weight"), f"{name}.mlp.Wo")
        sizes = op("Add", op("ReduceMax", op("Abs", gated), [2]), 1e-9)
        product = op("DynamicQuantizeMatMul", op("Mul", gated, op("Reciprocal", sizes)), *matrix, domain=FUSED)
        return op("Mul", product, sizes)

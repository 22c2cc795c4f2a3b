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
    bias: str  # (batch or 1, 1, tokens, tokens), added to the attention scores


class ModernBertGraph(EncoderGraph):
    def _layers(self) -> list[str]:
        # Rows are picked before they are cast, so the table stays in the file's 16 bits.
        words = self.op("Gather", self.stored("embeddings.tok_embeddings.weight"), "input_ids")
        x = self._normalize(self.op("Cast", words, to=TensorProto.FLOAT), "embeddings.norm")
        whole, local = self._attention("global"), self._attention("local")
        states = [x]
        rows = self._rows_needed()
        for i in range(self.config["num_hidden_layers"]):
            name, attention = f"layers.{i}", local if self._is_local(i) else whole
            normalized = self._normalize(x, f"{name}.attn_norm") if i else x
            mixed = self._dense(self._attend(normalized, name, attention, rows[i], rows[i + 1]), f"{name}.attn.Wo")
            x = self.op("Add", self._first(x, rows[i + 1]), self._cast(mixed, TensorProto.FLOAT))
            x = self.op("Add", x, self._feed_forward(self._normalize(x, f"{name}.mlp_norm"), name))
            states.append(x)
        return [*states[:-1], self._normalize(x, "final_norm")]

    def _is_local(self, layer: int) -> bool:
        return bool(layer % self.config["global_attn_every_n_layers"])

    def _rows_needed(self) -> list[int | None]:
        """For each state, how many of the first tokens can reach the output, or None for all.

        If only the first token is read at the end, the local layers before it need little of a long text.
        """
        rows = [None if self._every_token else 1]
        for layer in reversed(range(self.config["num_hidden_layers"])):
            after = rows[0]
            rows.insert(0, after + self.config["local_attention"] // 2 if after and self._is_local(layer) else None)
        return rows

    def _first(self, x: str, rows: int | None, axis: int = 1) -> str:
        return x if rows is None else self.op("Slice", x, [0], [rows], [axis])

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
        if self.precision == "int8":
            seen = op("Unsqueeze", near, [0, 1])
        else:
            seen = op("And", near, op("Cast", op("Unsqueeze", "attention_mask", [1, 2]), to=TensorProto.BOOL))
        parts = op("Cos", angles), op("Sin", angles), op("Where", seen, 0.0, MASKED)
        return Attention(*(self._cast(part, self.inner_type) for part in parts))

    def _attend(self, x: str, name: str, attention: Attention, rows_in: int | None, rows_out: int | None) -> str:
        heads = self.config["num_attention_heads"]
        query, key, value = self._dense_parts(self._cast(x, self.inner_type), f"{name}.attn.Wqkv", 3)
        query, key = (
            self.op("RotaryEmbedding", part, [0], attention.cosines, attention.sines, domain=FUSED, num_heads=heads)
            for part in (self._first(query, rows_out), key)
        )
        bias = self._first(self._first(attention.bias, rows_out, axis=2), rows_in, axis=3)
        if self.precision == "int8":
            return self.op("Attention", query, key, value, bias, q_num_heads=heads, kv_num_heads=heads)
        return self.op("MultiHeadAttention", query, key, value, "", "", bias, domain=FUSED, num_heads=heads)

    def _feed_forward(self, x: str, name: str) -> str:
        value, gate = self._dense_parts(self._cast(x, self.inner_type), f"{name}.mlp.Wi", 2)
        is_silu = self.config["hidden_activation"] == "silu"
        value = self.op("QuickGelu", value, domain=FUSED, alpha=1.0) if is_silu else self._gelu(value)
        return self._cast(self._dense(self.op("Mul", value, gate), f"{name}.mlp.Wo"), TensorProto.FLOAT)

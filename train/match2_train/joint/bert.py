"""BERT over pairs of texts, packed end to end so that only attention sees padding. Its names are the hub's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from ..export.weights import UnsupportedModelError, bert_config
from ..hub import WEIGHTS_FILE, Pretrained

Ids = list[int]


class Features(NamedTuple):
    pooled: Tensor  # (B, H)
    layers: list[Tensor]  # for each layer (tokens, H): every pair as [CLS] first [SEP] second [SEP]
    lengths: list[int]


def group(**modules: nn.Module) -> Any:
    return nn.ModuleDict(modules)


def pretrained_tensors(pretrained: Pretrained) -> dict[str, Tensor]:
    """Returns the hub's tensors under today's names, without the prefix that a model with a head gives them."""
    return {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for name, tensor in load_file(pretrained.file(WEIGHTS_FILE)).items()
    }


class Layer(nn.Module):
    def __init__(self, config: dict[str, Any], dropout: float) -> None:
        super().__init__()
        H, wide, epsilon = config["hidden_size"], config["intermediate_size"], config["layer_norm_eps"]
        self.heads, self.dropout = config["num_attention_heads"], dropout
        self.attention = group(output=group(dense=nn.Linear(H, H), LayerNorm=nn.LayerNorm(H, epsilon)))
        self.attention["self"] = group(query=nn.Linear(H, H), key=nn.Linear(H, H), value=nn.Linear(H, H))
        self.intermediate = group(dense=nn.Linear(H, wide))
        self.output = group(dense=nn.Linear(wide, H), LayerNorm=nn.LayerNorm(H, epsilon))

    def forward(self, x: Tensor, mask: Tensor, places: Tensor) -> Tensor:
        """x: (tokens, H). mask: (B, T). places: where in the flattened mask each token lies."""
        B, T = mask.shape
        query, key, value = (
            x.new_zeros(B * T, x.shape[1]).index_copy(0, places, part(x)).view(B, T, self.heads, -1).transpose(1, 2)
            for part in self.attention["self"].values()
        )
        mixed = F.scaled_dot_product_attention(query, key, value, mask[:, None, None], self.dropout * self.training)
        x = self._add(self.attention.output, mixed.transpose(1, 2).reshape(B * T, -1).index_select(0, places), x)
        return self._add(self.output, F.gelu(self.intermediate.dense(x)), x)

    def _add(self, block: Any, x: Tensor, residual: Tensor) -> Tensor:
        total: Tensor = block.LayerNorm(F.dropout(block.dense(x), self.dropout, self.training) + residual)
        return total


class Bert(nn.Module):
    def __init__(self, pretrained: Pretrained, dropout: float) -> None:
        super().__init__()
        config, tokenizer = bert_config(pretrained), pretrained.tokenizer()
        H, self.dropout = config["hidden_size"], dropout
        self.cls, self.sep = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
        self.embeddings = group(
            word_embeddings=nn.Embedding.from_pretrained(torch.empty(config["vocab_size"], H), freeze=False),
            position_embeddings=nn.Embedding(config["max_position_embeddings"], H),
            token_type_embeddings=nn.Embedding(config["type_vocab_size"], H),
            LayerNorm=nn.LayerNorm(H, config["layer_norm_eps"]),
        )
        self.encoder = group(layer=nn.ModuleList(Layer(config, dropout) for _ in range(config["num_hidden_layers"])))
        self.pooler = group(dense=nn.Linear(H, H))
        missing = self.load_state_dict(pretrained_tensors(pretrained), strict=False).missing_keys
        # Some checkpoints leave the pooler out, and it is then trained from nothing.
        if lacking := [name for name in missing if not name.startswith("pooler.")]:
            raise UnsupportedModelError(f"{pretrained.repository} has no tensor {lacking[0]} in its {WEIGHTS_FILE}")

    def forward(self, pairs: Sequence[tuple[Ids, Ids]]) -> Features:
        e, device = self.embeddings, self.pooler.dense.weight.device
        lengths = [len(first) + len(second) + 3 for first, second in pairs]
        ids = [token for first, second in pairs for token in (self.cls, *first, self.sep, *second, self.sep)]
        types = [kind for first, second in pairs for kind in [0] * (len(first) + 2) + [1] * (len(second) + 1)]
        mask = mask_of(lengths, device)
        places = mask.flatten().nonzero()[:, 0]
        positions = places % mask.shape[1]
        x = e.word_embeddings(torch.tensor(ids, device=device)) + e.position_embeddings(positions)
        x = e.LayerNorm(x + e.token_type_embeddings(torch.tensor(types, device=device)))
        x, layers = F.dropout(x, self.dropout, self.training), []
        for layer in self.encoder.layer:
            layers.append(x := layer(x, mask, places))
        return Features(self.pooler.dense(x[positions == 0]).tanh(), layers, lengths)


def mask_of(lengths: list[int], device: torch.device) -> Tensor:
    return torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]

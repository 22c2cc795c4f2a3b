"""Runs the frozen sentence encoder over texts, and batches what it keeps of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm
from transformers import AutoModel

from .hub import Pretrained
from .model import Config, Project, Text

BATCH_TOKENS = 2048


class Encoded(NamedTuple):
    """One text, without padding."""

    vectors: Tensor  # (tokens, L, D)
    norms: Tensor  # (tokens,)
    pooled: Tensor  # (H,)


class Encoder:
    def __init__(self, pretrained: Pretrained, config: Config) -> None:
        self.pretrained, self.config = pretrained, config
        self.tokenizer = pretrained.tokenizer()
        self.bert = AutoModel.from_pretrained(pretrained.repository, revision=pretrained.revision).eval()
        self.project = Project(config, self.bert.config.hidden_size)

    def fit_projection(self, texts: Sequence[str]) -> None:
        batches = list(self._run(texts, self.config.answer_tokens))
        layers = range(len(self.config.layers))
        self.project.fit([torch.cat([states[i][mask > 0] for _, states, mask in batches]) for i in layers])

    def encode(self, texts: Sequence[str], limit: int, dtype: torch.dtype = torch.float32) -> list[Encoded]:
        """Encodes the first `limit` tokens of each text. One without tokens comes back as zeros."""
        encoded = {}
        for indices, states, mask in self._run(texts, limit):
            *layers, norms, pooled = self.project(states, mask)
            vectors = torch.stack(layers, 2)
            for row, (index, size) in enumerate(zip(indices, mask.sum(1).tolist(), strict=True)):
                inner = slice(1, size - 1)
                kept = vectors[row, inner].to(dtype, copy=True), norms[row, inner].clone(), pooled[row] * (size > 2)
                encoded[index] = Encoded(*kept)
        return [encoded[i] for i in range(len(texts))]

    @torch.no_grad()
    def _run(self, texts: Sequence[str], limit: int) -> Iterator[tuple[list[int], list[Tensor], Tensor]]:
        self.tokenizer.enable_truncation(limit + 2)
        ids = [torch.tensor(encoding.ids) for encoding in self.tokenizer.encode_batch(list(texts))]
        waiting = sorted(range(len(ids)), key=lambda i: -len(ids[i]))
        with tqdm(total=sum(map(len, ids)), desc="encoding", unit=" tokens", disable=None, leave=False) as bar:
            while waiting:
                rows = max(1, BATCH_TOKENS // len(ids[waiting[0]]))
                indices, waiting = waiting[:rows], waiting[rows:]
                batch = pad_sequence([ids[i] for i in indices], batch_first=True)
                mask = pad_sequence([torch.ones_like(ids[i]) for i in indices], batch_first=True)
                states = self.bert(input_ids=batch, attention_mask=mask, output_hidden_states=True).hidden_states
                bar.update(int(mask.sum()))
                yield indices, [states[layer] for layer in self.config.layers], mask


def collate(texts: Sequence[Encoded]) -> Text:
    longest = max(1, *(len(text.norms) for text in texts))
    layers, width = texts[0].vectors.shape[1:]
    vectors = torch.zeros(layers, len(texts), longest, width)
    norms, mask = torch.zeros(len(texts), longest), torch.zeros(len(texts), longest)
    for row, text in enumerate(texts):
        size = len(text.norms)
        vectors[:, row, :size], norms[row, :size], mask[row, :size] = text.vectors.transpose(0, 1), text.norms, 1
    return Text(tuple(vectors), norms, torch.stack([text.pooled for text in texts]), mask)

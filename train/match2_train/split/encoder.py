"""The frozen sentence encoder, and the few numbers that split Match² keeps of a text."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from ..export.bert_graph import BertGraph, Int8BertGraph, Output
from ..export.precisions import dampers, session, single
from ..export.weights import Weights
from ..hub import Pretrained

UNIT = 127  # the length of a token's vector, whose numbers are bytes
CPU_BATCH_TOKENS = 2048
GPU_BATCH_TOKENS = 32768


@dataclass(frozen=True)
class Config:
    layers: tuple[int, ...] = (2, 6)
    widths: tuple[int, ...] = (80, 128)  # a title and its answer then take about 30 KB
    question_tokens: int = 64
    answer_tokens: int = 128


class Encoded(NamedTuple):
    """One text, without [CLS], [SEP] and padding. The order is that of the encoder graph's outputs."""

    lower: np.ndarray  # (tokens, D) int8, from an early layer: close to the word itself
    upper: np.ndarray  # (tokens, D) int8, from the last layer: the word in its context
    norms: np.ndarray  # (tokens, 1), each token's length in the last layer
    ids: np.ndarray  # (tokens, 1), as float32
    pooled: np.ndarray  # (H,), unit length, or zero for a text without tokens


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Encoder:
    def __init__(self, pretrained: Pretrained, config: Config) -> None:
        self.pretrained, self.config, self.weights = pretrained, config, Weights(pretrained)
        self.tokenizer, self.device = pretrained.tokenizer(), best_device()
        self.hidden: int = self.weights.config["hidden_size"]
        self.bases: list[Tensor] = []  # for each layer (H, D)

    def fit_projection(self, texts: Sequence[str]) -> list[Tensor]:
        """Returns each layer's principal directions, which preserve its cosines best."""
        moments = [torch.zeros((), dtype=torch.float64)] * len(self.config.layers)
        for _, states, mask in self._run(self._tokenize(texts, self.config.answer_tokens)):
            units = [F.normalize(layer[mask > 0].double(), dim=-1) for layer in states]
            moments = [moment + (unit.T @ unit).cpu() for moment, unit in zip(moments, units, strict=True)]
        directions = [torch.linalg.eigh(moment).eigenvectors.half().float() for moment in moments]
        return [every[:, -width:].contiguous() for every, width in zip(directions, self.config.widths, strict=True)]

    def encode(self, texts: Sequence[str], limit: int) -> list[Encoded]:
        """Encodes the first `limit` tokens of each text: on a CPU by the int8 graph that will serve them."""
        if self.device.type != "cpu":
            return self.encode_exactly(texts, limit)
        graph = self._int8_graph
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            runs = threads.map(lambda ids: graph.run(None, single(ids)), self._tokenize(texts, limit))
            return [trimmed([output[0] for output in outputs], outputs[0].shape[1]) for outputs in runs]

    def encode_exactly(self, texts: Sequence[str], limit: int) -> list[Encoded]:
        """Encodes in float32, with PyTorch."""
        ids, encoded = self._tokenize(texts, limit), {}
        for indices, states, mask in self._run(ids):
            layers = [
                (UNIT * F.normalize(layer @ basis.to(self.device), dim=-1)).round().to(torch.int8)
                for layer, basis in zip(states, self.bases, strict=True)
            ]
            pooled = F.normalize((mask[:, None, :].float() @ states[-1])[:, 0], dim=-1)
            outputs = [output.cpu().numpy() for output in (*layers, states[-1].norm(dim=-1, keepdim=True), pooled)]
            for row, index in enumerate(indices):
                *tokens, whole = (output[row] for output in outputs)
                encoded[index] = trimmed([*tokens, np.array(ids[index], np.float32)[:, None], whole], len(ids[index]))
        return [encoded[i] for i in range(len(texts))]

    def head(self, bert: BertGraph) -> dict[str, Output]:
        """What `encode_exactly` does to the hidden states, as nodes."""
        states, outputs = [bert.states[layer] for layer in self.config.layers], []
        for state, basis in zip(states, self.bases, strict=True):
            # The bases lose nothing that a byte could hold as float16, and each precision's graph has a copy.
            matrix = bert.op("Cast", bert.constant(basis.half().numpy()), to=TensorProto.FLOAT)
            unit = bert.op("LpNormalization", bert.op("MatMul", state, matrix), axis=-1)
            rounded = bert.op("QuantizeLinear", unit, bert.constant(np.float32(1 / UNIT)), bert.constant(np.int8(0)))
            outputs.append(Output(rounded, ["batch", "tokens", basis.shape[1]], TensorProto.INT8))
        ids = bert.op("Unsqueeze", bert.op("Cast", "input_ids", to=TensorProto.FLOAT), bert.constant([2]))
        norms = bert.op("ReduceL2", states[-1], bert.constant([2]))
        outputs += [Output(value, ["batch", "tokens", 1]) for value in (norms, ids)]
        mask = bert.op("Unsqueeze", bert.op("Cast", "attention_mask", to=TensorProto.FLOAT), bert.constant([1]))
        total = bert.op("Squeeze", bert.op("MatMul", mask, states[-1]), bert.constant([1]))
        outputs.append(Output(bert.op("LpNormalization", total, axis=-1), ["batch", bert.config["hidden_size"]]))
        return dict(zip(Encoded._fields, outputs, strict=True))

    @cached_property
    def _int8_graph(self) -> onnxruntime.InferenceSession:
        bert = Int8BertGraph(self.weights, dampers(self.weights))
        return session(bert.finish(self.head(bert)), self.weights)

    @cached_property
    def _bert(self) -> Any:
        from transformers import AutoModel  # it takes seconds to import, and a resumed run may not need it

        bert = AutoModel.from_pretrained(self.pretrained.repository, revision=self.pretrained.revision)
        return bert.to(self.device).eval()

    def _tokenize(self, texts: Sequence[str], limit: int) -> list[list[int]]:
        self.tokenizer.enable_truncation(limit + 2)
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(list(texts))]

    @torch.no_grad()
    def _run(self, ids: list[list[int]]) -> Iterator[tuple[list[int], list[Tensor], Tensor]]:
        waiting = sorted(range(len(ids)), key=lambda i: -len(ids[i]))
        budget = CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS
        while waiting:
            rows = max(1, budget // len(ids[waiting[0]]))
            indices, waiting = waiting[:rows], waiting[rows:]
            texts = [torch.tensor(ids[i], device=self.device) for i in indices]
            mask = pad_sequence([torch.ones_like(text) for text in texts], batch_first=True)
            result = self._bert(pad_sequence(texts, batch_first=True), attention_mask=mask, output_hidden_states=True)
            yield indices, [result.hidden_states[layer] for layer in self.config.layers], mask


def trimmed(outputs: list[np.ndarray], size: int) -> Encoded:
    """Drops [CLS], [SEP] and the padding after them."""
    lower, upper, norms, ids = (output[1 : size - 1].copy() for output in outputs[:-1])
    return Encoded(lower, upper, norms, ids, outputs[-1] * (size > 2))

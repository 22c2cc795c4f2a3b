"""A pretrained sentence encoder, and the few numbers that split Match² keeps of a text."""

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

from ..export.graph import EncoderGraph, Output
from ..export.precisions import encoder_graph, session, single
from ..export.weights import Adapters, Weights
from ..hub import Pretrained
from .boilerplate import BOILERPLATE, without

UNIT = 127  # the length of a token's vector, whose numbers are bytes
CPU_BATCH_TOKENS = 256
GPU_BATCH_TOKENS = 32768

Readable = str | tuple[str, str]  # a question, or a question and the answer to encode after it
Encoded = dict[str, np.ndarray]  # by feature: (tokens, width) for the text's own tokens, and `pooled` (H,)


@dataclass(frozen=True)
class Config:
    first_token: bool = False  # the sentence's vector is that of [CLS], and not the mean
    # The layers whose token vectors are kept: `lower` is close to the word itself, `upper` is the word in its context.
    layers: tuple[int, ...] = ()
    widths: tuple[int, ...] = ()
    common: int = 0  # directions that all tokens share, and which are left out of their vectors
    norm_scale: float = 1  # brings the lengths of the last layer's vectors near those of all-MiniLM-L6-v2
    pooled_bytes: bool = False  # the sentence's vector is kept in bytes, and must be scaled to unit length for use
    question_tokens: int = 256
    answer_tokens: int = 64
    context_tokens: int = 48  # of its question, read before an answer
    ignore: tuple[str, ...] = BOILERPLATE

    @property
    def reads_tokens(self) -> bool:
        return bool(self.layers) or not self.first_token


QUESTION_CONFIG = Config(first_token=True)
BRIDGE_CONFIG = Config(layers=(2, 6), widths=(80, 96), pooled_bytes=True)


class Tokens(NamedTuple):
    ids: list[int]  # with the special tokens
    own: slice  # the text's own among them


def unit(pooled: Tensor) -> Tensor:
    """Sentence vectors, in either type that they are kept in, at unit length. An empty text's stays zero."""
    return F.normalize(pooled.float(), dim=-1)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Encoder:
    def __init__(self, pretrained: Pretrained, config: Config, adapters: Adapters | None = None) -> None:
        self.pretrained, self.config, self.weights = pretrained, config, Weights(pretrained)
        self.weights.adapters = adapters or {}
        self.tokenizer, self.device = pretrained.tokenizer(), best_device()
        self.hidden: int = self.weights.config["hidden_size"]
        self.bases: list[Tensor] = []  # for each kept layer (H, D)

    def features(self, of_answer: bool = False) -> list[dict[str, Any]]:
        """What is kept of a text, as a manifest lists it. An answer is long, so only its upper layer is."""
        features: list[dict[str, Any]] = []
        if self.config.layers:
            for name, width in zip(("lower", "upper"), self.config.widths, strict=True):
                features.append({"name": name, "width": width, "perToken": True, "type": "int8"})
            features.append({"name": "norms", "width": 1, "perToken": True})
        pooled = {"name": "pooled", "width": self.hidden} | ({"type": "int8"} if self.config.pooled_bytes else {})
        return [*features[1 if of_answer else 0 :], pooled]

    def fit_projection(self, texts: Sequence[Readable]) -> list[Tensor]:
        """Returns each layer's principal directions, which preserve its cosines best."""
        moments = [torch.zeros((), dtype=torch.float64)] * len(self.config.layers)
        with torch.no_grad():
            for _, states, mask in self._run(self.tokenize(texts)):
                units = [F.normalize(states[layer][mask > 0].double(), dim=-1) for layer in self.config.layers]
                moments = [moment + (rows.T @ rows).cpu() for moment, rows in zip(moments, units, strict=True)]
        directions = [torch.linalg.eigh(moment).eigenvectors.half().float() for moment in moments]
        end = self.hidden - self.config.common
        return [every[:, end - w : end].contiguous() for every, w in zip(directions, self.config.widths, strict=True)]

    def encode(self, texts: Sequence[Readable]) -> list[Encoded]:
        """On a CPU this runs the int8 graph that will serve the texts."""
        if self.device.type != "cpu":
            return self.encode_exactly(texts)
        graph, tokenized = self._int8_graph, self.tokenize(texts)
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            runs = threads.map(lambda tokens: [row for [row] in graph.run(None, single(tokens.ids))], tokenized)
            return list(map(self._keep, texts, tokenized, runs))

    @torch.no_grad()
    def encode_exactly(self, texts: Sequence[Readable]) -> list[Encoded]:
        """Encodes in float32, with PyTorch."""
        tokenized, encoded = self.tokenize(texts), {}
        for indices, states, mask in self._run(tokenized):
            outputs = [
                (UNIT * F.normalize(states[layer] @ basis.to(self.device), dim=-1)).round().to(torch.int8)
                for layer, basis in zip(self.config.layers, self.bases, strict=True)
            ]
            if outputs:
                outputs.append(self.config.norm_scale * states[-1].norm(dim=-1, keepdim=True))
            pooled = self._pool(states[-1], mask)
            if self.config.pooled_bytes:
                pooled = (UNIT * pooled / pooled.abs().amax(1, keepdim=True)).round().to(torch.int8)
            outputs.append(pooled)
            for row, i in enumerate(indices):
                encoded[i] = self._keep(texts[i], tokenized[i], [output[row].cpu().numpy() for output in outputs])
        return [encoded[i] for i in range(len(texts))]

    def pooled_with_gradients(self, texts: Sequence[str]) -> Tensor:
        batches = [(indices, self._pool(states[-1], mask)) for indices, states, mask in self._run(self.tokenize(texts))]
        order = torch.tensor([i for indices, _ in batches for i in indices])
        return torch.cat([pooled for _, pooled in batches])[order.argsort()]

    def head(self, graph: EncoderGraph) -> dict[str, Output]:
        """What `encode_exactly` does to the hidden states, as nodes."""
        op, last, outputs = graph.op, graph.states[-1], []
        for layer, basis in zip(self.config.layers, self.bases, strict=True):
            # The bases lose nothing that a byte could hold as float16, and each precision's graph has a copy.
            matrix = op("Cast", basis.half().numpy(), to=TensorProto.FLOAT)
            projected = op("LpNormalization", op("MatMul", graph.states[layer], matrix), axis=-1)
            rounded = op("QuantizeLinear", projected, 1 / UNIT, np.int8(0))
            outputs.append(Output(rounded, ["batch", "tokens", basis.shape[1]], TensorProto.INT8))
        if outputs:
            norms = op("Mul", op("ReduceL2", last, [2]), float(self.config.norm_scale))
            outputs.append(Output(norms, ["batch", "tokens", 1]))
        if self.config.first_token:
            whole = graph.first_token()
        else:
            mask = op("Unsqueeze", op("Cast", "attention_mask", to=TensorProto.FLOAT), [1])
            whole = op("Squeeze", op("MatMul", mask, last), [1])
        if self.config.pooled_bytes:
            largest = op("ReduceMax", op("Abs", whole), [1])
            rounded = op("QuantizeLinear", op("Div", whole, largest), 1 / UNIT, np.int8(0))
            outputs.append(Output(rounded, ["batch", self.hidden], TensorProto.INT8))
        else:
            outputs.append(Output(op("LpNormalization", whole, axis=-1), ["batch", self.hidden]))
        return {feature["name"]: output for feature, output in zip(self.features(), outputs, strict=True)}

    def tokenize(self, texts: Sequence[Readable]) -> list[Tokens]:
        config, (start, end) = self.config, self.tokenizer.encode("").ids

        def ids(text: str, limit: int) -> list[int]:
            encoded = self.tokenizer.encode(without(config.ignore, text), add_special_tokens=False)
            if len(spans := encoded.offsets) > limit:  # A character may take several tokens, and is not cut in two.
                limit = next((end for end in range(limit, 0, -1) if spans[end][0] >= spans[end - 1][1]), limit)
            return list(encoded.ids[:limit])

        def tokens(text: Readable) -> Tokens:
            if isinstance(text, str):
                context, own = [], ids(text, config.question_tokens)
            else:
                own = ids(text[1], config.answer_tokens)
                context = ids(text[0], config.context_tokens) if own else []
            return Tokens([start, *context, *own, end], slice(1 + len(context), 1 + len(context) + len(own)))

        return list(map(tokens, texts))

    @cached_property
    def module(self) -> Any:
        """The PyTorch model, with the adapters added to its frozen weights."""
        from transformers import AutoModel  # it takes seconds to import, and a resumed run may not need it

        repository, revision = self.pretrained.repository, self.pretrained.revision
        module = AutoModel.from_pretrained(repository, revision=revision, dtype=torch.float32).requires_grad_(False)
        for name, (up, down) in self.weights.adapters.items():
            module.get_parameter(name).add_(torch.tensor(up).float() @ torch.tensor(down).float())
        return module.to(self.device).eval()

    @cached_property
    def _int8_graph(self) -> onnxruntime.InferenceSession:
        return session(encoder_graph(self.weights, self.head, "int8", self.config.reads_tokens), self.weights)

    def _pool(self, last: Tensor, mask: Tensor) -> Tensor:
        return F.normalize(last[:, 0] if self.config.first_token else (mask[:, None, :].float() @ last)[:, 0], dim=-1)

    def _keep(self, text: Readable, tokens: Tokens, outputs: list[np.ndarray]) -> Encoded:
        """A text without tokens of its own is all zeros."""
        named = {feature["name"]: output for feature, output in zip(self.features(), outputs, strict=True)}
        *per_token, _ = (feature["name"] for feature in self.features(of_answer=not isinstance(text, str)))
        kept = {name: named[name][tokens.own].copy() for name in per_token}
        return kept | {"pooled": named["pooled"] * (tokens.own.stop > tokens.own.start)}

    def _run(self, tokenized: list[Tokens]) -> Iterator[tuple[list[int], Sequence[Tensor], Tensor]]:
        waiting = sorted(range(len(tokenized)), key=lambda i: -len(tokenized[i].ids))
        budget = CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS
        while waiting:
            rows = max(1, budget // len(tokenized[waiting[0]].ids))
            indices, waiting = waiting[:rows], waiting[rows:]
            texts = [torch.tensor(tokenized[i].ids, device=self.device) for i in indices]
            mask = pad_sequence([torch.ones_like(text) for text in texts], batch_first=True)
            result = self.module(pad_sequence(texts, batch_first=True), attention_mask=mask, output_hidden_states=True)
            yield indices, [*result.hidden_states[:-1], result.last_hidden_state], mask

"""A pretrained sentence encoder, and the few numbers that split Match² keeps of a text."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto
from torch import Tensor
from torch.nn import functional as F

from ..export.graph import EncoderGraph, Output
from ..export.precisions import encoder_graph, session, single
from ..export.weights import Adapters, Weights
from ..hub import Pretrained
from .bag import Bag
from .text import Word, divide, hashed_ngrams, latin_share, read_words

LARGEST_BYTE, TINY = 127, 1e-6
LAYER_NAMES = ("lower", "upper")
LETTERS_WIDTH, TRIGRAMS_WIDTH = 64, 384
CPU_BATCH_TOKENS = 512
GPU_BATCH_TOKENS = 32768

Readable = str | tuple[str, str]  # a question, or a question and the answer to encode after it
Encoded = dict[str, np.ndarray]  # by feature: (segments, width) or (width,)


@dataclass(frozen=True)
class Config:
    first_token: bool = False  # the sentence's vector is that of [CLS], and not the mean
    # The layers whose vectors are kept: `lower` is close to the word itself, `upper` is the word in its context.
    layers: tuple[int, ...] = ()
    widths: tuple[int, ...] = ()
    question_tokens: int = 256
    answer_tokens: int = 128
    context_tokens: int = 48  # of its question, read before an answer
    question_segments: int = 24  # A title has one for each word.
    answer_segments: int = 8

    @property
    def reads_tokens(self) -> bool:
        return bool(self.layers) or not self.first_token


QUESTION_CONFIG = Config(first_token=True)
BRIDGE_CONFIG = Config(layers=(2, 6), widths=(64, 96))


class Tokens(NamedTuple):
    ids: list[int]  # with the special tokens
    start: int  # of the text's own
    words: list[Word]


def unit(vectors: Tensor) -> Tensor:
    """Stored vectors at unit length. An empty text's stay zero."""
    return F.normalize(vectors.float(), dim=-1)


def as_bytes(values: Tensor) -> Tensor:
    return values.round().clamp(-LARGEST_BYTE - 1, LARGEST_BYTE).to(torch.int8)


def filling_bytes(vectors: Tensor) -> Tensor:
    return as_bytes(LARGEST_BYTE * vectors / vectors.abs().amax(1, keepdim=True).clamp(min=TINY))


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Encoder:
    def __init__(self, pretrained: Pretrained, config: Config, adapters: Adapters | None = None) -> None:
        self.pretrained, self.config, self.weights = pretrained, config, Weights(pretrained)
        self.weights.adapters = adapters or {}
        self.tokenizer, self.device = pretrained.tokenizer(), best_device()
        self.hidden: int = self.weights.config["hidden_size"]
        self.depth: int = self.weights.config["num_hidden_layers"]
        self.bag: Bag | None = None
        self.bases: list[Tensor] = []  # for each kept layer (H + 1, D): a projection, and a shift in its last row
        self._ids_of = lru_cache(1 << 17)(lambda word: self.tokenizer.encode(word, add_special_tokens=False).ids)

    def identity(self) -> str:
        """Changes with anything that changes an encoding."""
        learned = [*chain(*self.weights.adapters.values()), *self.bases, *(self.bag or ())]
        digest = hashlib.sha256(b"".join(np.asarray(values).tobytes() for values in learned)).hexdigest()
        return repr((self.pretrained, self.config, self.device.type, digest))

    def features(self, of_answer: bool = False) -> list[dict[str, Any]]:
        """What is kept of a text, as a manifest lists it. A feature with a source does not come from the graph."""
        sentence = {"name": "sentence", "width": self.hidden, "type": "int8"}
        if not self.config.layers:
            return [sentence]
        lower, upper = (
            {"name": name, "width": width, "perSegment": True, "type": "int8"}
            for name, width in zip(LAYER_NAMES, self.config.widths, strict=True)
        )
        tokens = {"name": "tokens", "width": 1, "perSegment": True, "source": "tokens"}
        shared = [sentence, upper, tokens]
        if self.bag:
            shared.append({"name": "bag", "width": self.bag.vectors.shape[1], "type": "int8"})
        if of_answer:
            return [*shared, {"name": "offsets", "width": 2, "perSegment": True, "source": "offsets"}]
        letters = {"name": "letters", "width": LETTERS_WIDTH, "perSegment": True, "type": "int8", "source": "letters"}
        trigrams = {"name": "trigrams", "width": TRIGRAMS_WIDTH, "type": "int8", "source": "trigrams"}
        return [*shared, lower, letters, trigrams, {"name": "latin", "width": 1, "source": "latin"}]

    @torch.no_grad()
    def fit_projection(self, texts: Sequence[Readable]) -> list[Tensor]:
        """Returns each layer's principal directions, which preserve its cosines best, scaled to fill a byte."""
        runs = [
            [states[layer][mask > 0].cpu() for layer in self.config.layers]
            for _, states, mask in self.run([tokens.ids for tokens in self.tokenize(texts)])
        ]
        bases = []
        for rows, width in zip(map(torch.cat, zip(*runs, strict=True)), self.config.widths, strict=True):
            centre = rows.mean(0, keepdim=True)
            directions = unit(rows - centre).double()
            basis = torch.linalg.eigh(directions.T @ directions).eigenvectors[:, -width:].float()
            basis *= LARGEST_BYTE / ((rows - centre) @ basis).abs().amax(1).quantile(0.95)
            bases.append(torch.cat([basis, -centre @ basis]).half().float())
        return bases

    def encode(self, texts: Sequence[Readable]) -> list[Encoded]:
        """On a CPU this runs the int8 graph that will serve the texts."""
        if self.device.type != "cpu":
            return self.encode_exactly(texts)
        graph, tokenized, names = self._int8_graph, self.tokenize(texts), self._outputs()
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            runs = threads.map(lambda tokens: [row for [row] in graph.run(names, single(tokens.ids))], tokenized)
            return list(map(self._keep, texts, tokenized, runs))

    @torch.no_grad()
    def encode_exactly(self, texts: Sequence[Readable]) -> list[Encoded]:
        """Encodes in float32, with PyTorch."""
        tokenized, encoded = self.tokenize(texts), {}
        for indices, states, mask in self.run([tokens.ids for tokens in tokenized]):
            outputs = [filling_bytes(self._pool(states[-1], mask))]
            for layer, basis in zip(self.config.layers, self.bases, strict=True):
                outputs.append(as_bytes(states[layer] @ basis[:-1].to(self.device) + basis[-1].to(self.device)))
            if self.bag:
                outputs.append(filling_bytes(self.bag.sums([tokenized[i].ids for i in indices])))
            for row, i in enumerate(indices):
                encoded[i] = self._keep(texts[i], tokenized[i], [output[row].cpu().numpy() for output in outputs])
        return [encoded[i] for i in range(len(texts))]

    def pooled_with_gradients(self, texts: Sequence[Sequence[int]]) -> Tensor:
        batches = [(indices, self._pool(states[-1], mask)) for indices, states, mask in self.run(texts)]
        order = torch.tensor([i for indices, _ in batches for i in indices])
        return torch.cat([pooled for _, pooled in batches])[order.argsort()]

    def head(self, graph: EncoderGraph) -> dict[str, Output]:
        """What `encode_exactly` does to the hidden states, as nodes. `pooled` serves as a collection's vectors."""
        op = graph.op
        if self.config.first_token:
            whole = graph.first_token()
        else:
            mask = op("Unsqueeze", op("Cast", "attention_mask", to=TensorProto.FLOAT), [1])
            whole = op("Squeeze", op("MatMul", mask, graph.states[-1]), [1])

        def in_bytes(vectors: str, largest: str, width: int) -> Output:
            rounded = op("QuantizeLinear", op("Div", vectors, largest), 1 / LARGEST_BYTE, np.int8(0))
            return Output(rounded, ["batch", width], TensorProto.INT8)

        sentence = in_bytes(whole, op("ReduceMax", op("Abs", whole), [1]), self.hidden)
        pooled = Output(op("LpNormalization", whole, axis=-1), ["batch", self.hidden])
        outputs = {"pooled": pooled, "sentence": sentence}
        if self.bag:
            sums = self.bag.nodes(graph)
            largest = op("Max", op("ReduceMax", op("Abs", sums), [1]), TINY)  # Unknown characters alone sum to zero.
            outputs["bag"] = in_bytes(sums, largest, self.bag.vectors.shape[1])
        for name, layer, basis in zip(LAYER_NAMES, self.config.layers, self.bases, strict=False):
            # The bases lose nothing that a byte could hold as float16, and each precision's graph has a copy.
            matrix = op("Cast", basis[:-1].half().numpy(), to=TensorProto.FLOAT)
            projected = op("Add", op("MatMul", graph.states[layer], matrix), basis[-1].numpy())
            rounded = op("QuantizeLinear", projected, 1.0, np.int8(0))
            outputs[name] = Output(rounded, ["batch", "tokens", basis.shape[1]], TensorProto.INT8)
        return outputs

    def tokenize(self, texts: Sequence[Readable]) -> list[Tokens]:
        config, (start, end) = self.config, self.tokenizer.encode("").ids

        def tokens(text: Readable) -> Tokens:
            if isinstance(text, str):
                context, own = [], read_words(text, self._ids_of, config.question_tokens)
            else:
                own = read_words(text[1], self._ids_of, config.answer_tokens)
                context = read_words(text[0], self._ids_of, config.context_tokens) if own else []
            before, ids = ([i for word in words for i in word.ids] for words in (context, own))
            return Tokens([start, *before, *ids, end], 1 + len(before), own)

        return list(map(tokens, texts))

    @cached_property
    def module(self) -> Any:
        """The PyTorch model, with the adapters added to its frozen weights."""
        import transformers  # it takes seconds to import, and a resumed run may not need it

        transformers.logging.disable_progress_bar()
        repository, revision = self.pretrained.repository, self.pretrained.revision
        module = transformers.AutoModel.from_pretrained(repository, revision=revision, dtype=torch.float32)
        module.requires_grad_(False)
        for name, (up, down) in self.weights.adapters.items():
            module.get_parameter(name).add_(torch.tensor(up).float() @ torch.tensor(down).float())
        return module.to(self.device).eval()

    @cached_property
    def _int8_graph(self) -> onnxruntime.InferenceSession:
        return session(encoder_graph(self.weights, self.head, "int8", self.config.reads_tokens), self.weights)

    def _pool(self, last: Tensor, mask: Tensor) -> Tensor:
        return F.normalize(last[:, 0] if self.config.first_token else (mask[:, None, :].float() @ last)[:, 0], dim=-1)

    def _outputs(self) -> list[str]:
        return ["sentence", *LAYER_NAMES[: len(self.config.layers)], *(["bag"] if self.bag else [])]

    def _keep(self, text: Readable, tokens: Tokens, outputs: list[np.ndarray]) -> Encoded:
        """A text without words is all zeros. Offsets matter only to the server, and are left out."""
        kept = dict(zip(self._outputs(), outputs, strict=True))
        kept["sentence"] = kept["sentence"] * bool(tokens.words)
        if not self.config.layers:
            return kept
        of_answer = not isinstance(text, str)
        segments = divide(tokens.words, self.config.answer_segments if of_answer else self.config.question_segments)
        sizes = np.array([sum(len(word.ids) for word in segment) for segment in segments], np.int64)
        ends = tokens.start + sizes.cumsum()
        for name in LAYER_NAMES:
            totals = kept[name].cumsum(0, dtype=np.int64)
            kept[name] = np.round((totals[ends - 1] - totals[ends - sizes - 1]) / sizes[:, None]).astype(np.int8)
        kept["tokens"] = sizes[:, None].astype(np.float32)
        if of_answer:
            return {name: values for name, values in kept.items() if name != "lower"}
        letters = [hashed_ngrams(segment, (1, 2), LETTERS_WIDTH) for segment in segments]
        return kept | {
            "letters": np.array(letters, np.int8).reshape(-1, LETTERS_WIDTH),
            "trigrams": hashed_ngrams(tokens.words, (3,), TRIGRAMS_WIDTH),
            "latin": np.array([latin_share(tokens.words)], np.float32),
        }

    def run(self, texts: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Sequence[Tensor], Tensor]]:
        """Yields, for batches of similar length, the texts' indices, each layer's output, and the mask."""
        waiting = sorted(range(len(texts)), key=lambda i: -len(texts[i]))
        budget = CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS
        while waiting:
            # In bfloat16 each new shape compiles kernels and takes memory, so there are few.
            length = -(-len(texts[waiting[0]]) // 4) * 4
            rows = max(1, budget // length)
            indices, waiting = waiting[:rows], waiting[rows:]
            ids = torch.tensor([[*texts[i], *[0] * (length - len(texts[i]))] for i in indices], device=self.device)
            mask = (torch.arange(length) < torch.tensor([[len(texts[i])] for i in indices])).long().to(self.device)
            result = self.module(ids, attention_mask=mask, output_hidden_states=True)
            yield indices, [*result.hidden_states[:-1], result.last_hidden_state], mask

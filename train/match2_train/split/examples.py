"""Holds the evidence for every pair of some lists, and hands out batches of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..data.shortlists import Shortlist
from .encoder import Encoded, Encoder, unit
from .encodings import Encodings
from .evidence import Answer, Evidence, Question, Side, Summary, gather_evidence
from .look_alike import LookAlike

PAIRS_AT_ONCE = 32


def collate(texts: Sequence[Encoded]) -> dict[str, Tensor]:
    """Pads each feature with zeros, and adds the mask."""
    lengths = np.array([len(text["norms"]) for text in texts])
    mask = np.arange(max(1, lengths.max())) < lengths[:, None]
    batch = {"mask": mask.astype(np.float32)}
    for name, first in texts[0].items():
        if first.ndim == 1:
            batch[name] = np.stack([text[name] for text in texts])
        else:
            batch[name] = np.zeros((*mask.shape, first.shape[1]), first.dtype)
            batch[name][mask] = np.concatenate([text[name] for text in texts])
    tensors = {name: torch.from_numpy(values) for name, values in batch.items()}
    return tensors | {"pooled": unit(tensors["pooled"])}


class Texts(NamedTuple):
    """What the model's two encoders made of texts."""

    question: Encodings
    bridge: Encodings

    def encoders(self) -> dict[str, Encoder]:
        return {"question": self.question.encoder, "bridge": self.bridge.encoder}

    def add(self, lists: Iterable[Shortlist]) -> None:
        rows = list(lists)
        questions = [text for row in rows for text in (row.query, *row.questions)]
        self.question.add(questions)
        self.bridge.add([*questions, *(text for row in rows for text in zip(row.questions, row.answers, strict=True))])

    def questions(self, texts: Sequence[str]) -> Question:
        return Question(**collate([self.bridge[text] | {"meaning": self.question[text]["pooled"]} for text in texts]))

    def answers(self, texts: Sequence[tuple[str, str]]) -> Answer:
        return Answer(**collate([self.bridge[text] for text in texts]))


class Role:
    """The query or the archived question of each pair, with its tokens' evidence end to end."""

    def __init__(self, encoded: Texts, texts: list[str]) -> None:
        places = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        self._vectors = [encodings.pooled(list(places)) for encodings in encoded]
        self._places = torch.tensor([places[text] for text in texts])
        self.lengths = torch.tensor([len(encoded.bridge[text]["norms"]) for text in texts])
        self._starts = self.lengths.cumsum(0) - self.lengths
        self._tokens: list[Tensor] = []

    def keep(self, pairs: Tensor, side: Side) -> None:
        if not self._tokens:
            self._tokens = [torch.zeros(int(self.lengths.sum()) + 1, part.shape[2]) for part in side[:3]]
        places = self._token_places(pairs)
        for kept, part in zip(self._tokens, side[:3], strict=True):
            kept[places[places >= 0]] = part[places >= 0]

    def side(self, pairs: Tensor) -> Side:
        places = self._token_places(pairs)
        return Side(*(kept[places] for kept in self._tokens), *(kept[self._places[pairs]] for kept in self._vectors))

    def _token_places(self, pairs: Tensor) -> Tensor:
        """Padding is at -1, a row of zeros."""
        lengths = self.lengths[pairs, None]
        steps = torch.arange(max(1, int(lengths.max())))
        return torch.where(steps < lengths, self._starts[pairs, None] + steps, -1)


class Examples:
    @torch.no_grad()
    def __init__(self, texts: Texts, lists: Sequence[Shortlist], look_alike: LookAlike) -> None:
        texts.add(lists)
        self.lists = lists
        self.labels = torch.tensor([label for row in lists for label in row.labels], dtype=torch.float32)
        queries = [row.query for row in lists for _ in row.labels]
        threads = [thread for row in lists for thread in zip(row.questions, row.answers, strict=True)]
        self._query, self._question = Role(texts, queries), Role(texts, [question for question, _ in threads])
        places = {thread: i for i, thread in enumerate(dict.fromkeys(threads))}
        self._answers, self._answer_places = (
            texts.bridge.pooled(list(places)),
            torch.tensor([*map(places.get, threads)]),
        )
        self._summaries, self._doubts = torch.zeros(len(threads), len(Summary._fields)), torch.zeros(len(threads))
        # Pairs of like lengths go together, so that little goes on padding.
        has_answer = torch.tensor([bool(answer) for _, answer in threads])
        order = np.lexsort([self._query.lengths, self._question.lengths // 8, has_answer])
        for pairs in torch.from_numpy(order).split(PAIRS_AT_ONCE):
            answered = [threads[i] for i in pairs.tolist()]
            u, a = texts.questions([queries[i] for i in pairs.tolist()]), texts.questions([q for q, _ in answered])
            evidence, _ = gather_evidence(u, a, texts.answers(answered))
            self._query.keep(pairs, evidence.query)
            self._question.keep(pairs, evidence.question)
            self._summaries[pairs], self._doubts[pairs] = torch.stack(evidence.summary, 1), look_alike(u, a)

    def take(self, pairs: Tensor) -> tuple[Evidence, Tensor]:
        """Returns the pairs' evidence, and the look-alike head's doubts."""
        sides, answers = (
            (self._query.side(pairs), self._question.side(pairs)),
            self._answers[self._answer_places[pairs]],
        )
        return Evidence(*sides, answers, Summary(*self._summaries[pairs].T)), self._doubts[pairs]

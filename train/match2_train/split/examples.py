"""Holds the evidence for every pair of some lists, and hands out batches of it."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from ..data.shortlists import Lists, Shortlist
from .encoder import Encoded
from .encodings import Encodings, Texts
from .evidence import Evidence, Side, Text, gather_evidence

PAIRS_AT_ONCE = 64


def collate(texts: Sequence[Encoded]) -> Text:
    lengths = np.array([len(text.ids) for text in texts])
    mask = np.arange(max(1, lengths.max())) < lengths[:, None]
    *per_token, pooled = zip(*texts, strict=True)
    padded = [np.zeros((*mask.shape, column[0].shape[1]), column[0].dtype) for column in per_token]
    for target, column in zip(padded, per_token, strict=True):
        target[mask] = np.concatenate(column)
    return Text(*map(torch.from_numpy, (*padded, np.stack(pooled), mask.astype(np.float32))))


def encode_lists(texts: Texts, *parts: Lists) -> None:
    """Encodes all that examples will need in one go, so that the progress shown is that of the whole."""
    lists = [row for part in parts for rows in part.values() for row in rows]
    texts.questions.add(text for row in lists for text in (row.query, *row.questions))
    texts.answers.add(answer for row in lists for answer in row.answers)


def with_swapped_answers(lists: Sequence[Shortlist], rng: random.Random) -> list[Shortlist]:
    """Gives each answered candidate some other answer of the same lists."""
    pool = sorted({answer for row in lists for answer in row.answers if answer})
    return [row._replace(answers=[answer and rng.choice(pool) for answer in row.answers]) for row in lists]


class Role:
    """The query, the question or the answer of each pair, with its tokens' evidence end to end."""

    def __init__(self, encodings: Encodings, texts: list[str]) -> None:
        places = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        self._pooled = encodings.pooled(list(places))
        self._places = torch.tensor([places[text] for text in texts])
        self.encoded = [encodings[text] for text in texts]
        self.lengths = torch.tensor([len(text.ids) for text in self.encoded])
        self._starts = self.lengths.cumsum(0) - self.lengths
        self._tokens: list[Tensor] = []

    def pooled(self, pairs: Tensor) -> Tensor:
        return self._pooled[self._places[pairs]]

    def keep(self, pairs: Tensor, side: Side) -> None:
        if not self._tokens:
            self._tokens = [torch.zeros(int(self.lengths.sum()) + 1, part.shape[2]) for part in side[:-1]]
        places = self._token_places(pairs)
        for kept, part in zip(self._tokens, side[:-1], strict=True):
            kept[places[places >= 0]] = part[places >= 0]

    def side(self, pairs: Tensor) -> Side:
        places = self._token_places(pairs)
        direct, bridge, weights = (kept[places] for kept in self._tokens)
        return Side(direct, bridge, weights, self.pooled(pairs))

    def _token_places(self, pairs: Tensor) -> Tensor:
        """Padding is at -1, a row of zeros."""
        lengths = self.lengths[pairs, None]
        steps = torch.arange(max(1, int(lengths.max())))
        return torch.where(steps < lengths, self._starts[pairs, None] + steps, -1)


class Examples:
    def __init__(self, texts: Texts, lists: Sequence[Shortlist]) -> None:
        self.lists = lists
        self.sizes = [len(row.labels) for row in lists]
        self.labels = torch.tensor([label for row in lists for label in row.labels], dtype=torch.float32)
        self._query = Role(texts.questions, [row.query for row in lists for _ in row.labels])
        self._question = Role(texts.questions, [question for row in lists for question in row.questions])
        self._answer = Role(texts.answers, [answer for row in lists for answer in row.answers])
        roles = self._query, self._question, self._answer
        # Pairs of like lengths go together, so that little goes on padding.
        order = np.lexsort([self._query.lengths, self._question.lengths // 8, self._answer.lengths > 0])
        for start in trange(0, len(order), PAIRS_AT_ONCE, desc="matching", disable=None, leave=False):
            pairs = order[start : start + PAIRS_AT_ONCE]
            evidence, _ = gather_evidence(*(collate([role.encoded[i] for i in pairs]) for role in roles))
            self._query.keep(torch.from_numpy(pairs), evidence.query)
            self._question.keep(torch.from_numpy(pairs), evidence.question)

    def take(self, pairs: Tensor) -> Evidence:
        return Evidence(self._query.side(pairs), self._question.side(pairs), self._answer.pooled(pairs))

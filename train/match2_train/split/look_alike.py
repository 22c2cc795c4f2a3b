"""Tells a rewording from a question that only looks alike, by the few words in which the two differ.

It can only lower a score, and only where the questions share many of their words. Used everywhere, it would learn
the style of the model-written pairs that train it.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import UNIT
from .evidence import Question

TOKENS = 32  # of each question; long texts hardly ever share most of their words
SAME_WORD = 0.55, 0.85  # cosines in the lower layer: up to the first another word, and from the second the same
ALIKE = 0.35, 0.6  # shares of words in common: up to the first the head has no say, and from the second all of it
TYPICAL_NORM = 6


class Differences(NamedTuple):
    """How each token of one question stands to the other question."""

    numbers: Tensor  # (B, tokens, 6)
    vectors: Tensor  # (B, tokens, 3 D): the word if it is new, its meaning if it is, and the word if it is a pivot
    mask: Tensor  # (B, tokens, 1)


class Comparison(NamedTuple):
    query: Differences
    question: Differences
    whole: Tensor  # (B, 4)
    alike: Tensor  # (B,), from 0 to 1


def ramp(x: Tensor, low: float, high: float) -> Tensor:
    return ((x - low) / (high - low)).clamp(0, 1)


def compare(u: Question, a: Question) -> Comparison:
    def start(text: Question) -> list[Tensor]:
        parts = text.lower, text.upper, text.norms, text.mask[..., None]
        return [
            part[:, :TOKENS].float() / scale for part, scale in zip(parts, (UNIT, UNIT, TYPICAL_NORM, 1), strict=True)
        ]

    def differences(own: list[Tensor], other: list[Tensor]) -> tuple[Differences, Tensor, list[Tensor]]:
        lower, upper, norms, mask = own
        words, senses = lower @ other[0].mT, upper @ other[1].mT  # (B, tokens, other tokens)
        best_word, best_sense = (matches.amax(2, keepdim=True).relu() for matches in (words, senses))
        shared = ramp(best_word, *SAME_WORD)
        new = (1 - shared) * mask

        # In "string to date" and "date to string", `to` is a pivot: a word from before it has gone after it, and
        # one from after it has gone before. Moving a whole phrase to the other end makes no pivot.
        alignment = (30 * words + 100 * (other[3].mT - 1)).softmax(2)
        there = alignment @ torch.arange(words.shape[2], dtype=torch.float32)[:, None]  # (B, tokens, 1)
        here = torch.arange(words.shape[1], dtype=torch.float32)
        earlier, moved, telling = (here < here[:, None]).float(), there.mT - there, (shared * norms).mT
        gone_after = (earlier * moved.clamp(0, 1) * telling).amax(2, keepdim=True)
        gone_before = (earlier.mT * (-moved).clamp(0, 1) * telling).amax(2, keepdim=True)
        pivot = shared * torch.minimum(gone_after, gone_before)

        numbers = [new, new * norms, 1 - best_word, 1 - best_sense, 3 * pivot, shared * (gone_after + gone_before)]
        vectors = [new * lower, new * norms * upper, 3 * pivot * lower]
        left_over = [F.normalize(part.sum(1), dim=1, eps=0.1) for part in vectors[:2]]
        return Differences(torch.cat(numbers, 2), torch.cat(vectors, 2), mask), shared.sum((1, 2)), left_over

    starts = start(u), start(a)
    query, shared_u, left_u = differences(*starts)
    question, shared_a, left_a = differences(*starts[::-1])
    overlap = (shared_u + shared_a) / (u.mask.sum(1) + a.mask.sum(1)).clamp(min=1)
    cosines = [(x * y).sum(1) for x, y in zip([*left_u, u.pooled], [*left_a, a.pooled], strict=True)]
    whole = torch.stack([3 * cosines[0], 3 * cosines[1], 8 * (cosines[2] - 0.8), 4 * (overlap - 0.7)], 1)
    return Comparison(query, question, whole, ramp(overlap, *ALIKE))


class LookAlike(nn.Module):
    def __init__(self, widths: tuple[int, ...], filters: int = 24) -> None:
        super().__init__()
        lower, upper = widths
        self.from_numbers = nn.Linear(6, filters)
        self.from_vectors = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * lower + upper, filters, bias=False))
        self.mlp = nn.Sequential(nn.Linear(2 * filters + 4, filters), nn.ReLU(), nn.Linear(filters, 1))

    def logit(self, comparison: Comparison) -> Tensor:
        """The log odds that the difference matters. Swapping the two questions changes nothing."""
        u, a = (
            ((self.from_numbers(side.numbers) + self.from_vectors(side.vectors)).relu() * side.mask).amax(1)
            for side in comparison[:2]
        )
        logit: Tensor = self.mlp(torch.cat([torch.minimum(u, a), torch.maximum(u, a), comparison.whole], 1))[:, 0]
        return logit

    def forward(self, u: Question, a: Question) -> Tensor:
        """Returns the doubt, from 0 up, that the two mean the same."""
        comparison = compare(u, a)
        return comparison.alike * F.softplus(self.logit(comparison))

"""The layers of split Match² that have no parameters: matching, and matching over matching.

Training computes them once for each pair, which is why it takes seconds.
Shapes: B candidates; m, n and w tokens of the new question, the archived question and its answer;
D numbers in a token's vector; H in a pooled text's.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from .encoder import UNIT

DIRECT = 6  # numbers of evidence for each token
BRIDGE = 10
PATTERN_COLUMNS = slice(6, None)  # of the bridge's, those that come from the pattern similarity tensor


class Text(NamedTuple):
    """A batch of `Encoded`. Padding, and all of a missing answer, is zero."""

    lower: Tensor  # (B, tokens, D) int8
    upper: Tensor  # (B, tokens, D) int8
    norms: Tensor  # (B, tokens, 1)
    ids: Tensor  # (B, tokens, 1)
    pooled: Tensor  # (B, H)
    mask: Tensor  # (B, tokens)


class Side(NamedTuple):
    """What is known of each token of one of the two questions."""

    direct: Tensor  # (B, tokens, DIRECT), from the other question
    bridge: Tensor  # (B, tokens, BRIDGE), from the answer
    weights: Tensor  # (B, tokens, 1), which sum to 1
    pooled: Tensor  # (B, H)


class Evidence(NamedTuple):
    query: Side
    question: Side
    answer: Tensor  # (B, H), pooled


class Patterns(NamedTuple):
    query: Tensor  # (B, m, w)
    question: Tensor  # (B, n, w)
    similarity: Tensor  # (B, m, n)


def token_weights(text: Text) -> Tensor:
    """A sentence encoder gives its telling words the longest vectors."""
    squares = text.norms.square()
    return squares / squares.sum(1, keepdim=True).clamp(min=1e-9)


def best_and_mean(matches: Tensor, weights: Tensor) -> list[Tensor]:
    """Sums up each row. Padding is zero, so it cannot win a maximum that starts at zero."""
    return [matches.amax(2, keepdim=True).relu(), matches @ weights]


def pattern_similarity(pu: Tensor, pa: Tensor, length: Tensor) -> Tensor:
    """The correlation of each row of one pattern with each of the other, from sums, to which padding adds nothing."""
    sum_u, sum_a = pu.sum(2, keepdim=True), pa.sum(2, keepdim=True)
    floor = 1e-4 * length  # a one-token answer has no variance
    spread_u = ((pu * pu).sum(2, keepdim=True) - sum_u * sum_u / length + floor).sqrt()
    spread_a = ((pa * pa).sum(2, keepdim=True) - sum_a * sum_a / length + floor).sqrt()
    return (pu @ pa.mT - sum_u / length * sum_a.mT) / spread_u / spread_a.mT  # (B, m, n)


def gather_evidence(u: Text, a: Text, answer: Text) -> tuple[Evidence, Patterns]:
    """Compares new questions u (one, or one for each candidate) with archived questions a."""
    length = answer.mask.sum(1).clamp(min=1)[:, None, None]
    weights_u, weights_a, weights_answer = map(token_weights, (u, a, answer))
    direct_u, direct_a, strength_u, strength_a, pattern_u, pattern_a = (list[Tensor]() for _ in range(6))
    for x, y, z in zip(u[:2], a[:2], answer[:2], strict=True):
        # The answer is the longest by far, so the others carry its scale.
        x, y, z = x.float() / UNIT**2, y.float(), z.float()

        # Representation-based similarity (section 3.2)
        matches = x @ y.mT  # (B, m, n)
        direct_u += best_and_mean(matches, weights_a)
        direct_a += best_and_mean(matches.mT, weights_u)

        # Matching patterns (3.3.1)
        pu, pa = x @ z.mT, (y / UNIT**2) @ z.mT  # (B, m, w), (B, n, w)
        strength_u += best_and_mean(pu, weights_answer)
        strength_a += best_and_mean(pa, weights_answer)

        # Pattern similarity (3.3.2)
        similarity = pattern_similarity(pu, pa, length)
        pattern_u += best_and_mean(similarity, weights_a)
        pattern_a += best_and_mean(similarity.mT, weights_u)

    def side(text: Text, direct: list[Tensor], bridge: list[Tensor], weights: Tensor) -> Side:
        # A WordPiece vocabulary is roughly in order of frequency, so an id tells how rare its word is.
        own = [column.expand_as(direct[0]) for column in (text.norms, (text.ids + 1).log())]
        return Side(torch.cat(own + direct, 2), torch.cat(own + bridge, 2), weights, text.pooled)

    sides = side(u, direct_u, strength_u + pattern_u, weights_u), side(a, direct_a, strength_a + pattern_a, weights_a)
    return Evidence(*sides, answer.pooled), Patterns(pu, pa, similarity)

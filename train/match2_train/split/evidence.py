"""The layers of split Match² that have no parameters: matching, and matching over matching.

Training computes them once for each pair, which is why it takes seconds.
Shapes: B candidates; m, n and w tokens of the new question, the archived question and its answer;
D numbers in a token's vector; H in a pooled text's.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from .encoder import UNIT

DIRECT = 5  # numbers of evidence for each token
BRIDGE = 5
PATTERN_COLUMNS = slice(3, None)  # of the bridge's, those that come from the pattern similarity tensor
PASSAGE_TOKENS = 12  # about a sentence


class Question(NamedTuple):
    """A batch of queries or of archived questions. Padding is zero."""

    meaning: Tensor  # (B, H), from the question encoder; the rest is from the bridge encoder
    lower: Tensor  # (B, tokens, D) int8
    upper: Tensor  # (B, tokens, D) int8
    norms: Tensor  # (B, tokens, 1)
    pooled: Tensor  # (B, H)
    mask: Tensor  # (B, tokens)


class Answer(NamedTuple):
    """A batch of answers, each read after its question. All of a missing answer is zero."""

    upper: Tensor
    norms: Tensor
    pooled: Tensor  # of the question and the answer together
    mask: Tensor


class Side(NamedTuple):
    """What is known of one of the two questions."""

    direct: Tensor  # (B, tokens, DIRECT), from the other question
    bridge: Tensor  # (B, tokens, BRIDGE), from the answer
    weights: Tensor  # (B, tokens, 1), which sum to 1
    meaning: Tensor  # (B, H)
    pooled: Tensor  # (B, H)


class Summary(NamedTuple):
    """Numbers about whole texts, each (B,)."""

    query_length: Tensor  # the logarithm of its tokens
    question_length: Tensor
    answer_length: Tensor  # 0 with no answer
    query_passage: Tensor  # the cosine of its best passage with the other question
    question_passage: Tensor
    query_in_answer: Tensor  # the cosine of its tokens' mean with that of the answer's
    question_in_answer: Tensor


class Evidence(NamedTuple):
    query: Side
    question: Side
    answer: Tensor  # (B, H), pooled
    summary: Summary


class Patterns(NamedTuple):
    query: Tensor  # (B, m, w)
    question: Tensor  # (B, n, w)
    similarity: Tensor  # (B, m, n)


def token_weights(text: Question | Answer) -> Tensor:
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


def best_passage(text: Question, tokens: Tensor, other: Tensor) -> Tensor:
    """Finds the sentence that matters in a long text. A text shorter than a passage is one passage."""
    places = torch.arange(text.mask.shape[1], dtype=torch.float32)
    offsets = places - places[:, None]
    passages = ((offsets >= 0) & (offsets < PASSAGE_TOKENS)).float() @ (tokens * text.norms)  # (B, first token, D)
    whole = (places <= (text.mask.sum(1, keepdim=True) - PASSAGE_TOKENS).relu()).float()
    return ((F.normalize(passages, dim=2) @ other.mT)[..., 0] * whole).amax(1).relu()


def gather_evidence(u: Question, a: Question, answer: Answer) -> tuple[Evidence, Patterns]:
    """Compares new questions u (one, or one for each candidate) with archived questions a."""
    weights_u, weights_a, weights_answer = token_weights(u), token_weights(a), token_weights(answer)
    upper_u, upper_a, upper_answer = u.upper.float(), a.upper.float(), answer.upper.float()

    # Representation-based similarity (section 3.2)
    direct_u, direct_a = list[Tensor](), list[Tensor]()
    for x, y in ((u.lower.float(), a.lower.float()), (upper_u, upper_a)):
        matches = (x / UNIT**2) @ y.mT  # (B, m, n)
        direct_u += best_and_mean(matches, weights_a)
        direct_a += best_and_mean(matches.mT, weights_u)

    # Matching patterns (3.3.1). The answer is the longest, so the questions carry its scale.
    pu, pa = ((x / UNIT**2) @ upper_answer.mT for x in (upper_u, upper_a))  # (B, m, w), (B, n, w)

    # Pattern similarity (3.3.2)
    similarity = pattern_similarity(pu, pa, answer.mask.sum(1).clamp(min=1)[:, None, None])
    bridge_u = best_and_mean(pu, weights_answer) + best_and_mean(similarity, weights_a)
    bridge_a = best_and_mean(pa, weights_answer) + best_and_mean(similarity.mT, weights_u)

    def side(text: Question, direct: list[Tensor], bridge: list[Tensor], weights: Tensor) -> Side:
        own = [text.norms.expand_as(direct[0])]
        return Side(torch.cat(own + direct, 2), torch.cat(own + bridge, 2), weights, text.meaning, text.pooled)

    mean_u, mean_a, mean_answer = (
        F.normalize(norms.mT @ tokens, dim=2)  # (B, 1, D)
        for norms, tokens in ((u.norms, upper_u), (a.norms, upper_a), (answer.norms, upper_answer))
    )
    question_length = a.mask.sum(1).log1p()
    summary = Summary(
        u.mask.sum(1).log1p().expand_as(question_length),
        question_length,
        answer.mask.sum(1).log1p(),
        best_passage(u, upper_u, mean_a),
        best_passage(a, upper_a, mean_u),
        (mean_u * mean_answer).sum((1, 2)),
        (mean_a * mean_answer).sum((1, 2)),
    )
    sides = side(u, direct_u, bridge_u, weights_u), side(a, direct_a, bridge_a, weights_a)
    return Evidence(*sides, answer.pooled, summary), Patterns(pu, pa, similarity)

"""The trained layers of split Match²: compression, the gate and the score. evidence.py comes before them."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .evidence import BRIDGE, DIRECT, PATTERN_COLUMNS, Evidence
from .look_alike import LookAlike

# In the plain sum, against 1 for the question encoder's standardized cosine. Development lists chose these.
SHARED_WORDS_SHARE, NOVELTY_SHARE = 1.5, 0.156
# Real duplicates often raise a mild doubt, so only what exceeds this one is a veto.
SURE_DOUBT, VETO_STRENGTH = 2.5, 3


@dataclass(frozen=True)
class Shape:
    filters: int = 16
    width: int = 32
    adapter_rank: int = 0  # learns one archive's own synonyms, at the cost of other archives
    patterns: bool = True  # False is the ablation
    look_alikes: bool = True  # False ignores the look-alike head
    # The mean and the spread of each encoder's cosines among a search's hits.
    question_cosines: tuple[float, float] = (0.82, 0.05)
    bridge_cosines: tuple[float, float] = (0.5, 0.13)
    own_answer_cosine: float = 0.75  # the usual one, between a question and itself with its answer
    # In the plain sum. The training sources would favour the bridge encoder, which was pretrained on them.
    bridge_share: float = 0.5


class Match(NamedTuple):
    logit: Tensor  # (B,)
    logit_without_answer: Tensor  # (B,)
    gate: Tensor  # (B,), mean of z: the weight of the direct comparison
    trust: Tensor  # (B,), that the answer belongs to its question
    correction: Tensor  # (B,), the part of the logit that the plain sum of cosines does not give


def standard(cosines: Tensor, typical: tuple[float, float]) -> Tensor:
    return (cosines - typical[0]) / typical[1]


def vetoed(logit: Tensor, veto: Tensor) -> Tensor:
    """Multiplies the probability by exp(-veto). A look-alike's logit is so high that subtracting would not do."""
    logit, veto = logit.clamp(-30, 30), veto.clamp(max=30)
    return -((veto - logit).exp() + (veto.exp() - 1)).log()


class Standardized(nn.Linear):
    """A linear layer whose inputs are shifted and scaled to unit size, by statistics of its first batch."""

    mean: Tensor
    scale: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        nn.init.normal_(self.weight, std=inputs**-0.5)
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.zeros(inputs))

    def apply_to(self, x: Tensor, valid: Tensor) -> Tensor:
        if self.training and not self.scale.any() and len(seen := x.detach()[valid[..., 0] > 0]) > 1:
            self.mean, self.scale = seen.mean(0), 1 / (seen.std(0) + 1e-2)
        weight = self.weight * self.scale  # folded into the weights, so it costs nothing per token
        return F.linear(x, weight, self.bias - (weight * self.mean).sum(1))


class Compress(nn.Module):
    """The compression layer (3.3.3): each token's evidence, and a few numbers about whole texts, become one vector."""

    def __init__(self, shape: Shape, columns: int, numbers: int) -> None:
        super().__init__()
        self.first = nn.ModuleList(Standardized(columns, shape.filters) for _ in range(2))
        self.second = nn.ModuleList(nn.Linear(shape.filters, shape.filters) for _ in range(2))
        self.from_tokens = nn.Linear(2 * shape.filters, shape.width)
        self.from_numbers = Standardized(numbers, shape.width)

    def forward(self, rows: list[Tensor], weights: list[Tensor], numbers: list[Tensor], present: Tensor) -> Tensor:
        means = []
        for first, second, tokens, weight in zip(self.first, self.second, rows, weights, strict=True):
            assert isinstance(first, Standardized)
            tokens = second(first.apply_to(tokens, weight * present[..., None]).relu()).relu()  # (B, tokens, filters)
            means.append((tokens * weight).sum(1))
        whole = self.from_numbers.apply_to(torch.stack(numbers, 1), present)
        return torch.tanh(self.from_tokens(torch.cat(means, 1)) + 0.5 * whole)  # (B, width)


class Adapter(nn.Module):
    """A low-rank change to pooled vectors, which starts as none."""

    def __init__(self, hidden: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(hidden, rank) / hidden**0.5)
        self.up = nn.Parameter(torch.zeros(rank, hidden))

    def forward(self, pooled: Tensor) -> Tensor:
        return F.normalize(pooled + pooled @ self.down @ self.up, dim=-1)


class Match2(nn.Module):
    calibration: Tensor

    def __init__(self, shape: Shape, hidden: int, look_alike: LookAlike) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.look_alike = look_alike.requires_grad_(False)  # trained before the rest
        self.columns = BRIDGE if shape.patterns else PATTERN_COLUMNS.start
        self.belongs, self.trust = Standardized(5, 8), nn.Linear(8, 1)
        self.direct = Compress(shape, DIRECT, numbers=6)
        self.bridge = Compress(shape, self.columns, numbers=5)
        self.reset, self.update, self.candidate = (nn.Linear(2 * width, width, bias=False) for _ in range(3))
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), last := nn.Linear(width, 1, bias=False))
        nn.init.zeros_(last.weight)  # so that training starts from the plain sum
        self.log_weights, self.bias = (
            nn.Parameter(torch.zeros(2)),
            nn.Parameter(torch.tensor(-2.5)),
        )  # the sum, the doubt
        self.adapter = Adapter(hidden, shape.adapter_rank) if shape.adapter_rank else nn.Identity()
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))  # the logit's slope and shift

    def forward(self, evidence: Evidence, doubt: Tensor) -> Match:
        shape = self.shape
        doubt = doubt if shape.look_alikes else 0 * doubt
        sides, s = (evidence.query, evidence.question), evidence.summary
        weights = [side.weights for side in sides]
        u, a, thread = map(self.adapter, (evidence.query.pooled, evidence.question.pooled, evidence.answer))
        meaning = standard((evidence.query.meaning * evidence.question.meaning).sum(1), shape.question_cosines)
        with_question, with_thread = (standard((u * other).sum(1), shape.bridge_cosines) for other in (a, thread))

        # An answer is a bridge as far as it belongs to its own question, whatever the query.
        answered, related = (s.answer_length > 0).float()[:, None], (evidence.question.pooled * evidence.answer).sum(1)
        covered = (evidence.question.bridge[..., 1:2] * weights[1]).sum((1, 2))
        signs = torch.stack([related, s.question_in_answer, covered, s.question_length, s.answer_length], 1)
        trust = answered * self.trust(self.belongs.apply_to(signs, answered).tanh()).sigmoid()  # (B, 1)

        numbers = [meaning, with_question, s.query_passage, s.question_passage, s.query_length, s.question_length]
        v_q = self.direct([side.direct for side in sides], weights, numbers, torch.ones_like(trust))
        numbers = [with_thread, related, s.query_in_answer, s.question_in_answer, s.answer_length]
        v_a = self.bridge([side.bridge[..., : self.columns] for side in sides], weights, numbers, answered)

        # Aggregation (3.4). With no answer, or one beside the point, z = 1, and only the questions count.
        both = torch.cat([v_a, v_q], 1)
        r = self.reset(both).sigmoid()
        z = 1 - trust * (1 - self.update(both).sigmoid())
        v = z * v_q + (1 - z) * self.candidate(torch.cat([v_a, r * v_q], 1)).tanh()

        # The score is a plain sum, mostly of the two encoders' cosines, which the layers above correct.
        shared_words = (evidence.query.direct[..., 1:2] * weights[0]).sum((1, 2))
        of_questions = meaning + shape.bridge_share * with_question + SHARED_WORDS_SHARE * (shared_words - 0.6)
        # An answer that says more than its question draws their joint vector from every query; this makes up for it.
        novelty = (shape.own_answer_cosine - related) / shape.bridge_cosines[1]
        of_answer = shape.bridge_share * (with_thread - with_question) + NOVELTY_SHARE * novelty
        w, (slope, shift) = self.log_weights.exp(), self.calibration
        direct = w[0] * of_questions - w[1] * doubt + self.bias
        correction = self.mlp(v)[:, 0]
        logit = direct + w[0] * trust[:, 0] * of_answer + correction
        without_answer = direct + self.mlp(v_q)[:, 0]
        # Training goes without the veto, whose few mistakes would outweigh all else in the loss.
        veto = 0 * doubt if self.training else VETO_STRENGTH * (doubt - SURE_DOUBT).relu()
        logit, without_answer = (slope * vetoed(x, veto) + shift for x in (logit, without_answer))
        return Match(logit, without_answer, z.mean(1), trust[:, 0], correction)

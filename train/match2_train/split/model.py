"""The trained layers of split Match²: compression, the gate and the score. evidence.py comes before them."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .evidence import BRIDGE, DIRECT, PATTERN_COLUMNS, Evidence

# An answer's cosine with its own question: up to the first it is no bridge at all, and from the second a whole one.
UNRELATED, RELATED = 0.1, 0.3


@dataclass(frozen=True)
class Shape:
    filters: int = 16
    width: int = 32
    adapter_rank: int = 0  # learns one archive's own synonyms, at the cost of other archives
    patterns: bool = True  # False is the ablation


class Match(NamedTuple):
    logit: Tensor  # (B,)
    logit_without_answer: Tensor  # (B,)
    gate: Tensor  # (B,), mean of z: the weight of the direct comparison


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
    """The compression layer (3.3.3): each token's evidence, and a few whole-text cosines, become one vector."""

    def __init__(self, shape: Shape, columns: int, cosines: int) -> None:
        super().__init__()
        self.first = nn.ModuleList(Standardized(columns, shape.filters) for _ in range(2))
        self.second = nn.ModuleList(nn.Linear(shape.filters, shape.filters) for _ in range(2))
        self.from_tokens = nn.Linear(2 * shape.filters, shape.width)
        self.from_cosines = Standardized(cosines, shape.width)

    def forward(self, rows: list[Tensor], weights: list[Tensor], cosines: list[Tensor], present: Tensor) -> Tensor:
        means = []
        for first, second, tokens, weight in zip(self.first, self.second, rows, weights, strict=True):
            assert isinstance(first, Standardized)
            tokens = second(first.apply_to(tokens, weight * present[..., None]).relu()).relu()  # (B, tokens, filters)
            means.append((tokens * weight).sum(1))
        whole = self.from_cosines.apply_to(torch.stack(cosines, 1), present)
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
    def __init__(self, shape: Shape, hidden: int) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.columns = BRIDGE if shape.patterns else PATTERN_COLUMNS.start
        self.direct = Compress(shape, DIRECT, cosines=1)
        self.bridge = Compress(shape, self.columns, cosines=2)
        self.reset, self.update, self.candidate = (nn.Linear(2 * width, width, bias=False) for _ in range(3))
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))
        self.adapter = Adapter(hidden, shape.adapter_rank) if shape.adapter_rank else nn.Identity()

    def forward(self, evidence: Evidence) -> Match:
        sides = evidence.query, evidence.question
        weights = [side.weights for side in sides]
        u, a, answer = map(self.adapter, (evidence.query.pooled, evidence.question.pooled, evidence.answer))
        relatedness = (evidence.question.pooled * evidence.answer).sum(1, keepdim=True)  # (B, 1), 0 with no answer
        trust = ((relatedness - UNRELATED) / (RELATED - UNRELATED)).clamp(0, 1)

        v_q = self.direct([side.direct for side in sides], weights, [(u * a).sum(1)], torch.ones_like(trust))
        cosines = [(u * answer).sum(1), (a * answer).sum(1)]  # where the paper has its question-answer heads
        v_a = self.bridge([side.bridge[..., : self.columns] for side in sides], weights, cosines, trust)

        # Aggregation (3.4). With no answer, or one beside the point, z = 1, and only the questions count.
        both = torch.cat([v_a, v_q], 1)
        r = self.reset(both).sigmoid()
        z = 1 - trust * (1 - self.update(both).sigmoid())
        v = z * v_q + (1 - z) * self.candidate(torch.cat([v_a, r * v_q], 1)).tanh()
        return Match(self.mlp(v)[:, 0], self.mlp(v_q)[:, 0], z.mean(1))

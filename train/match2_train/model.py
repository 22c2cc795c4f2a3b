"""Split Match²: the paper's matching over matching, on texts that were encoded one by one.

Shapes: B candidates; m, n and w tokens of the new question, the archived question and its answer;
L encoder layers of D numbers a token; H numbers in a pooled text.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class Config:
    layers: tuple[int, ...] = (2, 6)
    token_width: int = 128
    question_tokens: int = 64
    answer_tokens: int = 128
    filters: int = 16
    width: int = 32


class Text(NamedTuple):
    """Encoded texts without [CLS] and [SEP]. Padding, and all of a missing answer, is zero."""

    vectors: tuple[Tensor, ...]  # L × (B, tokens, D), unit length
    norms: Tensor  # (B, tokens), each token's length in the last layer
    pooled: Tensor  # (B, H), unit length
    mask: Tensor  # (B, tokens)


class Match(NamedTuple):
    logit: Tensor  # (B,)
    logit_without_answer: Tensor  # (B,)
    gate: Tensor  # (B,), mean of z: the weight of the direct comparison
    query_pattern: Tensor  # (B, m, w), last layer
    question_pattern: Tensor  # (B, n, w), last layer
    pattern_similarity: Tensor  # (B, m, n), last layer's cosine


class Project(nn.Module):
    """Turns an encoder's hidden states into the few numbers that are kept of a text."""

    bases: Tensor

    def __init__(self, config: Config, hidden: int) -> None:
        super().__init__()
        self.register_buffer("bases", torch.zeros(len(config.layers), hidden, config.token_width))

    def fit(self, tokens: list[Tensor]) -> None:
        """Keeps each layer's principal directions, which preserve its cosines best."""
        for basis, layer in zip(self.bases, tokens, strict=True):
            unit = F.normalize(layer.double(), dim=-1)
            basis.copy_(torch.linalg.eigh(unit.T @ unit).eigenvectors[:, -basis.shape[1] :])

    def forward(self, states: list[Tensor], mask: Tensor) -> tuple[Tensor, ...]:
        """Returns the token vectors of each layer, then the norms, then the pooled vector."""
        vectors = [F.normalize(layer @ self.bases[i], dim=-1) for i, layer in enumerate(states)]
        pooled = F.normalize((mask[:, None, :].float() @ states[-1])[:, 0], dim=-1)
        return *vectors, states[-1].norm(dim=-1), pooled


class Standardized(nn.Module):
    """A linear layer whose inputs are shifted and scaled to unit size, by statistics of its first batch."""

    mean: Tensor
    scale: Tensor

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs), requires_grad=bias)
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.fitted = False

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:  # (B, inputs, cells), (B, 1, cells)
        if self.training and not self.fitted:
            seen = x.detach().transpose(1, 2)[valid[:, 0] > 0]
            self.mean, self.scale, self.fitted = seen.mean(0), 1 / (seen.std(0) + 1e-3), True
        weight = self.weight * self.scale  # folded into the weights, so it costs nothing per cell
        return F.conv1d(x, weight[..., None], self.bias - (weight * self.mean).sum(1))


class Compress(nn.Module):
    """The compression layer: a tensor of m × n cells, with a few whole-text cosines, becomes one vector."""

    def __init__(self, config: Config, channels: int, cosines: int) -> None:
        super().__init__()
        self.first = Standardized(channels + 2, config.filters)
        self.second = nn.Conv1d(config.filters, config.filters, 1)
        self.from_cells = nn.Linear(3 * config.filters, config.width)
        self.from_cosines = Standardized(cosines, config.width, bias=False)

    def forward(self, channels: list[Tensor], cosines: list[Tensor], u: Text, a: Text, present: Tensor) -> Tensor:
        valid = u.mask[:, :, None] * a.mask[:, None, :]  # (B, m, n)
        channels = [*channels, u.norms[:, :, None], a.norms[:, None, :]]
        cells = torch.stack([c.expand_as(valid) for c in channels], 1).flatten(2)  # (B, channels, m·n)
        cells = self.first(cells, valid.flatten(1)[:, None] * present[:, :, None]).relu()
        # After the ReLU nothing is negative, so zeroed padding cannot win a maximum.
        cells = self.second(cells).relu().unflatten(2, valid.shape[1:]) * valid[:, None]  # (B, filters, m, n)
        rows, columns = token_weights(u)[:, None], token_weights(a)[:, None]
        mean = ((cells @ columns[..., None])[..., 0] * rows).sum(2)
        pooled = torch.cat([mean, (cells.amax(3) * rows).sum(2), (cells.amax(2) * columns).sum(2)], 1)
        whole = self.from_cosines(torch.stack(cosines, 1)[..., None], present[:, :, None])[..., 0]
        return torch.tanh(self.from_cells(pooled) + 0.5 * whole)  # (B, width)


def token_weights(text: Text) -> Tensor:
    """A sentence encoder gives its telling words the longest vectors."""
    squares = text.norms.square()
    return squares / squares.sum(1, keepdim=True)


def cosine(x: Text, y: Text) -> Tensor:
    return (x.pooled * y.pooled).sum(1)


def compare_patterns(pu: Tensor, pa: Tensor, length: Tensor) -> list[Tensor]:
    """The pattern similarity layer. Everything comes from sums, to which padding adds nothing."""
    dot = pu @ pa.mT / length  # (B, m, n)
    mean_u, mean_a = pu.sum(2)[:, :, None] / length, pa.sum(2)[:, None, :] / length
    power_u, power_a = pu.square().sum(2)[:, :, None] / length, pa.square().sum(2)[:, None, :] / length
    floor = 1e-4  # a one-token answer has no variance
    cos = dot / (power_u + floor).sqrt() / (power_a + floor).sqrt()
    spread_u, spread_a = (power_u - mean_u.square() + floor).sqrt(), (power_a - mean_a.square() + floor).sqrt()
    centred = (dot - mean_u * mean_a) / spread_u / spread_a
    return [cos, centred, dot, pu.amax(2).relu()[:, :, None], pa.amax(2).relu()[:, None, :]]


class Match2(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        layers, width = len(config.layers), config.width
        self.direct = Compress(config, channels=layers, cosines=1)
        self.bridge = Compress(config, channels=5 * layers, cosines=2)
        self.reset, self.update, self.candidate = (nn.Linear(2 * width, width, bias=False) for _ in range(3))
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, u: Text, a: Text, answer: Text) -> Match:
        """Scores new questions u (one, or one for each candidate) against archived questions a."""
        length = answer.mask.sum(1, keepdim=True)  # (B, 1)
        answered = length.clamp(max=1)

        # Representation-based similarity (section 3.2)
        maps = [x @ y.mT for x, y in zip(u.vectors, a.vectors, strict=True)]  # L × (B, m, n)
        v_q = self.direct(maps, [cosine(u, a)], u, a, torch.ones_like(answered))

        # Matching pattern-based similarity (section 3.3)
        channels = []
        for x, y, z in zip(u.vectors, a.vectors, answer.vectors, strict=True):
            pu, pa = x @ z.mT, y @ z.mT  # (B, m, w), (B, n, w)
            similarities = compare_patterns(pu, pa, length.clamp(min=1)[..., None])
            channels += similarities
        v_a = self.bridge(channels, [cosine(u, answer), cosine(a, answer)], u, a, answered)

        # Aggregation (section 3.4). With no answer z = 1, and only the questions count.
        both = torch.cat([v_a, v_q], 1)
        r = self.reset(both).sigmoid()
        z = 1 - answered * (1 - self.update(both).sigmoid())
        v = z * v_q + (1 - z) * self.candidate(torch.cat([v_a, r * v_q], 1)).tanh()
        return Match(self.mlp(v)[:, 0], self.mlp(v_q)[:, 0], z.mean(1), pu, pa, similarities[0])

"""Joint Match², in the order of the paper's section 3.

B instances; L layers of H numbers; m, n and w tokens in the new question, the archived question and its answer.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..export.weights import bert_config
from .bert import Bert, Features, Ids, mask_of
from .presets import VARIANTS, Settings

TINY = 1e-12


class Tokens(NamedTuple):
    """Each text is cut on its own, so that both questions meet the same answer tokens. The answer may be empty."""

    query: Ids  # Q^u
    question: Ids  # Q^a
    answer: Ids  # A^a


class Logits(NamedTuple):
    """Each (B,). The last two are 0 without an answer, and in a variant without the second task."""

    duplicate: Tensor  # y^q
    answers_query: Tensor  # y^u
    answers_question: Tensor  # y^a


def matching_patterns(features: Features, question_lengths: list[int]) -> list[Tensor]:
    """3.3.1. Returns each pair's P = QᵀA, (L, m, w), without [CLS] and [SEP]."""
    pairs = torch.stack(features.layers).split(features.lengths, dim=1)
    return [x[:, 1 : 1 + m] @ x[:, 2 + m : -1].mT for x, m in zip(pairs, question_lengths, strict=True)]


def padded(patterns: list[Tensor]) -> Tensor:
    m, w = (max(pattern.shape[axis] for pattern in patterns) for axis in (1, 2))
    return torch.stack([F.pad(p, (0, w - p.shape[2], 0, m - p.shape[1])) for p in patterns])


def pattern_similarity(function: str, Pu: Tensor, Pa: Tensor, answer_mask: Tensor) -> Tensor:
    """3.3.2. Pu (B, L, m, w) and Pa (B, L, n, w), zero where padded, give Ps (B, L, m, n)."""
    match function:
        case "dot":
            return Pu @ Pa.mT
        case "cos":
            return F.normalize(Pu, dim=-1, eps=TINY) @ F.normalize(Pa, dim=-1, eps=TINY).mT
        case "l1":
            return (1 + torch.cdist(Pu, Pa, p=1)).reciprocal()
        case "l2":
            return (1 + torch.cdist(Pu, Pa, compute_mode="donot_use_mm_for_euclid_dist")).reciprocal()
        case "jss":
            p, q = (P.masked_fill(~answer_mask[:, None, None], -torch.inf).softmax(-1) for P in (Pu, Pa))
            p, q = p[:, :, :, None], q[:, :, None]
            return 1 - (entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2)
    raise ValueError(f"there is no similarity function {function!r}")


def entropy(p: Tensor) -> Tensor:
    return -(p * (p + TINY).log()).sum(-1)


class Compression(nn.Module):
    """3.3.3. BN-ReLU-Conv twice, then the global average."""

    def __init__(self, L: int, H: int) -> None:
        super().__init__()
        self.norm1, self.conv1 = nn.BatchNorm1d(L), nn.Conv2d(L, H, 3, padding=1)
        self.norm2, self.conv2 = nn.BatchNorm1d(H), nn.Conv2d(H, H, 3, padding=1)

    def forward(self, Ps: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        """Ps (B, L, m, n), with the masks rows (B, m) and columns (B, n), gives v_a (B, H)."""
        cells = rows[:, :, None] & columns[:, None]
        x = self._norm_relu(self.norm2, self.conv1(self._norm_relu(self.norm1, Ps, cells)), cells)
        # A convolution's average is its kernel times the average of what each of its nine taps reads.
        down, across = (self._taps(mask.to(x.dtype)) for mask in (rows, columns))
        read = torch.einsum("bki,bhij,blj->bhkl", down, x, across)  # (B, H, 3, 3)
        return F.linear(read.flatten(1), self.conv2.weight.flatten(1), self.conv2.bias)

    def _norm_relu(self, norm: nn.BatchNorm1d, x: Tensor, cells: Tensor) -> Tensor:
        """Padding takes no part in the statistics, and is zero for the convolution that follows."""
        x = x.permute(0, 2, 3, 1)
        real = x[cells]
        norm.train(self.training and len(real) > 1)  # one cell has no variance
        return torch.zeros_like(x).index_put((cells,), norm(real).relu()).permute(0, 3, 1, 2)

    def _taps(self, mask: Tensor) -> Tensor:
        """Returns (B, 3, m): the share of the average with which tap k reads row i, for output row i + 1 - k."""
        shares = F.pad(mask / mask.sum(1, keepdim=True), (1, 1))
        return torch.stack([shares[:, 2:], shares[:, 1:-1], shares[:, :-2]], dim=1)


class Gate(nn.Module):
    """3.4. v_q is primary and v_a complementary."""

    def __init__(self, H: int) -> None:
        super().__init__()
        self.Wr, self.Ur, self.Wz, self.Uz, self.W, self.U = (nn.Linear(H, H, bias=False) for _ in range(6))

    def forward(self, vq: Tensor, va: Tensor) -> Tensor:
        r = torch.sigmoid(self.Wr(va) + self.Ur(vq))
        z = torch.sigmoid(self.Wz(va) + self.Uz(vq))
        return z * vq + (1 - z) * torch.tanh(self.W(va) + self.U(r * vq))


class Attention(nn.Module):
    """4.2.2 and 4.6. Stands in for the gate: a mean of the two vectors, weighted by softmax(uᵀ tanh(Wv + b))."""

    def __init__(self, H: int) -> None:
        super().__init__()
        self.W, self.u = nn.Linear(H, H), nn.Linear(H, 1, bias=False)

    def forward(self, vq: Tensor, va: Tensor) -> Tensor:
        both = torch.stack([vq, va])  # (2, B, H)
        return (torch.softmax(self.u(self.W(both).tanh()), dim=0) * both).sum(0)


def mlp(H: int) -> nn.Sequential:
    """Equation 2, short of its sigmoid."""
    return nn.Sequential(nn.Linear(H, H), nn.ReLU(), nn.Linear(H, 1))


class Match2(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        config = bert_config(settings.encoder)
        L, H = config["num_hidden_layers"], config["hidden_size"]
        self.settings, self.variant = settings, VARIANTS[settings.variant]
        if self.variant.bridge == "patterns":
            self.compression, self.relevance = Compression(L, H), mlp(H)
        if self.variant.merge:
            self.merge = Gate(H) if self.variant.merge == "gate" else Attention(H)
        self.classifier = mlp(H) if self.variant.head == "mlp" else nn.Linear(H, 1)
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Conv2d):
                nn.init.normal_(module.weight, std=settings.deviation)
                if module.bias is not None:
                    nn.init.zeros_(module.bias)
        if self.variant.pair:
            self.bert = Bert(settings.encoder, settings.bert_dropout)
        if self.variant.bridge:
            self.bridge = Bert(settings.encoder, settings.bert_dropout)

    def forward(self, batch: Sequence[Tokens], keep_rate: float = 1.0) -> Logits:
        def drop(x: Tensor) -> Tensor:
            return F.dropout(x, 1 - keep_rate, self.training)

        relevance = next(self.parameters()).new_zeros(2, len(batch))
        if self.variant.pair:  # 3.2
            concatenated = self.variant.pair == "concatenated"
            v = drop(self.bert([(t.query, t.question + t.answer * concatenated) for t in batch]).pooled)  # v_q (B, H)
        # The paper has no candidate without an answer. Here its v is v_q, as if z were 1.
        if self.variant.bridge and (rows := [i for i, t in enumerate(batch) if t.answer]):
            answered = [batch[i] for i in rows]
            places = torch.tensor(rows, device=relevance.device)
            if self.variant.bridge == "patterns":
                va, pooled = self.through_answer(answered)
                relevance = relevance.index_copy(1, places, self.relevance(drop(pooled)).view(2, -1))  # 3.5
            else:
                va = self.bridge([(t.query, t.answer) for t in answered]).pooled
            v = v.index_copy(0, places, self.merge(v[places], drop(va))) if self.variant.merge else drop(va)  # 3.4
        return Logits(self.classifier(v)[:, 0], *relevance)

    def through_answer(self, batch: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """3.3. Returns v_a (B, H), and the pooled features (2B, H) of every (Q^u, A) and then every (Q^a, A)."""
        pairs = [(t.query, t.answer) for t in batch] + [(t.question, t.answer) for t in batch]
        features = self.bridge(pairs)
        patterns = matching_patterns(features, [len(question) for question, _ in pairs])
        Pu, Pa = padded(patterns[: len(batch)]), padded(patterns[len(batch) :])
        rows, columns, answer = (mask_of(list(map(len, texts)), Pu.device) for texts in zip(*batch, strict=True))
        Ps = pattern_similarity(self.settings.similarity, Pu, Pa, answer)
        return self.compression(Ps, rows, columns), features.pooled


def multitask_loss(logits: Logits, labels: Tensor, r: Tensor) -> Tensor:
    """3.5. labels (3, B) are in the order of the logits, and each instance has its own r."""
    q, u, a = F.binary_cross_entropy_with_logits(torch.stack(logits), labels, reduction="none")
    return torch.mean(r * q + (1 - r) / 2 * u + (1 - r) / 2 * a)

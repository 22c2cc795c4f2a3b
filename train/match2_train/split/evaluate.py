"""The measure by which a model is chosen."""

import math

import torch
from torch import Tensor

from .examples import Examples
from .model import Match, Match2

PAIRS_AT_ONCE = 512


@torch.no_grad()
def score(model: Match2, examples: Examples) -> Match:
    batches = (model(examples.take(pairs)) for pairs in torch.arange(len(examples.labels)).split(PAIRS_AT_ONCE))
    return Match(*map(torch.cat, zip(*batches, strict=True)))


def ndcg10(logits: Tensor, labels: list[bool]) -> float:
    def gain(ranked: list[bool]) -> float:
        return sum(label / math.log2(i + 2) for i, label in enumerate(ranked[:10]))

    order = logits.argsort(descending=True, stable=True).tolist()
    return 100 * gain([labels[i] for i in order]) / gain(sorted(labels, reverse=True))


def figures(logits: Tensor, examples: Examples) -> list[float]:
    """Returns each list's nDCG@10."""
    return [ndcg10(part, row.labels) for part, row in zip(logits.split(examples.sizes), examples.lists, strict=True)]

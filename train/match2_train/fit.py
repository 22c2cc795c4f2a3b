"""The training loop, and the measure by which a model is chosen."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean

import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import trange

from .dataset import Dataset
from .encoder import collate
from .model import Config, Match, Match2
from .shortlists import Shortlist


@dataclass(frozen=True)
class Recipe:
    steps: int = 1600
    lists_per_set: int = 4
    learning_rate: float = 3e-3
    answers_swapped: float = 0.1


def score(model: Match2, data: Dataset, lists: list[Shortlist], choose: Callable[[str], str] = str) -> Match:
    """Scores every candidate with the answer that `choose` gives for its own."""
    match: Match = model(
        collate([data.questions[row.query] for row in lists for _ in row.labels]),
        collate([data.questions[question] for row in lists for question in row.questions]),
        collate([data.answers[choose(answer)] for row in lists for answer in row.answers]),
    )
    return match


def loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The listwise term orders candidates; the pointwise one makes a score mean the same in every list."""
    listwise = F.cross_entropy(logits, labels / labels.sum(1, keepdim=True))
    return listwise + 0.5 * F.binary_cross_entropy_with_logits(logits, labels)


def fit(data: Dataset, config: Config, recipe: Recipe, seed: int) -> Match2:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    model = Match2(config).train()
    optimizer = torch.optim.AdamW(model.parameters(), recipe.learning_rate)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, recipe.learning_rate, total_steps=recipe.steps)
    pool = sorted({answer for rows in data.training.values() for row in rows for answer in row.answers})

    def disturb(answer: str) -> str:
        """Teaches the gate to fall back on the questions when an answer is beside the point."""
        return rng.choice(pool) if answer and rng.random() < recipe.answers_swapped else answer

    for _ in trange(recipe.steps, desc=f"seed {seed}", disable=None, leave=False):
        lists = [row for rows in data.training.values() for row in rng.sample(rows, recipe.lists_per_set)]
        labels = torch.tensor([row.labels for row in lists], dtype=torch.float32)
        match = score(model, data, lists, disturb)
        # The second term keeps the question-only score sound, and on the same scale.
        total = loss(match.logit.view_as(labels), labels)
        total = total + 0.25 * loss(match.logit_without_answer.view_as(labels), labels)
        optimizer.zero_grad()
        torch.autograd.backward(total)
        optimizer.step()
        schedule.step()
    return model.eval()


def ndcg10(logits: Tensor, labels: list[bool]) -> float:
    def gain(ranked: list[bool]) -> float:
        return sum(label / math.log2(i + 2) for i, label in enumerate(ranked[:10]))

    order = logits.argsort(descending=True, stable=True).tolist()
    return 100 * gain([labels[i] for i in order]) / gain(sorted(labels, reverse=True))


@torch.no_grad()
def evaluate(model: Match2, data: Dataset) -> dict[str, tuple[float, float]]:
    """Returns each development set's nDCG@10, with answers and without."""
    figures = {}
    for name, rows in data.development.items():
        matches = ((score(model, data, [row]), row.labels) for row in rows)
        pairs = [(ndcg10(m.logit, labels), ndcg10(m.logit_without_answer, labels)) for m, labels in matches]
        figures[name] = mean(pair[0] for pair in pairs), mean(pair[1] for pair in pairs)
    return figures

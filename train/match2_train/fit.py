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
from .encoder import collate, without_tokens
from .model import Config, Match, Match2
from .shortlists import Shortlist


@dataclass(frozen=True)
class Recipe:
    steps: int = 800
    lists_per_set: int = 6
    learning_rate: float = 3e-3
    answers_dropped: float = 0.15
    answers_swapped: float = 0.15


def score(model: Match2, data: Dataset, lists: list[Shortlist], choose: Callable[[str], str | None]) -> Match:
    """Scores every candidate with the answer, or none, that `choose` gives for its own."""
    missing = without_tokens(next(iter(data.answers.values())))
    answers = [choose(answer) for row in lists for answer in row.answers]
    match: Match = model(
        collate([data.questions[row.query] for row in lists for _ in row.labels]),
        collate([data.questions[question] for row in lists for question in row.questions]),
        collate([missing if answer is None else data.answers[answer] for answer in answers]),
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

    def disturb(answer: str) -> str | None:
        """Teaches the gate to fall back on the questions when an answer is missing or beside the point."""
        draw = rng.random()
        if draw < recipe.answers_dropped:
            return None
        return rng.choice(pool) if draw < recipe.answers_dropped + recipe.answers_swapped else answer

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
        matches = ((score(model, data, [row], lambda answer: answer), row.labels) for row in rows)
        pairs = [(ndcg10(m.logit, labels), ndcg10(m.logit_without_answer, labels)) for m, labels in matches]
        figures[name] = mean(pair[0] for pair in pairs), mean(pair[1] for pair in pairs)
    return figures

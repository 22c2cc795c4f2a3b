"""The training loop."""

import random
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import trange

from ..data.shortlists import Lists
from .encodings import Texts
from .examples import Examples, with_swapped_answers
from .model import Match2


@dataclass(frozen=True)
class Recipe:
    steps: int = 800  # more fits the training sources better, and other archives worse
    lists_per_set: int = 4
    learning_rate: float = 4e-3
    adapter_learning_rate: float = 1e-3
    answers_swapped: float = 0.15


class TrainingSet:
    """Lists of one size. Each pair is there twice: with its own answer, and with one that is beside the point."""

    def __init__(self, texts: Texts, lists: Lists) -> None:
        own = [row for rows in lists.values() for row in rows]
        swapped = [row for rows in lists.values() for row in with_swapped_answers(rows, random.Random(0))]
        self.examples = Examples(texts, own + swapped)
        self.first_swapped = len(self.examples.labels) // 2
        self._sets = torch.arange(self.first_swapped).view(len(own), -1).split([*map(len, lists.values())])

    def draw(self, recipe: Recipe) -> Tensor:
        """Returns (lists, candidates) pairs, as many lists from each set."""
        pairs = torch.cat([rows[torch.randint(len(rows), (recipe.lists_per_set,))] for rows in self._sets if len(rows)])
        return pairs + (torch.rand(pairs.shape) < recipe.answers_swapped) * self.first_swapped


def loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The listwise term orders candidates; the pointwise one makes a score mean the same in every list."""
    listwise = F.cross_entropy(logits, labels / labels.sum(1, keepdim=True))
    return listwise + 0.5 * F.binary_cross_entropy_with_logits(logits, labels)


def fit(model: Match2, data: TrainingSet, recipe: Recipe) -> Match2:
    """Draws from PyTorch's global generator, which the caller seeds."""
    adapter = list(model.adapter.parameters())
    others = [parameter for name, parameter in model.named_parameters() if not name.startswith("adapter.")]
    optimizer = torch.optim.AdamW([{"params": others}, {"params": adapter}], fused=True)
    rates = [recipe.learning_rate, recipe.adapter_learning_rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, total_steps=recipe.steps)
    model.train()
    for _ in trange(recipe.steps, desc="training", disable=None, leave=False):
        pairs = data.draw(recipe)
        match, labels = model(data.examples.take(pairs.flatten())), data.examples.labels[pairs]
        # The second term keeps the question-only score sound, and on the same scale.
        total = loss(match.logit.view_as(labels), labels)
        total = total + 0.25 * loss(match.logit_without_answer.view_as(labels), labels)
        # The third teaches the gate to fall back on the questions when the answer is someone else's.
        swapped = pairs.flatten() >= data.first_swapped
        total = total + ((1 - match.gate) * swapped).sum() / swapped.sum().clamp(min=1)
        optimizer.zero_grad()
        torch.autograd.backward(total)
        optimizer.step()
        schedule.step()
    return model.eval()

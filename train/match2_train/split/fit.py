"""The training loop."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ..data.shortlists import Lists, with_swapped_answers
from .examples import Examples, Texts
from .look_alike import LookAlike
from .model import Match, Match2

SWAPPED_EVERY = 4  # lists; an answer is encoded after its question, so each swap costs an encoding


@dataclass(frozen=True)
class Recipe:
    steps: int = 200  # more fits the training sources better, and other archives worse
    lists_per_set: int = 6
    learning_rate: float = 4e-3
    adapter_learning_rate: float = 1e-3
    restraint: float = 0.25  # the cost of a correction's square, which keeps the model near the plain sum


class Source:
    """Lists of one size."""

    def __init__(self, examples: Examples, swapped: bool, share: float) -> None:
        self.examples, self.swapped, self.share = examples, swapped, share
        self._lists = torch.arange(len(examples.labels)).view(len(examples.lists), -1)

    def draw(self, lists: int) -> Tensor:
        """Returns (lists, candidates) pairs. Of single pairs it draws as many as short lists would hold."""
        return self._lists[torch.randint(len(self._lists), (lists * max(1, 4 // self._lists.shape[1]),))]


def sources(texts: Texts, lists: Lists, look_alike: LookAlike, shares: dict[str, float]) -> list[Source]:
    """A set counts for 1 unless it has a share. Those that count fully come again, with wrong answers."""
    own = [Source(Examples(texts, rows, look_alike), False, shares.get(name, 1)) for name, rows in lists.items()]
    swapped = [with_swapped_answers(rows[::SWAPPED_EVERY]) for name, rows in lists.items() if name not in shares]
    return own + [Source(Examples(texts, rows, look_alike), True, 0.25) for rows in swapped if rows]


def ranking_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The listwise term orders candidates; the pointwise one makes a score mean the same in every list."""
    listwise = F.cross_entropy(logits, labels / labels.sum(1, keepdim=True).clamp(min=1))
    return listwise + F.binary_cross_entropy_with_logits(logits, labels)


def loss(match: Match, labels: Tensor, answered: Tensor, swapped: bool, recipe: Recipe) -> Tensor:
    total = ranking_loss(match.logit.view_as(labels), labels) + recipe.restraint * match.correction.square().mean()
    # The next term keeps the question-only score sound, and on the same scale.
    total = total + 0.25 * ranking_loss(match.logit_without_answer.view_as(labels), labels)
    # The last teaches the gate to fall back on the questions when the answer is someone else's.
    own = answered * (not swapped)
    return total + F.binary_cross_entropy(match.trust, own, weight=answered * (2 if swapped else 0.5))


def fit(model: Match2, data: list[Source], recipe: Recipe) -> Match2:
    """Draws from PyTorch's global generator, which the caller seeds."""
    adapter = list(model.adapter.parameters())
    others = [p for name, p in model.named_parameters() if p.requires_grad and not name.startswith("adapter.")]
    optimizer = torch.optim.AdamW([{"params": others}, {"params": adapter}], fused=True)
    rates = [recipe.learning_rate, recipe.adapter_learning_rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, total_steps=recipe.steps)
    model.train()
    for _ in range(recipe.steps):
        optimizer.zero_grad()
        for source in data:
            pairs = source.draw(recipe.lists_per_set)
            evidence, doubt = source.examples.take(pairs.flatten())
            answered = (evidence.summary.answer_length > 0).float()
            value = loss(model(evidence, doubt), source.examples.labels[pairs], answered, source.swapped, recipe)
            (source.share * value).backward()
        optimizer.step()
        schedule.step()
    return model.eval()

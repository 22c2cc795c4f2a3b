"""The training loop."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..data.shortlists import Lists, Shortlist, with_swapped_answers
from .examples import Texts
from .model import Match, Match2

SWAPPED_EVERY = 4  # lists; an answer is encoded after its question, so each swap costs an encoding
SWAPPED_SHARE = 0.25
SAME_TEXT_SETS = ("same-title", "slips", "short-slips")  # A query is its duplicate, but for typos.
SINGLE_PAIRS = 4  # times as many are drawn, because they alone teach the difference


@dataclass(frozen=True)
class Recipe:
    steps: int = 500
    pairs_per_set: int = 32
    learning_rate: float = 6e-3
    # The costs of leaving the plain sum, which holds on any archive: for the MLP's correction, for the sum's weights,
    # and for the difference between real duplicates.
    restraint: float = 1
    weight_restraint: float = 5
    difference_restraint: float = 0.1
    # Half of a set of made-up pairs are look-alikes. Among a search's closest hits, duplicates are far more common.
    duplicate_weight: float = 2


class Source(NamedTuple):
    """Lists of one size, or single pairs."""

    name: str
    lists: list[Shortlist]
    share: float
    swapped: bool = False

    def draw(self, pairs: int) -> list[Shortlist]:
        size = len(self.lists[0].labels)
        count = max(1, int(pairs * self.share * (SINGLE_PAIRS if size == 1 else 1)) // size)
        return [self.lists[i] for i in torch.randint(len(self.lists), (count,)).tolist()]


def sources(lists: Lists, shares: dict[str, float], swapped: Collection[str]) -> list[Source]:
    """A set counts for 1 unless it has a share. The `swapped` ones come again, with wrong answers."""
    again = {name: with_swapped_answers(lists[name][::SWAPPED_EVERY]) for name in lists if name in swapped}
    own = [Source(name, rows, shares.get(name, 1)) for name, rows in lists.items()]
    return own + [Source(name, rows, SWAPPED_SHARE, swapped=True) for name, rows in again.items() if rows]


def ranking_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The listwise term orders candidates; the pointwise one makes a score mean the same in every list."""
    logits = logits.view_as(labels)
    listwise = F.cross_entropy(logits, labels / labels.sum(1, keepdim=True).clamp(min=1))
    return listwise + F.binary_cross_entropy_with_logits(logits, labels)


def pair_loss(match: Match, labels: Tensor, recipe: Recipe) -> Tensor:
    """Single pairs are made to defeat the plain sum, and are no sample of a search's hits, so they leave it alone."""
    logits = (match.logit + match.difference).detach() - match.difference
    return F.binary_cross_entropy_with_logits(logits, labels[:, 0], pos_weight=torch.tensor(recipe.duplicate_weight))


def spelling_loss(match: Match, labels: Tensor, source: Source) -> Tensor:
    """Of other sets only the search's wrong hits count. Look-alikes are spelt alike, and left to the difference."""
    flat = labels.flatten()
    weight = None if source.name in SAME_TEXT_SETS else 0.2 * (1 - flat) * (labels.shape[1] > 1)
    return F.binary_cross_entropy_with_logits(match.spelling_logit, flat, weight=weight)


def loss(match: Match, lists: list[Shortlist], source: Source, recipe: Recipe) -> Tensor:
    labels = torch.tensor([row.labels for row in lists], dtype=torch.float32)
    total = spelling_loss(match, labels, source)
    if labels.shape[1] == 1:
        return total + pair_loss(match, labels, recipe)
    # Lists rank by meaning alone. Otherwise the difference would learn to rank these sets, and harm other archives.
    total = total + ranking_loss(match.by_meaning[:, 0], labels)
    total = total + 0.25 * ranking_loss(match.by_meaning[:, 1], labels)
    total = total + recipe.restraint * match.correction.square().mean()
    total = total + recipe.difference_restraint * (match.difference @ labels.flatten()) / labels.sum()
    # This teaches the gate to fall back on the questions when the answer is someone else's.
    answered = torch.tensor([float(bool(answer)) for row in lists for answer in row.answers])
    own = answered * (not source.swapped)
    return total + F.binary_cross_entropy(match.answer_fits, own, weight=answered * (2 if source.swapped else 0.25))


def fit(model: Match2, texts: Texts, data: list[Source], recipe: Recipe) -> Match2:
    """Draws from PyTorch's global generator, which the caller seeds. The first source sets the similarities' scales."""
    texts.add(row for source in data for row in source.lists)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, recipe.learning_rate, recipe.steps, pct_start=0.1)
    model.train()
    with torch.no_grad():
        model(*texts.pairs(data[0].draw(2000)))
    for _ in range(recipe.steps):
        drawn = [source.draw(recipe.pairs_per_set) for source in data]
        match = model(*texts.pairs([row for lists in drawn for row in lists]))
        sizes = [sum(len(row.labels) for row in lists) for lists in drawn]
        parts = map(Match._make, zip(*(output.split(sizes) for output in match), strict=True))
        total = recipe.weight_restraint * torch.cat([model.direct_weights, model.bridge_weights]).square().sum()
        for source, lists, part in zip(data, drawn, parts, strict=True):
            total = total + source.share * loss(part, lists, source, recipe)
        optimizer.zero_grad()
        total.backward()
        optimizer.step()
        schedule.step()
    return model.eval()

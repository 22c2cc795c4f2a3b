"""The measures by which a model is chosen."""

import math
from collections.abc import Sequence
from statistics import mean

import torch
from torch import Tensor

from ..data.shortlists import Shortlist
from .examples import Texts
from .model import Match2

LISTS_AT_ONCE = 32


def discounted_gain(ranked: Sequence[float]) -> float:
    return sum(label / math.log2(i + 2) for i, label in enumerate(ranked[:10]))


class Scored:
    """Lists with a logit for each candidate. Lists of one candidate each are labelled pairs."""

    def __init__(self, logits: Tensor, lists: Sequence[Shortlist]) -> None:
        self.logits, self.lists = logits, lists
        self.labels = torch.tensor([label for row in lists for label in row.labels], dtype=torch.float32)
        self.are_pairs = len(self.labels) == len(lists)

    def by_list(self) -> list[tuple[Tensor, Tensor]]:
        sizes = [len(row.labels) for row in self.lists]
        return list(zip(self.logits.split(sizes), self.labels.split(sizes), strict=True))

    def ndcg10(self) -> list[float]:
        ranked = (labels[logits.argsort(descending=True, stable=True)].tolist() for logits, labels in self.by_list())
        return [100 * discounted_gain(labels) / discounted_gain(sorted(labels, reverse=True)) for labels in ranked]

    def replies(self) -> tuple[Tensor, Tensor]:
        """A bot gives each list's best candidate, and is asked again with the duplicates taken out.

        Returns the logits of its replies, best first, and which of them are right.
        """
        lists = self.by_list()
        lists += [(logits[labels == 0], labels[labels == 0]) for logits, labels in lists if not labels.all()]
        # Among equal logits a wrong reply comes first, so that a tie earns nothing.
        best = sorted((max(zip(x.tolist(), (1 - labels).tolist(), strict=True)) for x, labels in lists), reverse=True)
        logits, wrong = torch.tensor(best, dtype=torch.float64).T
        return logits, 1 - wrong.float()

    def measures(self) -> list[float]:
        """Returns nDCG@10 and the average precision of the replies; for pairs, the area under the ROC curve."""
        if self.are_pairs:
            margins = self.logits[self.labels > 0][:, None] - self.logits[self.labels == 0]
            return [50 * (1 + float(margins.sign().mean()))]
        _, right = self.replies()
        precisions = right.cumsum(0) / torch.arange(1, len(right) + 1)
        return [mean(self.ndcg10()), 100 * float(precisions @ right) / len(self.lists)]

    def decisions(self, thresholds: Tensor) -> Tensor:
        """Returns, for each threshold on the logits, the F1 of the replies; for pairs, the balanced accuracy."""
        logits, right = (self.logits, self.labels) if self.are_pairs else self.replies()
        accepted = (logits >= thresholds[:, None]).float()
        if self.are_pairs:
            return (accepted @ right / right.sum() + (1 - accepted) @ (1 - right) / (1 - right).sum()) / 2
        return 2 * (accepted @ right) / (accepted.sum(1) + len(self.lists))


@torch.no_grad()
def score(model: Match2, texts: Texts, lists: Sequence[Shortlist]) -> Scored:
    texts.add(lists)
    batches = (lists[start : start + LISTS_AT_ONCE] for start in range(0, len(lists), LISTS_AT_ONCE))
    return Scored(torch.cat([model(*texts.pairs(batch)).logit for batch in batches]), lists)

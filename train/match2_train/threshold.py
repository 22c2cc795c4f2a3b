"""Chooses the score from which a candidate counts as a duplicate."""

import torch

from .dataset import Dataset
from .fit import score
from .model import Match2


@torch.no_grad()
def best_threshold(model: Match2, data: Dataset) -> float:
    """Returns the threshold, in steps of 0.01, with the best mean F1 over the development sets."""
    thresholds = torch.arange(1, 100) / 100
    f1 = torch.zeros_like(thresholds)
    for rows in data.development.values():
        scores = torch.cat([score(model, data, [row], lambda answer: answer).logit.sigmoid() for row in rows])
        labels = torch.tensor([label for row in rows for label in row.labels])
        accepted = scores >= thresholds[:, None]
        f1 += 2 * (accepted & labels).sum(1) / (accepted.sum(1) + labels.sum())
    return round(float(thresholds[f1.argmax()]), 2)

"""Makes a score mean roughly a probability, and chooses the score from which a candidate counts as a duplicate."""

import logging
from collections.abc import Iterable
from statistics import mean

import torch
from torch import Tensor
from torch.nn import functional as F

from ..data.shortlists import Shortlist
from .evaluate import Scored, score
from .examples import Texts
from .model import Match2

log = logging.getLogger(__name__)


def calibrate(model: Match2, texts: Texts, development: Iterable[list[Shortlist]]) -> float:
    """Rescales the model's output on the development sets, which changes no ranking, and returns its threshold."""
    model.calibration = torch.tensor([1.0, 0.0])
    slope, shift, threshold = calibration([score(model, texts, lists) for lists in development])
    log.info("calibration: %.2f × logit + %.2f, and a threshold of %.2f", slope, shift, threshold)
    model.calibration = torch.tensor([slope, shift])
    return threshold


def calibration(sets: list[Scored]) -> tuple[float, float, float]:
    """Returns the logits' slope and shift, and the threshold, in steps of 0.01, that decides best on the mean set."""
    # Half of a set of pairs are duplicates, and a score is to be a probability among a search's hits.
    slope, shift = platt_scaling([(hits.logits, soft_labels(hits.labels)) for hits in sets if not hits.are_pairs])
    thresholds = torch.arange(1, 100) / 100
    quality = torch.stack([scored.decisions((thresholds.logit() - shift) / slope) for scored in sets]).nanmean(0)
    return slope, shift, (int(quality.argmax()) + 1) / 100


def soft_labels(labels: Tensor) -> Tensor:
    """Platt's own targets. With hard ones, a few lists without a mistake would push every score to 0 or 1."""
    duplicates = labels.sum()
    return torch.where(labels > 0, (duplicates + 1) / (duplicates + 2), 1 / (len(labels) - duplicates + 2))


def platt_scaling(sets: list[tuple[Tensor, Tensor]]) -> tuple[float, float]:
    """Returns the slope, always positive, and the shift with the least cross-entropy. Each set counts the same."""
    log_slope, shift = torch.zeros((), requires_grad=True), torch.zeros((), requires_grad=True)
    optimizer = torch.optim.LBFGS([log_slope, shift], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        losses = [
            F.binary_cross_entropy_with_logits(log_slope.exp() * logits + shift, labels) for logits, labels in sets
        ]
        total = torch.stack(losses).mean()
        total.backward()
        return total

    optimizer.step(loss)
    return log_slope.exp().item(), shift.item()


def best_threshold(sets: list[tuple[Tensor, Tensor]]) -> float:
    """Returns the threshold, in steps of 0.01, with the best mean F1."""

    def f1(accepted: Tensor, labels: Tensor) -> float:
        return float(2 * (accepted * labels).sum() / (accepted.sum() + labels.sum()))

    thresholds = [step / 100 for step in range(1, 100)]
    return max(thresholds, key=lambda threshold: mean(f1(scores >= threshold, labels) for scores, labels in sets))

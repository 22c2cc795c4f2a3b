"""Makes a score mean roughly a probability, and chooses the score from which a candidate counts as a duplicate."""

import logging
from collections.abc import Iterable
from statistics import mean

import torch
from torch import Tensor
from torch.nn import functional as F

from .evaluate import score
from .examples import Examples
from .model import Match2

log = logging.getLogger(__name__)


def calibrate(model: Match2, development: Iterable[Examples]) -> float:
    """Rescales the model's output on the development sets, which changes no ranking, and returns its threshold."""
    sets = [(score(model, examples).logit, examples.labels) for examples in development]
    slope, shift = platt_scaling(sets)
    log.info("calibration: %.2f × logit + %.2f", slope, shift)
    last = model.mlp[-1]
    last.load_state_dict(
        {"weight": slope * last.get_parameter("weight"), "bias": slope * last.get_parameter("bias") + shift}
    )
    return best_threshold([((slope * logits + shift).sigmoid(), labels) for logits, labels in sets])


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

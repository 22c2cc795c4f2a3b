"""Tunes the question encoder with low-rank adapters, so that duplicates come closer than the search's other hits."""

import logging
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..data.shortlists import Shortlist
from ..resume import fingerprint, save
from .encoder import Encoder

COSINE_SCALE = 50  # the encoder's cosines lie in a narrow band
SAVE_EVERY = 20
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tuning:
    rank: int = 4
    lists_per_step: int = 24
    learning_rate: float = 1e-3
    passes: int = 1


class Adapter(nn.Module):
    """A low-rank change to a linear layer, which starts as none."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))


def add_change(adapter: Adapter, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return output + F.linear(F.linear(inputs[0], adapter.down), adapter.up)


def loss(encoder: Encoder, lists: Sequence[Shortlist], rng: random.Random) -> Tensor:
    """Each query must pick its duplicate from one other hit of its own, and from the batch's other questions."""
    duplicates = [{q for q, label in zip(row.questions, row.labels, strict=True) if label} for row in lists]
    others = [sorted(set(row.questions) - own) for row, own in zip(lists, duplicates, strict=True)]
    chosen = [rng.choice(sorted(own)) for own in duplicates] + [rng.choice(rest) for rest in others if rest]
    questions = list(dict.fromkeys(chosen))
    vectors = encoder.pooled_with_gradients([row.query for row in lists] + questions)
    logits = COSINE_SCALE * vectors[: len(lists)] @ vectors[len(lists) :].T
    # A query's other duplicates, and the query itself where it is archived, are not wrong answers.
    unfair = [
        [question != right and (question in own or question == row.query) for question in questions]
        for row, own, right in zip(lists, duplicates, chosen, strict=False)
    ]
    targets = torch.tensor([questions.index(right) for right in chosen[: len(lists)]], device=logits.device)
    return F.cross_entropy(logits.masked_fill(torch.tensor(unfair, device=logits.device), -torch.inf), targets)


def tune(encoder: Encoder, lists: Sequence[Shortlist], tuning: Tuning, work: Path, seed: int = 0) -> dict[str, Tensor]:
    """Returns the adapters' factors, as `NAME.up` and `NAME.down`. An interrupted run resumes from `work`."""
    rng, size = random.Random(seed), tuning.lists_per_step
    shuffled = [row for _ in range(tuning.passes) for row in rng.sample(lists, len(lists))]
    batches = [shuffled[start : start + size] for start in range(0, len(shuffled), size)]
    earlier = [factor.tobytes() for factors in encoder.weights.adapters.values() for factor in factors]
    path = work / f"tuning-{fingerprint((encoder.pretrained, encoder.config, earlier, asdict(tuning), batches))}.pt"
    run: dict[str, Any] = torch.load(path) if path.exists() else {"step": 0}
    if run["step"] == len(batches):
        return dict(run["factors"])

    torch.manual_seed(seed)
    layers = {name: layer for name, layer in encoder.module.named_modules() if isinstance(layer, nn.Linear)}
    adapters = {name: Adapter(layer, tuning.rank).to(encoder.device) for name, layer in layers.items()}
    factors = {f"{name}.{part}": p for name, adapter in adapters.items() for part, p in adapter.named_parameters()}
    optimizer = torch.optim.AdamW(factors.values())
    if run["step"]:
        optimizer.load_state_dict(run["optimizer"])
        for name, factor in factors.items():
            factor.data.copy_(run["factors"][name])
    hooks = [layers[name].register_forward_hook(partial(add_change, adapter)) for name, adapter in adapters.items()]
    for step, batch in enumerate(batches[run["step"] :], run["step"] + 1):
        done = step / (len(batches) + 1)
        optimizer.param_groups[0]["lr"] = tuning.learning_rate * min(done / 0.1, (1 - done) / 0.9)
        optimizer.zero_grad()
        (value := loss(encoder, batch, random.Random(step))).backward()
        nn.utils.clip_grad_norm_(factors.values(), 1)
        optimizer.step()
        if step % SAVE_EVERY == 0 or step == len(batches):
            log.info("Tuning the question encoder: step %d of %d, loss %.2f", step, len(batches), value.item())
            learned = {name: factor.detach().cpu() for name, factor in factors.items()}
            save({"step": step, "factors": learned, "optimizer": optimizer.state_dict()}, path)
    for hook in hooks:
        hook.remove()
    return learned


def with_adapters(encoder: Encoder, factors: dict[str, Tensor], strength: float) -> Encoder:
    """Returns the encoder with that share of a tuning added to the adapters that it has.

    Half of it keeps most of the gain in the fields that it saw, and loses little elsewhere.
    """
    adapters = dict(encoder.weights.adapters)
    for name in (name.removesuffix(".up") for name in factors if name.endswith(".up")):
        up, down = (strength * factors[f"{name}.up"]).half().numpy(), factors[f"{name}.down"].half().numpy()
        if earlier := adapters.get(f"{name}.weight"):
            up, down = np.concatenate([earlier[0], up], 1), np.concatenate([earlier[1], down])
        adapters[f"{name}.weight"] = up, down
    return Encoder(encoder.pretrained, encoder.config, adapters)

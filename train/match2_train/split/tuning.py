"""Tunes an encoder with low-rank adapters, so that texts that belong together come closer than the rest of a batch."""

import logging
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..data.shortlists import Shortlist
from ..progress import progress
from ..resume import fingerprint, save
from .encoder import Encoder

SAVE_EVERY = 20
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tuning:
    rank: int = 4
    learning_rate: float = 1e-3
    cosine_scale: float = 50  # The question encoder's cosines lie in a narrow band.
    frozen_layers: int = 0


class Batch(NamedTuple):
    """Texts as token ids. Query i must pick target i; any further targets are wrong for all queries."""

    queries: Sequence[Sequence[int]]
    targets: Sequence[Sequence[int]]
    also_right: list[tuple[int, int]]  # a query and another target, which must not count as wrong


def contrastive_loss(queries: Tensor, targets: Tensor, also_right: list[tuple[int, int]], scale: float) -> Tensor:
    """Of unit vectors. Where each target has a query, it must pick that too."""
    logits, right = scale * queries.float() @ targets.float().T, torch.arange(len(queries), device=queries.device)
    logits[tuple(torch.tensor(also_right, dtype=torch.long).view(-1, 2).T)] = -torch.inf
    directions = [logits, logits.T] if len(queries) == len(targets) else [logits]
    return torch.stack([F.cross_entropy(direction, right) for direction in directions]).mean()


def list_batches(encoder: Encoder, lists: Sequence[Shortlist], size: int = 24) -> list[Batch]:
    """Each query must pick its duplicate from one other hit of its own, and from the batch's other questions."""
    rng = random.Random(0)

    def batch(rows: list[Shortlist]) -> Batch:
        duplicates = [{q for q, label in zip(row.questions, row.labels, strict=True) if label} for row in rows]
        others = [sorted(set(row.questions) - own) for row, own in zip(rows, duplicates, strict=True)]
        targets = [rng.choice(sorted(own)) for own in duplicates] + [rng.choice(rest) for rest in others if rest]
        also_right = [
            (i, j)
            for i, row in enumerate(rows)
            for j, target in enumerate(targets)
            if i != j and (target in duplicates[i] or target == row.query)
        ]
        ids = [tokens.ids for tokens in encoder.tokenize([row.query for row in rows] + targets)]
        return Batch(ids[: len(rows)], ids[len(rows) :], also_right)

    shuffled = rng.sample(lists, len(lists))
    return [batch(shuffled[start : start + size]) for start in range(0, len(shuffled), size)]


class Adapter(nn.Module):
    """A low-rank change to a linear layer, which starts as none."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))


def add_change(adapter: Adapter, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return output + F.linear(F.linear(inputs[0], adapter.down), adapter.up)


def has_bfloat16(device: torch.device) -> bool:
    """Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def tune(encoder: Encoder, batches: Sequence[Batch], tuning: Tuning, work: Path, seed: int = 0) -> dict[str, Tensor]:
    """Returns the adapters' factors, as `NAME.up` and `NAME.down`. An interrupted run resumes from `work`."""
    path = work / f"tuning-{fingerprint((encoder.identity(), tuning, batches, seed))}.pt"
    run: dict[str, Any] = torch.load(path) if path.exists() else {"step": 0}
    if run["step"]:
        log.info("Resuming after step %d of %d", run["step"], len(batches))
    if run["step"] == len(batches):
        return dict(run["factors"])

    torch.manual_seed(seed)
    layers = {
        name: layer
        for name, layer in encoder.module.named_modules()
        if isinstance(layer, nn.Linear)
        and (number := re.search(r"layers?\.(\d+)\.", name))
        and int(number[1]) >= tuning.frozen_layers
    }
    adapters = {name: Adapter(layer, tuning.rank).to(encoder.device) for name, layer in layers.items()}
    factors = {f"{name}.{part}": p for name, adapter in adapters.items() for part, p in adapter.named_parameters()}
    optimizer = torch.optim.AdamW(factors.values(), fused=True)
    if run["step"]:
        optimizer.load_state_dict(run["optimizer"])
        for name, factor in factors.items():
            factor.data.copy_(run["factors"][name])
    hooks = [layers[name].register_forward_hook(partial(add_change, adapter)) for name, adapter in adapters.items()]
    for step, batch in enumerate(progress(batches, "Tuning the encoder", run["step"]), run["step"] + 1):
        done = step / (len(batches) + 1)
        optimizer.param_groups[0]["lr"] = tuning.learning_rate * min(done / 0.1, (1 - done) / 0.9)
        optimizer.zero_grad()
        with torch.autocast(encoder.device.type, torch.bfloat16, enabled=has_bfloat16(encoder.device)):
            vectors = encoder.pooled_with_gradients([*batch.queries, *batch.targets])
        queries, targets = vectors.split([len(batch.queries), len(batch.targets)])
        contrastive_loss(queries, targets, batch.also_right, tuning.cosine_scale).backward()
        nn.utils.clip_grad_norm_(factors.values(), 1)
        optimizer.step()
        if step % SAVE_EVERY == 0 or step == len(batches):
            learned = {name: factor.detach().cpu() for name, factor in factors.items()}
            save({"step": step, "factors": learned, "optimizer": optimizer.state_dict()}, path)
    for hook in hooks:
        hook.remove()
    return learned


def with_adapters(encoder: Encoder, factors: dict[str, Tensor], strength: float) -> Encoder:
    """Returns the encoder with that share of a tuning added to the adapters that it has."""
    adapters = dict(encoder.weights.adapters)
    for name in (name.removesuffix(".up") for name in factors if name.endswith(".up")):
        up, down = (strength * factors[f"{name}.up"]).half().numpy(), factors[f"{name}.down"].half().numpy()
        if earlier := adapters.get(f"{name}.weight"):
            up, down = np.concatenate([earlier[0], up], 1), np.concatenate([earlier[1], down])
        adapters[f"{name}.weight"] = up, down
    tuned = Encoder(encoder.pretrained, encoder.config, adapters)
    tuned.bases = encoder.bases
    return tuned

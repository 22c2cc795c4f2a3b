"""Fits the few numbers that put learned encoders under the default's top layers, and keep its scale of scores."""

import copy
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...data.shortlists import Shortlist
from ..evaluate import score
from ..examples import Texts
from ..model import Match2, Standardize

WEIGHTS = torch.cartesian_prod(*[torch.linspace(0, 1.5, 16)] * 2)
# What suited the forums that were tried. A few hundred lists move the weights only part of the way from there.
USUAL_WEIGHT, RESTRAINT = 0.3, 20
FEWEST_HITS = 10  # Fewer may show far too small a spread, which would magnify the similarity.


@torch.no_grad()
def standardized_inputs(model: Match2, texts: Texts, lists: list[Shortlist]) -> dict[str, Tensor]:
    """Returns the similarities that reach each `Standardize`, where there are enough to have a spread."""
    seen: dict[str, Tensor] = {}
    names = {module: name for name, module in model.named_modules() if isinstance(module, Standardize)}

    def keep(module: Standardize, inputs: tuple[Tensor, Tensor]) -> None:
        seen[names[module]] = inputs[0][inputs[1][:, 0] > 0]

    hooks = [module.register_forward_pre_hook(keep) for module in names]
    texts.add(lists)
    model(*texts.pairs(lists))
    for hook in hooks:
        hook.remove()
    return {name: rows for name, rows in seen.items() if len(rows) >= FEWEST_HITS}


def spread(values: Tensor) -> Tensor:
    return values.std(0) + 1e-3


class Blender:
    """`typical` lists show each model's usual similarities and scores on this archive."""

    def __init__(self, default: Match2, default_texts: Texts, texts: Texts, typical: list[Shortlist]) -> None:
        self.texts, self.typical = texts, typical
        bridge = default_texts.bridge.encoder
        self.start = Match2(replace(default.shape, archive=True), bridge.config.widths).eval()
        self.start.load_state_dict(default.state_dict(), strict=False)
        before = standardized_inputs(default, default_texts, typical)
        after = standardized_inputs(self.start, texts, typical)
        # An archive with hardly any answers may get them later.
        after.setdefault("archive.standardize_answers", after["archive.standardize"])
        for name, now in after.items():
            module = self.start.get_submodule(name)
            assert isinstance(module, Standardize)
            # The default's layers get what they would have got. The new ones get a mean of 0 and a spread of 1.
            usual = (before[name] - module.mean) * module.scale if name in before else None
            module.scale = (1 if usual is None else spread(usual)) / spread(now)
            module.mean = now.mean(0) - (0 if usual is None else usual.mean(0)) / module.scale
        self.usual = by_meaning(default, default_texts, typical)

    def blend(self, lists: list[Shortlist]) -> Match2:
        """Returns the model whose weights rank these lists best."""
        model = self.with_weights(self.best_weights(lists))
        assert model.archive
        now = by_meaning(model, self.texts, self.typical)
        slope = spread(self.usual) / spread(now)
        model.archive.rescale = torch.stack([slope, self.usual.mean() - slope * now.mean()])
        return model

    def with_weights(self, weights: Tensor) -> Match2:
        model = copy.deepcopy(self.start)
        assert model.archive
        model.archive.weights = weights
        return model

    def best_weights(self, lists: list[Shortlist]) -> Tensor:
        """The logits are linear in the weights, but for a few texts that are spelt alike."""
        start, *ends = (score(self.with_weights(w), self.texts, lists).logits for w in [torch.zeros(2), *torch.eye(2)])
        sizes = [len(row.labels) for row in lists]
        terms = pad_sequence(torch.stack([start, *(end - start for end in ends)], 1).split(sizes), batch_first=True)
        labels = pad_sequence([torch.tensor(row.labels, dtype=torch.float32) for row in lists], batch_first=True)
        padding = torch.arange(labels.shape[1]) >= torch.tensor(sizes)[:, None]
        logits = (terms[..., 0] + torch.einsum("lhk,wk->wlh", terms[..., 1:], WEIGHTS)).masked_fill(padding, -1e4)
        shares = labels / labels.sum(1, keepdim=True)
        # Each choice gets its best temperature, or the weights would grow only to sharpen the softmax.
        losses = [
            -(shares * (sharpness * logits).log_softmax(2)).sum((1, 2)) for sharpness in torch.logspace(-0.5, 0.7, 24)
        ]
        return WEIGHTS[
            (torch.stack(losses).amin(0) + RESTRAINT * (WEIGHTS - USUAL_WEIGHT).square().sum(1)).argmin()
        ].clone()


@torch.no_grad()
def by_meaning(model: Match2, texts: Texts, lists: list[Shortlist]) -> Tensor:
    logits: Tensor = model(*texts.pairs(lists)).by_meaning[:, 0]
    return logits

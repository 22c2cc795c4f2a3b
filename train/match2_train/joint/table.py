"""Trains each variant on the same triples, and compares them on the test split as the paper's Tables 3 to 5 do."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ..resume import remembered
from .loop import fit, new_model, score
from .presets import VARIANTS, Settings
from .train import checkpoint_of, of_triples
from .triples import Triple

log = logging.getLogger(__name__)


def metrics(accepted: Tensor, labels: Tensor) -> list[float]:
    """Returns accuracy, precision, recall and F1, in percent."""
    hits, guessed, duplicates = (int(x.sum()) for x in (accepted & labels, accepted, labels))
    accuracy = int((accepted == labels).sum()) / len(labels)
    return [100 * x for x in (accuracy, hits / max(guessed, 1), hits / duplicates, 2 * hits / (guessed + duplicates))]


def p_value(right: Tensor, other_right: Tensor) -> float:
    """The paper's randomization test (Yeh 2000), two-sided. For accuracy it is exactly the sign test."""
    wins, losses = int((right & ~other_right).sum()), int((~right & other_right).sum())
    coin = torch.distributions.Binomial(wins + losses, torch.tensor(0.5, dtype=torch.float64))
    return min(1.0, 2 * coin.log_prob(torch.arange(min(wins, losses) + 1.0, dtype=torch.float64)).exp().sum().item())


def rows_of(base: Settings, variants: list[str], similarities: list[str]) -> dict[str, Settings]:
    """Match² gets a row for each similarity function; the other variants take the first."""
    rows = {}
    for name in variants:
        for similarity in similarities if name == "match2" else similarities[:1]:
            title = VARIANTS[name].title + (f" ({similarity})" if VARIANTS[name].bridge == "patterns" else "")
            rows[title] = replace(base, variant=name, similarity=similarity)
    return rows


def logits_on_test(settings: Settings, splits: dict[str, list[Triple]], checkpoint: Path) -> Tensor:
    model, data = new_model(settings), of_triples(splits)
    fit(model, data.training, data.checks(), checkpoint)
    return score(model, splits["test"])


def paper_table(rows: dict[str, Settings], splits: dict[str, list[Triple]], work: Path) -> str:
    """Returns Markdown. A finished row keeps only its logits on disk, and is not trained again."""
    labels, accepted = torch.tensor([triple.label for triple in splits["test"]]), {}
    for i, (title, settings) in enumerate(rows.items(), 1):
        log.info("%s, model %d of %d", title, i, len(rows))
        checkpoint = checkpoint_of(settings, splits, work)
        compute = partial(logits_on_test, settings, splits, checkpoint)
        accepted[title] = remembered(checkpoint.with_suffix(".test.pt"), compute) >= 0
        checkpoint.unlink(missing_ok=True)
    first, base = next(iter(rows.items()))
    sizes = ", ".join(f"{len(triples)} {name}" for name, triples in splits.items())
    lines = [
        f"{base.encoder.repository}; {base.steps} steps of {base.batch}; seed {base.seed}. Triples: {sizes}.",
        "",
        f"| Model | Accuracy | Precision | Recall | F1 | p, accuracy against {first} |",
        "|---|---|---|---|---|---|",
    ]
    for title, guesses in accepted.items():
        p = "" if title == first else f"{p_value(guesses == labels, accepted[first] == labels):.3g}"
        lines.append(f"| {title} | {' | '.join(f'{figure:.2f}' for figure in metrics(guesses, labels))} | {p} |")
    return "\n".join(lines) + "\n"

"""Compares a trained model with the default on held-back lists."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import mean

import numpy as np
import torch

from ..evaluate import Scored

RESAMPLES = 2000
FEWEST_CLUSTERS = 10  # below this a bootstrap's interval is too narrow to trust


@dataclass(frozen=True)
class Row:
    ndcg: float
    precision: float | None = None
    recall: float | None = None


@dataclass(frozen=True)
class Verdict:
    queries: dict[str, int]
    rows: dict[str, Row]
    gain: float
    interval: tuple[float, float] | None

    def conclusion(self) -> str:
        if self.interval is None:
            return (
                f"It is no better than the default, as far as so few held-back questions show ({self.gain:+.1f} "
                f"nDCG@10, from fewer than {FEWEST_CLUSTERS} clusters). Keep the default."
            )
        low, high = self.interval
        change = f"{self.gain:+.1f} nDCG@10, 95% interval {low:+.1f} to {high:+.1f}"
        if low > 0:
            return f"It is better than the default: {change}."
        return f"It is {'worse' if high < 0 else 'no better'} than the default: {change}. Keep the default."

    def __str__(self) -> str:
        queries = " and ".join(f"{count} {kind}" for kind, count in self.queries.items())
        lines = [f"On {queries} held-back queries:", f"{'':12}{'nDCG@10':>9}{'precision':>11}{'recall':>8}"]
        for name, row in self.rows.items():
            decisions = "" if row.recall is None else f"{row.precision:11.1f}{row.recall:8.1f}"
            lines.append(f"{name:12}{row.ndcg:9.1f}{decisions}")
        return "\n".join([*lines, self.conclusion()])


def row_of(scored: Scored, threshold: float) -> Row:
    accepted = scored.logits.sigmoid() >= threshold
    right = 100 * float(scored.labels[accepted].sum())
    measures = mean(scored.ndcg10()), right / max(1, int(accepted.sum())), right / int(scored.labels.sum())
    return Row(*(round(measure, 1) for measure in measures))


def interval(gains: list[float], clusters: list[int]) -> tuple[float, float] | None:
    """Resamples whole clusters: queries with the same duplicates succeed and fail together."""
    groups = defaultdict(list)
    for gain, cluster in zip(gains, clusters, strict=True):
        groups[cluster].append(gain)
    if len(groups) < FEWEST_CLUSTERS:
        return None
    sums, sizes = np.array([(sum(group), len(group)) for group in groups.values()]).T
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    low, high = np.quantile(sums[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])
    return round(float(low), 2), round(float(high), 2)


def compare(
    kinds: dict[str, int],
    clusters: list[int],
    default: tuple[Scored, float],
    own: tuple[Scored, float],
) -> Verdict:
    """Each model comes as its scores and its threshold."""
    gains = [ours - theirs for ours, theirs in zip(own[0].ndcg10(), default[0].ndcg10(), strict=True)]
    rows = {
        "no rerank": Row(round(mean(Scored(torch.zeros_like(own[0].logits), own[0].lists).ndcg10()), 1)),
        "default": row_of(*default),
        "this model": row_of(*own),
    }
    return Verdict(kinds, rows, round(mean(gains), 2), interval(gains, clusters))

"""Compares a trained model with the default on held-back lists, and says what that does and does not show."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from .lists import LABELLED, STAND_IN, Judged

RESAMPLES = 2000
FEWEST_CLUSTERS = 10  # below this a bootstrap's interval is too narrow to trust
LEAST_GAIN = 0.5
# A few hundred labels cannot prove a gain of one point, so a gain counts if a loss beyond this is ruled out.
# Stand-ins get no such allowance: they resemble the training pairs, and so flatter the model.
TOLERATED_LOSS = 0.5
MODELS = ("no rerank", "default", "this model")
NOT_MEASURED = (
    "A stand-in query is a sentence from a held-back question's own body or answer. Finding its source is not proof "
    "of finding more real duplicates, so test the model with `match2 compare` or an A/B test."
)


@dataclass(frozen=True)
class Verdict:
    queries: dict[str, int]  # by kind
    ndcg: dict[str, list[float]]  # by kind, for each of MODELS
    gain: float
    interval: tuple[float, float]
    better: bool

    def __str__(self) -> str:
        lines = [f"{'nDCG@10 on held-back queries':30}" + "".join(f"{model:>12}" for model in MODELS)]
        for kind, count in self.queries.items():
            lines.append(f"{f'{count} {kind}':30}" + "".join(f"{figure:12.1f}" for figure in self.ndcg[kind]))
        low, high = self.interval
        if self.better:
            outcome = "better" if low > 0 else "probably better"
        else:
            outcome = "worse" if high < 0 else "not clearly better"
        lines.append(
            f"On these it is {outcome} than the default: {self.gain:+.1f}, 95% interval {low:+.1f} to {high:+.1f}."
        )
        if not self.better and self.gain > LEAST_GAIN and low > least_low(self.queries):
            lines.append("It is worse on the labelled queries, which outweigh the stand-ins.")
        if self.better and STAND_IN in self.queries:
            lines.append(NOT_MEASURED)
        return "\n".join(lines)


def least_low(kinds: Collection[str]) -> float:
    """What the interval's lower end must exceed, for queries of these kinds."""
    return 0 if STAND_IN in kinds else -TOLERATED_LOSS


def interval(gains: Sequence[float], clusters: Sequence[int]) -> tuple[float, float]:
    """Resamples whole clusters: queries with the same duplicates succeed and fail together."""
    groups = defaultdict(list)
    for gain, cluster in zip(gains, clusters, strict=True):
        groups[cluster].append(gain)
    sums, sizes = np.array([(sum(group), len(group)) for group in groups.values()]).T
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    low, high = np.quantile(sums[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])
    return round(float(low), 2), round(float(high), 2)


def compare(lists: list[Judged], ndcg: list[list[float]]) -> Verdict:
    """`ndcg` has a figure for each of MODELS and each list. A loss on labels outweighs any gain on stand-ins."""
    gains = [ours - theirs for _, theirs, ours in zip(*ndcg, strict=True)]
    kinds = {kind: [i for i, row in enumerate(lists) if row.kind == kind] for kind in (LABELLED, STAND_IN)}
    means = {kind: [round(mean(model[i] for i in own), 1) for model in ndcg] for kind, own in kinds.items() if own}
    low, high = interval(gains, [row.cluster for row in lists])
    better = mean(gains) > LEAST_GAIN and low > least_low(means) and sum(gains[i] for i in kinds[LABELLED]) >= 0
    return Verdict({kind: len(kinds[kind]) for kind in means}, means, round(mean(gains), 2), (low, high), better)

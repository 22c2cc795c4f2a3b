"""Trains the look-alike head, on the pairs in which it has a say. It needs only the bridge encoder."""

import random
from collections.abc import Iterable, Sequence

import torch
from torch.nn import functional as F

from ..data.shortlists import Lists, Shortlist
from .encodings import Encodings
from .evidence import Question
from .examples import collate
from .look_alike import Comparison, LookAlike, compare

STEPS = 800
PAIRS_PER_STEP = {"written": 24, "swaps": 8, "replacements": 16, "real": 16}
Pair = tuple[str, str, bool]


def pairs_of(lists: Iterable[Shortlist]) -> list[Pair]:
    return [(row.query, *hit) for row in lists for hit in zip(row.questions, row.labels, strict=True)]


def comparison(bridge: Encodings, pairs: Sequence[Pair]) -> Comparison:
    def questions(texts: Sequence[str]) -> Question:
        return Question(meaning=torch.empty(0), **collate([bridge[text] for text in texts]))

    queries, archived, _ = zip(*pairs, strict=True)
    return compare(questions(queries), questions(archived))


def alike(bridge: Encodings, pairs: list[Pair]) -> list[Pair]:
    bridge.add(text for query, question, _ in pairs for text in (query, question))
    batches = (pairs[start : start + 256] for start in range(0, len(pairs), 256))
    return [pair for batch in batches for pair, say in zip(batch, comparison(bridge, batch).alike, strict=True) if say]


def fit_look_alike(bridge: Encodings, lists: Lists) -> LookAlike:
    torch.manual_seed(0)
    rng, head = random.Random(0), LookAlike(bridge.encoder.config.widths)
    sets = {name: alike(bridge, pairs_of(rows)) for name, rows in lists.items()}
    # Most of a search's hits are no duplicates. Drawn as they come, they would teach that nothing is one.
    by_label = {(name, label): [p for p in pairs if p[2] == label] for name, pairs in sets.items() for label in (0, 1)}
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=STEPS)
    for _ in range(STEPS):
        batch = [
            pair
            for (name, _), pairs in by_label.items()
            if pairs
            for pair in rng.choices(pairs, k=PAIRS_PER_STEP[name] // 2)
        ]
        differs = torch.tensor([float(not duplicate) for *_, duplicate in batch])
        optimizer.zero_grad()
        F.binary_cross_entropy_with_logits(head.logit(comparison(bridge, batch)), differs).backward()
        optimizer.step()
        schedule.step()
    return head.eval()

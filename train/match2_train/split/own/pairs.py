"""Draws pairs of texts that are about the same thing: a title, its body, its answer, and its known duplicates."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..encoder import Encoder
from ..text import clean
from ..tuning import Batch
from .archive import Thread

Ids = list[int]
MOST_TOKENS = 200
TITLE_TOKENS = 24


class Tokenized(NamedTuple):
    title: Ids
    details: list[Ids]  # the body and the answer, where it has them
    duplicates: list[Ids]
    cluster: int

    @property
    def pairs(self) -> int:
        return len(self.details) + len(self.duplicates)


def tokenized(threads: list[Thread], encoder: Encoder) -> list[Tokenized]:
    """Leaves out the threads that have a title alone."""

    def ids(text: str) -> Ids:
        cleaned = " ".join(clean(text)[:MOST_TOKENS])
        return list(encoder.tokenizer.encode(cleaned, add_special_tokens=False).ids[:MOST_TOKENS])

    def each(texts: list[str]) -> list[Ids]:
        return [own for own in map(ids, texts) if own]

    every = (Tokenized(ids(t.title), each([t.body, t.answer]), each(t.duplicates), t.cluster) for t in threads)
    return [thread for thread in every if thread.title and thread.pairs]


def excerpt(ids: Ids, length: int, rng: random.Random) -> Ids:
    start = rng.randint(0, max(0, len(ids) - length))
    return ids[start : start + length]


def draw_pair(thread: Tokenized, longest: int, rng: random.Random) -> tuple[Ids, Ids]:
    """Returns a short text that stands for a query, and one of up to `longest` tokens that it should find."""
    title, details = thread.title[:TITLE_TOKENS], thread.details
    if rng.randrange(thread.pairs) >= len(details):
        answer = details[-1] if details and rng.random() < 0.5 else []
        return rng.choice(thread.duplicates)[:longest], (title + answer)[:longest]
    first, *other = rng.sample(details, len(details))
    match rng.randrange(3):
        case 0:
            return title, first[:longest]
        case 1:
            return title, excerpt(first, rng.randint(20, 56), rng)
        case _:  # A rerank compares a query with a question and its answer as one text.
            return excerpt(first, rng.randint(10, 30), rng), (title + (other[0] if other else []))[:longest]


def draw_batch(threads: Sequence[Tokenized], longest: int, rng: random.Random) -> Batch:
    queries, targets = zip(*(draw_pair(thread, longest, rng) for thread in threads), strict=True)
    # A duplicate is no wrong target, and neither is the same canned answer.
    groups = defaultdict[object, list[int]](list)
    for i, (thread, target) in enumerate(zip(threads, targets, strict=True)):
        groups[thread.cluster].append(i)
        groups[tuple(target)].append(i)
    return Batch(queries, targets, [(i, j) for group in groups.values() for i in group for j in group if i != j])

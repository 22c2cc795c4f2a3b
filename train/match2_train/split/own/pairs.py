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
LABEL_WEIGHT = 4  # A known duplicate is drawn that many times as often as an answer.


class Tokenized(NamedTuple):
    title: Ids
    details: list[Ids]  # the body and the answer, where it has them
    duplicates: list[Ids]
    cluster: int

    @property
    def pairs(self) -> int:
        return len(self.details) + LABEL_WEIGHT * len(self.duplicates)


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


def whole_pair(thread: Tokenized, rng: random.Random) -> tuple[Ids, Ids]:
    """Returns a title with its body or answer, or a duplicate with the question that it repeats."""
    title, details = thread.title[:TITLE_TOKENS], thread.details
    if rng.randrange(thread.pairs) < len(details):
        return title, rng.choice(details)
    # A rerank compares a query with the question alone, and with the question and its answer as one text.
    return rng.choice(thread.duplicates), title + rng.choice([[], *details[-1:]])


def varied_pair(thread: Tokenized, rng: random.Random) -> tuple[Ids, Ids]:
    """Also pairs excerpts, which make many passes over an archive worthwhile.

    They would teach an encoder to match names rather than meanings, so they are for word vectors only.
    """
    if rng.random() < 1 / 3 or rng.randrange(thread.pairs) >= len(thread.details):
        return whole_pair(thread, rng)
    first, *other = rng.sample(thread.details, len(thread.details))
    if rng.random() < 1 / 2:
        return thread.title, excerpt(first, rng.randint(20, 60), rng)
    return excerpt(first, rng.randint(10, 30), rng), thread.title + (other[0] if other else [])


def batch_of(threads: Sequence[Tokenized], pairs: Sequence[tuple[Ids, Ids]]) -> Batch:
    queries, targets = zip(*pairs, strict=True)
    # A duplicate is no wrong target, and neither is the same canned answer.
    groups = defaultdict[object, list[int]](list)
    for i, (thread, target) in enumerate(zip(threads, targets, strict=True)):
        groups[thread.cluster].append(i)
        groups[tuple(target)].append(i)
    return Batch(queries, targets, [(i, j) for group in groups.values() for i in group for j in group if i != j])

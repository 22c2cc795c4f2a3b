"""Turns labelled triples into training instances, with the second task's labels and irrelevant answers (3.5)."""

import random
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import cycle, islice
from typing import Any, NamedTuple

import bm25s

from ..data.corpus import words
from .presets import VARIANTS, Settings
from .triples import Triple

# Training takes one duplicate and one other from a group at a time: a shortlist, or a single triple.
Groups = list[list[Triple]]


class Instance(NamedTuple):
    triple: Triple
    answers_query: bool
    answers_question: bool
    r: float


class Answers:
    """The whole answer collection, and the questions that each is known to answer."""

    def __init__(self, triples: list[Triple], top: int) -> None:
        self.texts, self.top = sorted({t.answer for t in triples if t.answer}), top
        self.relevant: dict[str, set[str]] = defaultdict(set)
        for t in triples:
            self.relevant[t.question].add(t.answer)
            if t.label:
                self.relevant[t.query].add(t.answer)

    def irrelevant(self, question: str, relevant: set[str]) -> list[str]:
        """Returns the question's top K answers by BM25, less the relevant ones."""
        hits, _ = self._index.retrieve([words(question) or [""]], k=min(self.top, len(self.texts)), show_progress=False)
        return [self.texts[i] for i in hits[0] if self.texts[i] not in relevant]

    def instance(self, triple: Triple, r: float, sample: random.Random | None = None) -> Instance:
        """With `sample`, the answer is replaced by one that looks right for one of the questions, and is not."""
        for_query, for_question = self.relevant[triple.query], self.relevant[triple.question]
        if not sample:
            return Instance(triple, triple.label, True, r)
        question = sample.choice([triple.query, triple.question])
        # What answers a question answers its duplicate too.
        candidates = self.irrelevant(question, for_query | for_question if triple.label else self.relevant[question])
        if not candidates:
            return self.instance(triple, r)
        answer = sample.choice(candidates)
        labels = answer in for_query, answer in for_question
        return Instance(triple._replace(answer=answer), *labels, r if any(labels) else 0.0)

    @cached_property
    def _index(self) -> Any:
        index = bm25s.BM25(k1=1.2, b=0.75)
        index.index([words(text) or [""] for text in self.texts], show_progress=False)
        return index


def epochs(groups: Groups, rng: random.Random) -> Iterator[Triple]:
    while True:
        for group in rng.sample(groups, len(groups)):
            for label in (True, False):
                if triples := [triple for triple in group if triple.label == label]:
                    yield rng.choice(triples)


def batches(sets: dict[str, Groups], settings: Settings, start: int = 0) -> Iterator[list[Instance]]:
    """Yields the batches from step `start` on. Each set has an equal share, and every variant sees the same pairs."""
    streams = [epochs(groups, random.Random(f"{settings.seed} {name}")) for name, groups in sets.items()]
    triples = islice(map(next, cycle(streams)), start * settings.batch, None)
    answers = Answers([t for groups in sets.values() for group in groups for t in group], settings.top_answers)
    second_task = VARIANTS[settings.variant].bridge == "patterns" and settings.main_ratio < 1
    for step in range(start, settings.steps):
        rng = random.Random(f"{settings.seed} {step}")
        yield [
            answers.instance(triple, settings.main_ratio, rng if rng.random() < settings.irrelevant_share else None)
            if second_task and triple.answer
            else Instance(triple, False, False, 1.0)
            for triple in islice(triples, settings.batch)
        ]

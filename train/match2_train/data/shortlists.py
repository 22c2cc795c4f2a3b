"""Builds lists of candidates as a hybrid search would return them."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import bm25s
import torch
from torch import Tensor

from .corpus import Document, Query, words

ALPHA = 0.75
FUSION_DEPTH = 100


class Shortlist(NamedTuple):
    query: str
    questions: list[str]
    answers: list[str]
    labels: list[bool]

    def first(self, size: int) -> "Shortlist":
        return Shortlist(self.query, self.questions[:size], self.answers[:size], self.labels[:size])


Lists = dict[str, list[Shortlist]]  # by the name of their source
Vectors = Callable[[list[str]], Tensor]  # the search's embedding of each text


def flat(lists: Lists) -> list[Shortlist]:
    return [row for rows in lists.values() for row in rows]


def pair(query: str, question: str, answer: str, duplicate: bool) -> Shortlist:
    return Shortlist(query, [question], [answer], [duplicate])


def shortlist(query: Query, hits: list[Document]) -> Shortlist:
    labels = [hit.id in query.duplicates for hit in hits]
    return Shortlist(query.text, [hit.question for hit in hits], [hit.answer for hit in hits], labels)


def relative_scores(scores: Tensor) -> Tensor:
    """Weaviate's relative score fusion: the best hits scaled to 0..1, the rest 0."""
    top = scores.topk(min(FUSION_DEPTH, len(scores))).values
    return ((scores - top[-1]) / (top[0] - top[-1]).clamp(min=1e-9)).clamp(min=0)


def keywords_of(text: str) -> list[str]:
    """bm25s fails on a query without words, and on an archive without any."""
    return words(text) or ["?"]


def hybrid_hits(embed: Vectors, archive: list[Document], queries: list[Query], size: int) -> Iterator[list[Document]]:
    """Yields each query's first hits."""
    if not archive or not queries:
        return
    vectors = embed([document.question for document in archive])
    keywords = bm25s.BM25(k1=1.2, b=0.75)
    keywords.index([keywords_of(document.question) for document in archive], show_progress=False)
    for start in range(0, len(queries), 500):
        chunk = queries[start : start + 500]
        for query, cosines in zip(chunk, embed([query.text for query in chunk]) @ vectors.T, strict=True):
            bm25 = torch.from_numpy(keywords.get_scores(keywords_of(query.text)))
            fused = ALPHA * relative_scores(cosines) + (1 - ALPHA) * relative_scores(bm25)
            found = (archive[i] for i in fused.topk(min(size + 1, len(archive))).indices.tolist())
            yield [hit for hit in found if hit.id != query.own_id][:size]


def hybrid_shortlists(embed: Vectors, archive: list[Document], queries: list[Query], size: int) -> Iterator[Shortlist]:
    """Yields the first hits of each query that has a duplicate among them.

    A duplicate that the search missed is not added: the model would learn that the least similar hit is the one.
    """
    lists = map(shortlist, queries, hybrid_hits(embed, archive, queries, size))
    return (row for row in lists if any(row.labels))


def judged_shortlists(archive: list[Document], queries: list[Query]) -> Iterator[Shortlist]:
    """Yields a set's own lists, where every candidate has an answer."""
    by_id = {document.id: document for document in archive}
    for query in queries:
        if all(candidate in by_id for candidate in query.candidates):
            yield shortlist(query, [by_id[candidate] for candidate in query.candidates])


def with_swapped_answers(lists: list[Shortlist]) -> list[Shortlist]:
    """Gives each answered question the answer of another question of the same lists, and always the same one."""
    answers = sorted({answer for row in lists for answer in row.answers if answer})
    random.Random(0).shuffle(answers)
    other = dict(zip(answers, answers[1:] + answers[:1], strict=True)) | {"": ""}
    return [row._replace(answers=[other[answer] for answer in row.answers]) for row in lists if any(row.answers)]

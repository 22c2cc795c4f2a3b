"""Searches the archive with held-back queries, as a hybrid search would."""

import random
import re
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ...data.corpus import Document, Query, label_free_queries, words
from ...data.shortlists import Shortlist, Vectors, hybrid_hits, shortlist
from .archive import Archive, title_and_body

LABELLED, STAND_IN = "labelled", "stand-in"
HITS = 8
SEARCHED = 3000  # questions, besides those that a query should find
MOST_LISTS, TYPICAL_LISTS = 400, 60
# Encoding is most of the time that judging takes, so there are fewer lists where questions are long.
MOST_CHARACTERS, FEWEST_LISTS = 400_000, 100
EXCERPT_CHARACTERS = 120


class Judged(NamedTuple):
    kind: str
    cluster: int
    hits: Shortlist


def stand_in(document: Document, rng: random.Random) -> tuple[Query, Document]:
    """Takes a sentence out of the body, or else the answer, to stand for a duplicate. It returns what is left too."""
    title, body = title_and_body(document.question, document.body)
    if asked := label_free_queries([Document(document.id, title, body, "")], rng):
        text = asked[0].text
    else:
        start = (body or document.answer).strip()
        text = re.sub(r"\s\S*$", "", start[:EXCERPT_CHARACTERS]) if len(start) > EXCERPT_CHARACTERS else start
    return Query(text, frozenset([document.id])), replace(document, answer=document.answer.replace(text, ""))


def searched(archive: Archive, queries: list[Query]) -> list[Document]:
    wanted = {name for query in queries for name in sorted(query.duplicates)[:HITS]}
    return [document for i, document in enumerate(archive.documents) if i < SEARCHED or document.id in wanted]


def judged_lists(archive: Archive, embed: Vectors, rng: random.Random) -> list[Judged]:
    """Returns the lists in which the search found a duplicate."""
    stand_ins = [stand_in(document, rng) for document in archive.unlabelled]
    queries = [query for query, _ in stand_ins if words(query.text)]
    remains = {document.id: document for _, document in stand_ins}
    # The rest of a body would give its own sentence away, so stand-ins search titles.
    titles = [titled(remains.get(document.id, document)) for document in searched(archive, queries)]
    lists: list[Judged] = []
    for kind, asked, documents in (
        (LABELLED, archive.labelled, searched(archive, archive.labelled)),
        (STAND_IN, queries, titles),
    ):
        characters = 0
        for query, hits in search(embed, documents, asked):
            most = MOST_LISTS if characters < MOST_CHARACTERS else FEWEST_LISTS
            if any((row := shortlist(query, hits)).labels) and len(lists) < most:
                lists.append(Judged(kind, archive.clusters[min(query.duplicates)], row))
                characters += sum(map(len, row.questions))
    return lists


def typical_lists(archive: Archive, embed: Vectors) -> list[Shortlist]:
    """Asks held-back questions as they are, to show how a model's scores spread. The labels mean nothing."""
    own = [Query(document.question, frozenset(), own_id=document.id) for document in archive.unlabelled]
    asked = list(islice(own + archive.labelled, TYPICAL_LISTS))
    # Where a rerank reads bodies, a query may still be a title alone.
    asked[::2] = [replace(query, text=title_and_body(query.text, "")[0]) for query in asked[::2]]
    return [shortlist(query, hits) for query, hits in search(embed, searched(archive, []), asked)]


def titled(document: Document) -> Document:
    return replace(document, question=title_and_body(document.question, "")[0])


def search(embed: Vectors, documents: list[Document], queries: list[Query]) -> list[tuple[Query, list[Document]]]:
    """Searches by title, which is far quicker to encode than a whole ticket."""
    by_id, titles = {document.id: document for document in documents}, list(map(titled, documents))
    found = hybrid_hits(embed, titles, queries, HITS)
    return [(query, [by_id[hit.id] for hit in hits]) for query, hits in zip(queries, found, strict=True)]

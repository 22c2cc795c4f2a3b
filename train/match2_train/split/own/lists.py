"""Mines each part's lists: a query's hard negatives are the other hits of a hybrid search."""

import random
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ...data.corpus import Document, Query
from ...data.lists import TRAINING_HITS
from ...data.shortlists import Lists, flat, hybrid_shortlists
from ..encodings import Encodings
from .archive import LABELLED, Part, Split

JUDGED_HITS = 20
TRAINING_LISTS = 6000  # of each kind, as are the next two
DEVELOPMENT_LISTS = 600
HELD_BACK_LISTS = 1000
ENOUGH_LABELLED = 30  # lists, to judge by labels alone
ENOUGH_FOR_A_SHARE = 100  # lists, for a kind to be half of every training step


class OwnLists(NamedTuple):
    training: Lists
    development: Lists
    held_back: Lists


def shares(training: Lists) -> Lists:
    """Each step draws as many lists from each set, so a rare kind on its own would be learnt by heart."""
    return training if min(map(len, training.values())) >= ENOUGH_FOR_A_SHARE else {"all": flat(training)}


def both_ways(part: Part) -> Part:
    """Lets an original ask for its archived duplicates too.

    Originals have answers and their duplicates seldom do, so one way alone would teach that having one is what counts.
    """
    archived, labelled = {document.id: document for document in part.documents}, part.queries[LABELLED]
    asking = {query.own_id for query in labelled}
    originals = {
        other: Query(archived[other].question, query.duplicates, own_id=other)
        for query in labelled
        if query.own_id in archived
        for other in sorted(query.duplicates - asking)
    }
    # Some find themselves too, or the model would learn that the same words are never a duplicate.
    queries = [replace(q, own_id=None) if i % 3 == 0 else q for i, q in enumerate([*labelled, *originals.values()])]
    return Part(part.documents, part.queries | {LABELLED: queries})


def mine(split: Split, bridge: Encodings, rng: random.Random) -> OwnLists:
    def search(part: Part, archive: list[Document], hits: int, most: int) -> Lists:
        found = {
            kind: list(islice(hybrid_shortlists(bridge.pooled, archive, rng.sample(asked, len(asked)), hits), most))
            for kind, asked in part.queries.items()
            if asked
        }
        if not any(found.values()):
            raise ValueError(
                f"too few examples: a search does not find the duplicates of enough queries among its first {hits} "
                "hits; check that the labels name the right questions"
            )
        return {kind: rows for kind, rows in found.items() if rows}

    def judging(lists: Lists) -> Lists:
        return {LABELLED: lists[LABELLED]} if len(lists.get(LABELLED, ())) >= ENOUGH_LABELLED else lists

    everything = split.training.documents + split.development.documents + split.held_back.documents
    # Training never sees the other parts' questions, even as negatives. They are searched as a user's would be.
    return OwnLists(
        search(both_ways(split.training), split.training.documents, TRAINING_HITS, TRAINING_LISTS),
        judging(search(split.development, everything, JUDGED_HITS, DEVELOPMENT_LISTS)),
        judging(search(split.held_back, everything, JUDGED_HITS, HELD_BACK_LISTS)),
    )

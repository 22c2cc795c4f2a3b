"""Gives an FAQ's questions other wordings, taken from the queries that the benchmark does not ask."""

import random
from collections import defaultdict
from pathlib import Path

from ..data.corpus import read_rows

SETS = ("vira", "jhu-covid")
# The share of the questions that have wordings, by the suite's name.
SHARES = {"wordings": 1.0, "wordings for half": 0.5}
WORDINGS_EACH = 10

Wordings = dict[str, list[str]]  # by the question's text


def draw_wordings(folder: Path, asked: set[str], share: float) -> Wordings:
    """No wording has the text of a query whose id is among the asked ones."""
    queries, rng = read_rows(folder / "queries.jsonl.gz"), random.Random(0)
    barred = {query["question"].lower() for query in queries if query["id"] in asked}
    known = defaultdict[str, set[str]](set)
    for query in queries:
        for duplicate in query["duplicates"] if query["question"].lower() not in barred else ():
            known[duplicate].add(query["question"])
    drawn = {}
    for document in read_rows(folder / "archive.jsonl.gz"):
        texts = sorted(known[document["id"]])
        rng.shuffle(texts)
        drawn[document["question"]] = texts[:WORDINGS_EACH] if rng.random() < share else []
    return drawn

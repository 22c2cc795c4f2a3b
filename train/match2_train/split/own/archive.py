"""Reads the archive that `match2 train` hands over, and splits it by duplicate cluster."""

import codecs
import json
import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...data.corpus import Document, Query, Row, label_free_queries, words

LABELLED, LABEL_FREE = "labelled", "label-free"
# Of every 20 clusters, 14 train, 3 choose and calibrate, and 3 are held back. The first few reach every part.
ROTATION = "TDHTTTTDHTTTTTDHTTTT"
FEWEST_QUERIES = 50
FEWEST_CLUSTERS = 20
GIANT = 0.25  # of the questions, in one cluster
LONGEST_TEXT = 4000  # characters, far more than the encoder reads; a pasted log would only cost time and memory


@dataclass
class Part:
    documents: list[Document] = field(default_factory=list)
    queries: dict[str, list[Query]] = field(default_factory=lambda: {LABELLED: [], LABEL_FREE: []})


@dataclass
class Split:
    training: Part
    development: Part
    held_back: Part
    unknown_duplicates: int  # labels that name no question of the archive
    cluster_of: dict[str, int]  # by a question's text
    largest_cluster: int  # in questions


def read_archive(path: Path) -> list[Row]:
    rows = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.removeprefix(codecs.BOM_UTF8).strip():
                continue
            try:
                row = {key: value for key, value in json.loads(line).items() if value is not None}
                texts = [row["id"], row["question"], row.get("body", ""), row.get("answer", "")]
                ids = row.get("duplicates", []) + row.get("non_duplicates", [])
                if not all(isinstance(text, str) for text in texts + ids):
                    raise TypeError("ids and texts must be strings")
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise ValueError(
                    f"{path}, line {number}, is not what `match2 import --dry-run` prints ({error}); "
                    "`match2 train` reads other forms"
                ) from error
            rows.append(row | {key: row[key][:LONGEST_TEXT] for key in ("question", "answer") if key in row})
    # So that a file and a collection of the same questions give the same model.
    return sorted(rows, key=lambda row: (row["id"], row["question"]))


def clusters_of(size: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    parents = list(range(size))

    def root(i: int) -> int:
        while parents[i] != i:
            parents[i] = parents[parents[i]]
            i = parents[i]
        return i

    for a, b in links:
        parents[root(a)] = root(b)
    members = defaultdict(list)
    for i in range(size):
        members[root(i)].append(i)
    return list(members.values())


def wording(text: str) -> object:
    return tuple(words(text)) or text


def split_archive(rows: list[Row], rng: random.Random) -> Split:
    """Questions that are linked by labels, or are worded the same, stay in one part, with all their queries."""
    places = {row["id"]: i for i, row in enumerate(rows) if not row.get("query")}
    labels = [(i, places.get(other)) for i, row in enumerate(rows) for other in row.get("duplicates", ())]
    links = [(i, other) for i, other in labels if other is not None and other != i]
    first_worded: dict[object, int] = {}
    twins = [(i, first_worded.setdefault(wording(row["question"]), i)) for i, row in enumerate(rows)]
    unknown = sum(other is None for _, other in labels)
    labelled = {i for i, _ in links}

    clusters = [cluster_part(rows, members, labelled, rng) for members in clusters_of(len(rows), links + twins)]
    check_enough([cluster for cluster in clusters if cluster.documents], unknown)
    rng.shuffle(clusters)
    # Sorted by what they offer, so that each part gets its share of each kind.
    clusters.sort(key=lambda cluster: [not queries for queries in cluster.queries.values()])
    # A giant cluster trains: anywhere else it would decide the threshold or the verdict alone.
    clusters.sort(key=lambda cluster: len(cluster.documents) <= GIANT * len(places))
    parts = {name: Part() for name in "TDH"}
    for i, cluster in enumerate(clusters):
        part = parts[ROTATION[i % len(ROTATION)]]
        part.documents += cluster.documents
        for kind, queries in cluster.queries.items():
            part.queries[kind] += queries
    cluster_of = {document.question: i for i, cluster in enumerate(clusters) for document in cluster.documents}
    return Split(
        parts["T"], parts["D"], parts["H"], unknown, cluster_of, max(len(cluster.documents) for cluster in clusters)
    )


def cluster_part(rows: list[Row], members: list[int], labelled: set[int], rng: random.Random) -> Part:
    archived = [rows[i] for i in members if not rows[i].get("query")]
    documents = [Document(row["id"], row["question"], row.get("body", ""), row.get("answer", "")) for row in archived]
    ids = frozenset(document.id for document in documents)
    worded = {wording(document.question): document.id for document in documents}

    def labelled_query(row: Row) -> Query:
        # A query may be archived too, and finding itself would pass for finding a duplicate.
        own = worded.get(wording(row["question"]), row["id"]) if row.get("query") else row["id"]
        others = row.get("non_duplicates")
        is_own = not row.get("query") or own not in row["duplicates"]
        return Query(row["question"], ids.difference(others) if others else ids, own_id=own if is_own else None)

    asked = dict.fromkeys(labelled_query(rows[i]) for i in members if i in labelled)
    reworded = []
    for i, document in enumerate(documents):
        for query in label_free_queries([document], rng):
            # Where a question includes its body, the sentence that stands for a duplicate must leave it.
            if rest := document.question.replace(query.text, "").strip():
                documents[i] = replace(document, question=rest)
                reworded.append(Query(query.text, ids))
    return Part(documents, {LABELLED: list(asked), LABEL_FREE: reworded})


def check_enough(clusters: list[Part], unknown: int) -> None:
    questions = sum(len(cluster.documents) for cluster in clusters)
    if len(clusters) == 1 and questions > 1:
        raise ValueError(
            f"there is one class only: all {questions} questions are duplicates of one another; "
            "training also needs questions that are not, so check the column of duplicates"
        )
    counts = {kind: sum(len(cluster.queries[kind]) for cluster in clusters) for kind in (LABELLED, LABEL_FREE)}
    asked_about = sum(any(cluster.queries.values()) for cluster in clusters)
    if sum(counts.values()) < FEWEST_QUERIES or asked_about < FEWEST_CLUSTERS:
        raise ValueError(
            f"too few examples: of {questions} questions, {counts[LABELLED]} have a labelled duplicate in the archive "
            f"and {counts[LABEL_FREE]} a body that asks the question in other words, about {asked_about} different "
            f"things. Training needs {FEWEST_QUERIES} such examples, about {FEWEST_CLUSTERS} things; "
            "add duplicates (--duplicates-column, --labels) or bodies (--body-column)"
            + (f". {unknown} labels name an id that is not in the archive" if unknown else "")
        )

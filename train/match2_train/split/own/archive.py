"""Reads the archive that `match2 train` hands over, and holds back a part of it."""

import hashlib
import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...data.corpus import Document, Query, Row, words

# A larger archive is sampled. These bound the memory, and are more than training has time for.
MOST_QUESTIONS, MOST_LABELLED = 30_000, 10_000
LONGEST_TEXT = 2000  # characters, more than the encoders read
HELD_BACK_SHARE, MOST_HELD_BACK = 0.15, 600
HELD_BACK_LABELS = 50  # at the least, while that is no more than half of them
ENOUGH_LABELS = 200  # held back, to judge by them alone
MOST_ABOUT_ONE = 30  # held-back labels of one cluster, so that the reports of an outage leave room for other things


@dataclass
class Thread:
    """An archived question, and all that says what it is about."""

    title: str
    body: str
    answer: str
    cluster: int  # shared with its duplicates, and with questions that are worded the same
    duplicates: list[str] = field(default_factory=list)  # their texts


@dataclass
class Archive:
    documents: list[Document]  # all, with each question as a rerank reads it
    clusters: dict[str, int]  # by a document's id
    training: list[Thread]
    labelled: list[Query]  # held back, as is the next
    unlabelled: list[Document]
    unknown_labels: int  # that name none of the documents


def read_lines(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                row = {key: value for key, value in json.loads(line).items() if value is not None}
                texts = {"question": row["question"], "body": row.get("body", ""), "answer": row.get("answer", "")}
                ids = [row["id"], *row.get("duplicates", []), *row.get("non_duplicates", [])]
                if not all(isinstance(text, str) for text in [*texts.values(), *ids]):
                    raise TypeError("ids and texts must be strings")
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise ValueError(
                    f"{path}, line {number}, is not what `match2 import --dry-run` prints ({error}); "
                    "`match2 train` reads other forms"
                ) from error
            yield row | {key: text[:LONGEST_TEXT] for key, text in texts.items()}


def title_and_body(question: str, body: str) -> tuple[str, str]:
    """A rerank may read the body too, on the lines after the title."""
    title, _, rest = question.partition("\n")
    return title, body or rest


def wording(text: str) -> str:
    return " ".join(words(text)) or text


def wordings_of(rows: list[Row]) -> list[str]:
    """A query that is only the title of an archived question gets that question's wording, body and all."""
    own = [wording(row["question"]) for row in rows]
    archived = [(row, text) for row, text in zip(rows, own, strict=True) if not row.get("query")]
    whole = {wording(title_and_body(row["question"], "")[0]): text for row, text in archived}
    whole |= {text: text for _, text in archived}
    return [whole.get(text, text) for text in own]


def read_sample(path: Path, seed: int) -> list[Row]:
    """Returns rows in an order that the seed and their wordings decide, so that the source's order does not matter.

    Labelled questions, and those that they name, are sampled first.
    """

    def order(row: Row) -> tuple[bytes, str]:
        return hashlib.sha256(ascii((seed, wording(row["question"]))).encode()).digest(), row["id"]

    labelled = heapq.nsmallest(MOST_LABELLED, (row for row in read_lines(path) if row.get("duplicates")), order)
    wanted = {name for row in labelled for name in (row["id"], *row["duplicates"])}

    def priority(row: Row) -> tuple[bool, bool, tuple[bytes, str]]:
        # A query is of no use without the question that it names.
        return row["id"] not in wanted, bool(row.get("query")), order(row)

    return sorted(heapq.nsmallest(MOST_QUESTIONS, read_lines(path), priority), key=order)


def clusters_of(size: int, links: Iterable[tuple[int, int]]) -> list[int]:
    parents = list(range(size))

    def root(i: int) -> int:
        while parents[i] != i:
            parents[i] = parents[parents[i]]
            i = parents[i]
        return i

    for a, b in links:
        parents[root(a)] = root(b)
    return [root(i) for i in range(size)]


def hold_back(rows: list[Row]) -> Archive:
    """Holds back the first rows of each kind. No row that is worded like one of them trains."""
    archived = {row["id"]: i for i, row in enumerate(rows) if not row.get("query")}
    wordings = wordings_of(rows)
    labels = [(i, archived.get(other)) for i, row in enumerate(rows) for other in row.get("duplicates", ())]
    links = [(i, other) for i, other in labels if other is not None and other != i]
    first_worded: dict[str, int] = {}
    twins = [(i, first_worded.setdefault(text, i)) for i, text in enumerate(wordings)]
    # A query that two questions answer does not make them duplicates.
    cluster = clusters_of(len(rows), [link for link in links if not rows[link[0]].get("query")] + twins)
    members, documents, threads = defaultdict(list), {}, {}
    for i in archived.values():
        row = rows[i]
        members[cluster[i]].append(i)
        documents[i] = Document(row["id"], row["question"], row["body"], row["answer"])
        threads[i] = Thread(*title_and_body(row["question"], row["body"]), row["answer"], cluster[i])

    def query(i: int) -> Query:
        row = rows[i]
        named = {cluster[archived[name]] for name in row["duplicates"] if name in archived}
        others = [j for own in sorted(named | {cluster[i]}) for j in members[own]]
        # A query may be archived too, and finding itself would pass for finding a duplicate.
        twin = next((rows[j]["id"] for j in others if wordings[j] == wordings[i]), None)
        own = row["id"] if i in documents else None if twin in row["duplicates"] else twin
        duplicates = {rows[j]["id"] for j in others}.difference(row.get("non_duplicates", ()))
        return Query(row["question"], frozenset(duplicates), own_id=own)

    labelled = {wordings[i]: (i, cluster[other]) for i, other in links}.values()
    share = max(int(HELD_BACK_SHARE * len(labelled)), min(HELD_BACK_LABELS, len(labelled) // 2))
    asked, taken = list[int](), Counter[int]()
    for i, topic in labelled:
        taken[topic] += 1
        if taken[topic] <= MOST_ABOUT_ONE and len(asked) < min(share, MOST_HELD_BACK):
            asked.append(i)
    linked = {i for link in links for i in link}
    described = [i for i, thread in threads.items() if (thread.body or thread.answer) and i not in linked]
    described = list({wordings[i]: i for i in described}.values())  # or one form's title could fill them all
    share = int(HELD_BACK_SHARE * len(described)) if len(asked) < ENOUGH_LABELS else 0
    described = described[: min(share, MOST_HELD_BACK)]

    held_back = {wordings[i] for i in asked + described}
    for i, other in links:
        if wordings[i] not in held_back:
            threads[other].duplicates.append(rows[i]["question"])
    return Archive(
        documents=list(documents.values()),
        clusters={name: cluster[i] for name, i in archived.items()},
        training=[thread for i, thread in threads.items() if wordings[i] not in held_back],
        labelled=list(map(query, asked)),
        unlabelled=[documents[i] for i in described],
        unknown_labels=sum(other is None for _, other in labels),
    )

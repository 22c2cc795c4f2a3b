"""Reads question sets from a data folder, leaving out whatever the benchmark asks."""

import gzip
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Document:
    id: str
    question: str
    body: str
    answer: str


@dataclass(frozen=True)
class Query:
    text: str
    duplicates: frozenset[str]
    candidates: tuple[str, ...] = ()  # the set's own judged list, where it has one
    own_id: str | None = None  # of the query itself, where it is archived too
    body: str = ""


def read_rows(path: Path) -> list[Row]:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing; docs/training.md describes the data folder")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def with_body(row: Row) -> str:
    return f"{row['question']} {row.get('body') or ''}".strip()


def label_free_queries(archive: list[Document], rng: random.Random) -> list[Query]:
    """Lets a question that a body asks in other words stand for a duplicate of its title."""
    queries = []
    for document in archive:
        title = set(words(document.question))
        asked = [
            sentence
            for sentence in re.split(r"(?<=[.?!])\s+|\n", document.body)
            if sentence.endswith("?")
            and 5 <= len(own := set(words(sentence))) <= 30
            and len(own & title) / len(own | title) < 0.6
        ]
        if asked:
            queries.append(Query(rng.choice(asked), frozenset([document.id])))
    return queries


class Corpus:
    """A data folder. No row or query that it returns has the id or the text of a benchmark query."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        asked = read_rows(folder / "shortlists.jsonl.gz")
        asked += [row for path in folder.glob("shortlists-*.jsonl.gz") for row in read_rows(path)]
        self._benchmark_ids = {(row["set"], row["query"]) for row in asked}
        self._benchmark_texts = {
            tuple(words(row["question"]))
            for name in {name for name, _ in self._benchmark_ids}
            for row in read_rows(folder / name / "queries.jsonl.gz")
            if (name, row["id"]) in self._benchmark_ids
        }
        for row in read_rows(folder / "benchmark-pairs.jsonl.gz"):
            self._benchmark_texts |= {tuple(words(row[key])) for key in ("question", "archived_question")}

    def is_benchmark_text(self, text: str) -> bool:
        return tuple(words(text)) in self._benchmark_texts

    def archive(self, name: str) -> list[Document]:
        """Returns the answered questions. SemEval's titles are mere subjects, and its `answer` was picked by label."""
        semeval = name.startswith("semeval")
        return [
            Document(row["id"], with_body(row) if semeval else row["question"], row.get("body") or "", answer)
            for row in self.rows(name, "archive")
            if (answer := row.get("answer_blind" if semeval else "answer"))
        ]

    def queries(self, name: str, splits: set[str] | None = None) -> list[Query]:
        return [
            Query(
                with_body(row) if name.startswith("semeval") else row["question"],
                frozenset(row["duplicates"]),
                tuple(row.get("candidates") or ()),
                own_id=row["id"] if name.startswith("stackexchange") else None,
                body=row.get("body") or "",
            )
            for row in self.rows(name, "queries")
            if row["duplicates"] and (splits is None or row.get("split") in splits)
        ]

    def sample(self, name: str, every: int) -> tuple[list[Document], list[Query]]:
        """Returns the queries, all of their duplicates, and a sample of the other questions that is quick to encode."""
        queries = self.queries(name)
        wanted = {duplicate for query in queries for duplicate in query.duplicates}
        return [row for i, row in enumerate(self.archive(name)) if row.id in wanted or i % every == 0], queries

    def written(self, split: str) -> list[Row]:
        return [row for row in self.rows("written", "questions") if row["split"] == split]

    def labelled_pairs(self, name: str) -> list[tuple[str, str, str, bool]]:
        return [(row["question"], row["archived_question"], "", bool(row["label"])) for row in self._pairs(name)]

    def titles(self, name: str, every: int) -> tuple[list[Document], list[Query]]:
        """Returns titles without answers: every duplicate, and a sample of the rest that is quick to encode."""
        queries, asked = self.queries(name), {row["id"] for row in self.rows(name, "queries") if row["duplicates"]}
        wanted = {duplicate for query in queries for duplicate in query.duplicates}
        rows = [row for row in self.rows(name, "archive") if row["id"] not in asked]
        kept = [row for i, row in enumerate(rows) if row["id"] in wanted or i % every == 0]
        return [Document(row["id"], row["question"], "", "") for row in kept], queries

    def pairs(self) -> tuple[list[Document], list[Query]]:
        """Returns titles without answers: those closed as duplicates are the queries, all others the archive."""
        rows = self._pairs("stackexchange-pairs")
        queries = [
            Query(row["question"], frozenset([row["archived_question"]]), body=row.get("body") or "")
            for row in rows
            if row["label"]
        ]
        bodies = {row[f"{side}question"]: row.get(f"{side}body") or "" for row in rows for side in ("", "archived_")}
        titles = sorted(bodies.keys() - {query.text for query in queries})
        return [Document(title, title, bodies[title], "") for title in titles], queries

    def yahoo(self) -> tuple[list[Document], list[Query]]:
        """Returns titles without answers, and queries whose every candidate was judged."""
        archive = [Document(row["id"], row["question"], "", "") for row in self.rows("yahoo", "archive")]
        return archive, [
            Query(row["question"], frozenset(found), tuple(sorted(found + row["non_duplicates"])))
            for row in self.rows("yahoo", "queries")
            if (found := row["duplicates"])
        ]

    def _pairs(self, name: str) -> list[Row]:
        return [row for row in self.rows(name, "pairs") if not self.is_benchmark_text(row["archived_question"])]

    def rows(self, name: str, kind: str) -> list[Row]:
        return [
            row
            for row in read_rows(self.folder / name / f"{kind}.jsonl.gz")
            if (name, row.get("id")) not in self._benchmark_ids and not self.is_benchmark_text(row["question"])
        ]

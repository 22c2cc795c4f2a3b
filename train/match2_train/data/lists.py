"""Chooses the lists that train the default model, and those by which it is chosen and calibrated."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from .corpus import Corpus, Document, Query, Row, label_free_queries
from .look_alikes import replacements, swaps
from .padding import FOR_DEVELOPMENT, FOR_TRAINING, padded
from .shortlists import Lists, Shortlist, Vectors, hybrid_shortlists, judged_shortlists, pair

TRAINING_HITS = 8
DEVELOPMENT_HITS = 10
LISTS_PER_DUPLICATE = 6
FORUM_QUESTIONS = 7000
# How many lists of a source tune the question encoder, train the layers after it, and choose among models.
# The three share no query: the layers would trust the encoder too much on what it was tuned on.
SIZES = {
    "label-free": (1300, 700, 150),
    "vira": (1400, 800, 0),
    "closed-as-duplicate": (900, 400, 400),
    "written": (600, 500, 0),
}
LONG_LISTS = 200
EDITS_EVERY = 8  # of the edited titles, these train the top layers and not the look-alike head
DEVELOPMENT_LISTS = 300  # of short titles; a third as many where texts are long


class DefaultLists(NamedTuple):
    tuning: Lists
    look_alikes: Lists
    training: Lists
    development: Lists


def spread(lists: Iterator[Shortlist]) -> Iterator[Shortlist]:
    """Keeps a few much-asked questions from deciding a small FAQ's figure."""
    seen: Counter[str] = Counter()
    for row in lists:
        seen[duplicate := row.questions[row.labels.index(True)]] += 1
        if seen[duplicate] <= LISTS_PER_DUPLICATE:
            yield row


def first(count: int, lists: Iterable[Shortlist]) -> list[Shortlist]:
    return list(islice(lists, count))


def divide(name: str, lists: list[Shortlist]) -> list[list[Shortlist]]:
    """Divides a source as SIZES says, or in the same proportions if it is smaller."""
    rows, share = iter(lists), min(1, len(lists) / sum(SIZES[name]))
    return [first(int(size * share), rows) for size in SIZES[name]]


def for_training(lists: Iterable[Shortlist]) -> list[Shortlist]:
    return [hits for row in lists if any((hits := row.first(TRAINING_HITS)).labels)]


def written_pairs(rows: list[Row], distance: str, answered: bool = True) -> list[Shortlist]:
    return [
        pair(row[f"{distance}_{kind}"], row["question"], row["answer"] if answered else "", kind == "duplicate")
        for row in rows
        for kind in ("duplicate", "other")
    ]


def build_lists(corpus: Corpus, vectors: Vectors) -> DefaultLists:
    rng = random.Random(0)

    def search(archive: list[Document], queries: list[Query], hits: int = DEVELOPMENT_HITS) -> Iterator[Shortlist]:
        return hybrid_shortlists(vectors, archive, rng.sample(queries, len(queries)), hits)

    def labelled(name: str, splits: set[str] | None = None, hits: int = DEVELOPMENT_HITS) -> Iterator[Shortlist]:
        return search(corpus.archive(name), corpus.queries(name, splits), hits)

    def as_tickets(archive: list[Document], queries: list[Query], lists: list[Shortlist]) -> list[Shortlist]:
        """Gives the titles of lists their bodies."""
        bodies = {row.question: row.body for row in archive} | {query.text: query.body for query in queries}
        whole = {title: f"{title}\n{body}".strip() for title, body in bodies.items()}
        return [row._replace(query=whole[row.query], questions=[whole[q] for q in row.questions]) for row in lists]

    def with_small_talk(lists: list[Shortlist], sentences: tuple[str, ...]) -> list[Shortlist]:
        return [row._replace(query=padded(row.query, sentences, rng)) for row in lists]

    every_forum = corpus.archive("stackexchange-sites") + corpus.archive("stackexchange-top")
    forums = rng.sample(every_forum, min(len(every_forum), FORUM_QUESTIONS))
    reworded = [query for query in label_free_queries(forums, rng) if not corpus.is_benchmark_text(query.text)]
    closed_archive, closed_queries = corpus.pairs()
    closed = [*search(*corpus.physics()), *search(closed_archive, closed_queries)]
    sources = {
        "label-free": first(sum(SIZES["label-free"]), search(forums, reworded)),
        "vira": first(sum(SIZES["vira"]), labelled("vira", {"train"}, TRAINING_HITS)),
        "closed-as-duplicate": rng.sample(closed, len(closed)),
    }
    tuning, training, development = Lists(), Lists(), Lists()
    for name, lists in sources.items():
        tuning[name], trained, development[name] = divide(name, lists)
        training[name] = for_training(trained)

    written, held_back = corpus.written("train"), corpus.written("dev")
    tuned_on, trained_on = written[: SIZES["written"][0]], written[::-1][: SIZES["written"][1]]
    tuning["written"] = [
        Shortlist(row["question"], [row[f"{distance}_duplicate"], row[f"{distance}_other"]], ["", ""], [True, False])
        for row in tuned_on
        for distance in ("far", "near")
    ]
    training["written"] = written_pairs(trained_on, "far") + written_pairs(trained_on, "near")
    titles = [row.question for row in rng.sample(every_forum, len(every_forum))]
    swapped, replaced = list(swaps(titles)), list(replacements(titles, random.Random(0)))
    training["edits"] = swapped[::EDITS_EVERY] + replaced[::EDITS_EVERY]
    del swapped[::EDITS_EVERY], replaced[::EDITS_EVERY]
    look_alikes = {
        "written": written_pairs(written[: len(written) - len(trained_on)], "near", answered=False),
        "swaps": swapped,
        "replacements": replaced,
        "real": tuning["vira"][::2] + tuning["closed-as-duplicate"] + tuning["label-free"],
    }

    # Long texts: whole tickets on both sides, a body against titles, and small talk on either side.
    unheld = {row.query for row in development["closed-as-duplicate"]}
    asked = [query for query in closed_queries if query.body and query.text not in unheld][::4]
    their_duplicates = {duplicate for query in asked for duplicate in query.duplicates}
    tickets = [row for i, row in enumerate(closed_archive) if row.body and (row.id in their_duplicates or i % 16 == 0)]
    training["tickets"] = as_tickets(tickets, asked, first(LONG_LISTS, search(tickets, asked, TRAINING_HITS)))
    bodies = [Query(row.body, frozenset([row.id])) for row in forums[:LONG_LISTS] if row.body]
    training["bodies"] = list(search(forums, bodies, TRAINING_HITS))
    short = training["label-free"][: LONG_LISTS // 2] + training["vira"][: LONG_LISTS // 2]
    chatty = {row.question: padded(row.question, FOR_TRAINING, rng) for row in corpus.archive("vira")}
    training["small-talk"] = with_small_talk(short, FOR_TRAINING) + [
        row._replace(questions=[chatty[question] for question in row.questions])
        for row in training["vira"][-LONG_LISTS // 2 :]
    ]

    few = DEVELOPMENT_LISTS // 3
    issues = corpus.sample("rust-issues", every=4)
    semeval = judged_shortlists(corpus.archive("semeval2016"), corpus.queries("semeval2016", {"train", "dev"}))
    development |= {
        "vira": first(DEVELOPMENT_LISTS, spread(labelled("vira", {"dev"}, 2 * DEVELOPMENT_HITS))),
        "jhu-covid": first(DEVELOPMENT_LISTS, spread(labelled("jhu-covid", None, 2 * DEVELOPMENT_HITS))),
        "semeval2016": first(few, semeval),
        "yahoo": first(DEVELOPMENT_LISTS // 2, judged_shortlists(*corpus.yahoo())),
        "rust-issues": first(2 * few, search(*issues)),
        "written-far": written_pairs(held_back, "far"),
        "written-near": written_pairs(held_back, "near"),
        "curai-mqp": [pair(*row) for row in corpus.labelled_pairs("curai-mqp")[: 2 * DEVELOPMENT_LISTS]],
    }
    development["rust-tickets"] = as_tickets(*issues, development["rust-issues"][: 2 * few // 3])
    development["small-talk"] = with_small_talk(development["jhu-covid"][:few], FOR_DEVELOPMENT)
    return DefaultLists(tuning, look_alikes, training, development)

"""Chooses the lists that train the default model, and those by which it is chosen and calibrated."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from .corpus import Corpus, Document, Query, Row, label_free_queries
from .look_alikes import additions, padded, replacements, short_slips, slips, swaps
from .noise import FOR_DEVELOPMENT, FOR_TRAINING, cipher, with_typos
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
}
WRITTEN_FOR_TUNING = 600  # rows; the others train the layers after the encoder
LONG_LISTS = 150
NOISY_LISTS = 900  # of each kind of noise
DEVELOPMENT_LISTS = 300  # of short titles; a third as many where texts are long


class DefaultLists(NamedTuple):
    tuning: Lists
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


def written_pairs(rows: list[Row], distance: str) -> list[Shortlist]:
    return [
        pair(row[f"{distance}_{kind}"], row["question"], row["answer"], kind == "duplicate")
        for row in rows
        for kind in ("duplicate", "other")
    ]


def with_queries(lists: list[Shortlist], spoil: Callable[[str, random.Random], str]) -> list[Shortlist]:
    return [row._replace(query=spoil(row.query, random.Random(row.query))) for row in lists]


def in_one_wrapping(row: Shortlist) -> Shortlist:
    """Gives the query's greeting and closing to the first hits that are not its duplicates, which shows nothing."""

    def wrapped(text: str) -> str:
        return FOR_TRAINING.around(text, random.Random(row.query))

    shared = [i for i, label in enumerate(row.labels) if not label][::3]
    questions = [wrapped(text) if i in shared else text for i, text in enumerate(row.questions)]
    return row._replace(query=wrapped(row.query), questions=questions, answers=[""] * len(questions))


def in_another_language(row: Shortlist, rng: random.Random) -> Shortlist:
    table = cipher(rng)
    query, *questions = (text.translate(table) for text in (row.query, *row.questions))
    return Shortlist(query, questions, [""] * len(questions), row.labels)


def finding_itself(row: Shortlist, rng: random.Random) -> Shortlist:
    """Asks a list's duplicate again, mostly with typos."""
    same = row.questions[row.labels.index(True)]
    return row._replace(query=with_typos(same, rng) if rng.random() < 0.8 else same)


def asked_again(row: Shortlist) -> Shortlist:
    """Asks a list's long duplicate again, with typos and without a few words, which shifts all its segments."""
    rng, words = random.Random(row.query), row.questions[row.labels.index(True)].split(" ")
    start = rng.randrange(len(words))
    return row._replace(query=with_typos(" ".join(words[:start] + words[start + rng.randint(0, 6) :]), rng))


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

    every_forum = corpus.archive("stackexchange-sites") + corpus.archive("stackexchange-top")
    forums = rng.sample(every_forum, min(len(every_forum), FORUM_QUESTIONS))
    reworded = [query for query in label_free_queries(forums, rng) if not corpus.is_benchmark_text(query.text)]
    closed_archive, closed_queries = corpus.pairs()
    closed = [
        *search(*corpus.titles("stackexchange-physics-titles", every=40)),
        *search(closed_archive, closed_queries),
    ]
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
    tuned_on = written[: min(WRITTEN_FOR_TUNING, len(written) // 2)]
    tuning["written"] = [
        Shortlist(row["question"], [row[f"{distance}_duplicate"], row[f"{distance}_other"]], ["", ""], [True, False])
        for row in tuned_on
        for distance in ("far", "near")
    ]
    training["written"] = written_pairs([row | {"answer": ""} for row in written[len(tuned_on) :]], "near")
    training["real-duplicates"] = [
        pair(row.query, row.questions[row.labels.index(True)], "", True) for name in sources for row in tuning[name]
    ]
    titles = [row.question for row in rng.sample(every_forum, len(every_forum))]
    training["edits"] = [*swaps(titles), *replacements(titles, rng), *additions(titles[:NOISY_LISTS], rng)]

    real = [row for name in sources for row in training[name]]
    some = [rng.sample(real, min(len(real), NOISY_LISTS)) for _ in range(4)]
    training |= {
        "typos": with_queries(some[0], with_typos),
        "same-title": [finding_itself(row, rng) for row in some[1]],
        "mail": with_queries(some[2], FOR_TRAINING.around),
        "shared-mail": list(map(in_one_wrapping, some[3][:LONG_LISTS])),
        "unknown-language": [in_another_language(row, rng) for row in some[3][-LONG_LISTS:]],
    }

    hit_titles = sorted({question for name in sources for row in training[name] for question in row.questions})
    training["slips"] = list(slips(hit_titles[::2][: 3 * NOISY_LISTS], random.Random(0)))
    training["short-slips"] = list(short_slips(hit_titles[1::8][:NOISY_LISTS], random.Random(0)))
    training["padded"] = list(padded(hit_titles[1::4][: 2 * NOISY_LISTS], random.Random(0)))

    # Long texts: whole tickets on both sides, and a body against titles.
    unheld = {row.query for row in development["closed-as-duplicate"]}
    asked = [query for query in closed_queries if query.body and query.text not in unheld][::4]
    their_duplicates = {duplicate for query in asked for duplicate in query.duplicates}
    tickets = [row for i, row in enumerate(closed_archive) if row.body and (row.id in their_duplicates or i % 16 == 0)]
    training["tickets"] = as_tickets(tickets, asked, first(LONG_LISTS, search(tickets, asked, TRAINING_HITS)))
    training["same-ticket"] = list(map(asked_again, training["tickets"]))
    bodies = [Query(row.body, frozenset([row.id])) for row in forums[:LONG_LISTS] if row.body]
    training["bodies"] = list(search(forums, bodies, TRAINING_HITS))

    few, hits = DEVELOPMENT_LISTS // 3, 2 * DEVELOPMENT_HITS
    issues = corpus.sample("rust-issues", every=4)
    semeval = judged_shortlists(corpus.archive("semeval2016"), corpus.queries("semeval2016", {"train", "dev"}))
    development |= {
        "travel": first(DEVELOPMENT_LISTS, spread(labelled("stackexchange-travel", None, hits))),
        "travel-titles": first(2 * DEVELOPMENT_LISTS, spread(search(*corpus.titles("stackexchange-travel", every=5)))),
        "rust-issues": first(DEVELOPMENT_LISTS, search(*issues, hits)),
        "vira": first(DEVELOPMENT_LISTS, spread(labelled("vira", {"dev"}, hits))),
        "jhu-covid": first(DEVELOPMENT_LISTS, spread(labelled("jhu-covid", None, hits))),
        "semeval2016": first(few // 2, semeval),
        "yahoo": first(DEVELOPMENT_LISTS // 2, judged_shortlists(*corpus.yahoo())),
        "written-far": written_pairs(held_back, "far"),
        "written-near": written_pairs(held_back, "near"),
        "curai-mqp": [pair(*row) for row in corpus.labelled_pairs("curai-mqp")[: 2 * DEVELOPMENT_LISTS]],
    }
    development["rust-tickets"] = as_tickets(*issues, for_training(development["rust-issues"][:few]))
    asked_in_forums = development["travel"] + development["rust-issues"]
    development["typos"] = with_queries(asked_in_forums, with_typos)
    development["mail"] = with_queries(asked_in_forums, FOR_DEVELOPMENT.around)
    return DefaultLists(tuning, training, development)

"""Chooses the lists that train the default model, and those by which it is chosen and calibrated."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ..split.encodings import Encodings
from .corpus import Corpus, Query, label_free_queries
from .shortlists import Lists, Shortlist, hybrid_shortlists, judged_shortlists

TRAINING_HITS = 8
DEVELOPMENT_HITS = 20
LABEL_FREE_LISTS = 3500
VIRA_LISTS = 2100
DEVELOPMENT_LISTS = 400
LISTS_PER_DUPLICATE = 6


def spread(lists: Iterator[Shortlist]) -> Iterator[Shortlist]:
    """Keeps a few much-asked questions from deciding a small FAQ's figure."""
    seen: Counter[str] = Counter()
    for row in lists:
        seen[duplicate := row.questions[row.labels.index(True)]] += 1
        if seen[duplicate] <= LISTS_PER_DUPLICATE:
            yield row


def build_lists(corpus: Corpus, questions: Encodings) -> tuple[Lists, Lists]:
    rng = random.Random(0)

    def shuffled(queries: list[Query]) -> list[Query]:
        return rng.sample(queries, len(queries))

    def labelled(name: str, splits: set[str] | None, size: int) -> Iterator[Shortlist]:
        return hybrid_shortlists(questions, corpus.archive(name), shuffled(corpus.queries(name, splits)), size)

    forums = corpus.archive("stackexchange-sites") + corpus.archive("stackexchange-top")
    reworded = [query for query in label_free_queries(forums, rng) if not corpus.is_benchmark_text(query.text)]
    label_free = hybrid_shortlists(questions, forums, shuffled(reworded), TRAINING_HITS)
    physics = list(hybrid_shortlists(questions, *corpus.physics(), DEVELOPMENT_HITS))
    pairs = list(hybrid_shortlists(questions, *corpus.pairs(), DEVELOPMENT_HITS))
    closed = [row.first(TRAINING_HITS) for row in physics[1::2] + pairs[1::3] + pairs[2::3]]
    training = {
        "label-free": list(islice(label_free, LABEL_FREE_LISTS)),
        "vira": list(islice(labelled("vira", {"train"}, TRAINING_HITS), VIRA_LISTS)),
        "closed-as-duplicate": [row for row in closed if any(row.labels)],
    }
    semeval = judged_shortlists(corpus.archive("semeval2016"), corpus.queries("semeval2016", {"train", "dev"}))
    development = {
        "label-free": list(islice(label_free, DEVELOPMENT_LISTS)),
        "vira": list(islice(spread(labelled("vira", {"dev"}, DEVELOPMENT_HITS)), DEVELOPMENT_LISTS)),
        "jhu-covid": list(islice(spread(labelled("jhu-covid", None, DEVELOPMENT_HITS)), DEVELOPMENT_LISTS)),
        "semeval2016": list(semeval),
        "yahoo": list(islice(judged_shortlists(*corpus.yahoo()), DEVELOPMENT_LISTS)),
        "physics": physics[::2],
        "pairs": pairs[::3],
    }
    return training, development

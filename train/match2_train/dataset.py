"""The default model's training and development lists, encoded once and kept on disk."""

import hashlib
import logging
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar, cast

import torch

from .corpus import Corpus, Query
from .encoder import Encoded, Encoder
from .shortlists import HITS, Shortlist, hybrid_shortlists, judged_shortlists

LIST_SIZE = 8
VIRA_LISTS = 2400
LABEL_FREE_LISTS = 4000
DEVELOPMENT_LISTS = 400
TEXTS_PER_FILE = 2000

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass
class Dataset:
    training: dict[str, list[Shortlist]]
    development: dict[str, list[Shortlist]]
    questions: dict[str, Encoded]  # queries too
    answers: dict[str, Encoded]
    folder: Path  # where this and what is trained from it are kept


def remembered(path: Path, compute: Callable[[], T]) -> T:
    """Computes a value unless an earlier run left it at `path`, so an interrupted run resumes."""
    if not path.exists():
        log.info("computing %s", path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(compute(), unfinished := path.with_suffix(".partial"))
        unfinished.rename(path)
    with torch.serialization.safe_globals([Encoded, Shortlist]):
        return cast(T, torch.load(path))


def build_lists(corpus: Corpus, encoder: Encoder) -> tuple[dict[str, list[Shortlist]], dict[str, list[Shortlist]]]:
    rng = random.Random(0)

    def shuffled(queries: list[Query]) -> list[Query]:
        return rng.sample(queries, len(queries))

    def labelled(name: str, splits: set[str] | None, size: int, count: int) -> list[Shortlist]:
        queries = shuffled(corpus.queries(name, splits))
        return list(islice(hybrid_shortlists(encoder, corpus.archive(name), queries, size), count))

    forums = corpus.archive("stackexchange-sites") + corpus.archive("stackexchange-top")
    stream = hybrid_shortlists(encoder, forums, shuffled(corpus.label_free_queries(forums, rng)), LIST_SIZE)
    training = {
        "label-free": list(islice(stream, LABEL_FREE_LISTS)),
        "vira": labelled("vira", {"train"}, LIST_SIZE, VIRA_LISTS),
    }
    semeval = judged_shortlists(corpus.archive("semeval2016"), corpus.queries("semeval2016", {"train", "dev"}))
    development = {
        "label-free": list(islice(stream, DEVELOPMENT_LISTS)),
        "vira": labelled("vira", {"dev"}, HITS, DEVELOPMENT_LISTS),
        "jhu-covid": labelled("jhu-covid", None, HITS, DEVELOPMENT_LISTS),
        "semeval2016": list(semeval),
    }
    return training, development


def prepare(corpus: Corpus, encoder: Encoder, work: Path) -> Dataset:
    """Also fits the encoder's projection. Only what was computed from the same files and settings is reused."""
    config = encoder.config
    files = [(path.parent.name, path.name, path.stat().st_size) for path in sorted(corpus.folder.rglob("*.jsonl.gz"))]
    recipe = config.layers, config.token_width, config.question_tokens, config.answer_tokens, files
    counts = LIST_SIZE, VIRA_LISTS, LABEL_FREE_LISTS, DEVELOPMENT_LISTS
    work /= hashlib.sha256(repr((recipe, counts)).encode()).hexdigest()[:12]

    training, development = remembered(work / "lists.pt", lambda: build_lists(corpus, encoder))

    def fit_projection() -> torch.Tensor:
        sample = [row for rows in training.values() for row in rows[:1000]]
        encoder.fit_projection(sorted({text for row in sample for text in (row.query, row.answers[-1])}))
        return encoder.project.bases

    encoder.project.bases = remembered(work / "projection.pt", fit_projection)

    def encode(name: str, texts: set[str], limit: int) -> dict[str, Encoded]:
        ordered, encoded = sorted(texts), []
        for start in range(0, len(ordered), TEXTS_PER_FILE):
            compute = partial(encoder.encode, ordered[start : start + TEXTS_PER_FILE], limit, torch.float16)
            encoded += remembered(work / f"{name}-{start}-of-{len(ordered)}.pt", compute)
        return dict(zip(ordered, encoded, strict=True))

    lists = [row for rows in (*training.values(), *development.values()) for row in rows]
    questions = {text for row in lists for text in (row.query, *row.questions)}
    answers = {text for row in lists for text in row.answers}
    return Dataset(
        # A question that stands in both forum sets leaves a list short.
        {name: [row for row in rows if len(row.labels) == LIST_SIZE] for name, rows in training.items()},
        development,
        encode("questions", questions, config.question_tokens),
        encode("answers", answers, config.answer_tokens),
        work,
    )

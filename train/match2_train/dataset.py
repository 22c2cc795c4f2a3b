"""The default model's training and development lists, encoded once and kept on disk."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

import torch

from .corpus import Corpus
from .encoder import Encoded, Encoder
from .lists import build_lists
from .shortlists import Shortlist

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


def fingerprint(settings: object, *sources: str) -> str:
    """Names a result after the settings and the files of this package that it comes from."""
    code = [Path(__file__).with_name(source).read_bytes() for source in sources]
    return hashlib.sha256(repr((settings, code)).encode()).hexdigest()[:12]


def remembered(path: Path, compute: Callable[[], T]) -> T:
    """Computes a value unless an earlier run left it at `path`, so an interrupted run resumes."""
    if not path.exists():
        log.info("computing %s", path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(compute(), unfinished := path.with_suffix(".partial"))
        unfinished.rename(path)
    with torch.serialization.safe_globals([Encoded, Shortlist]):
        return cast(T, torch.load(path))


def prepare(corpus: Corpus, encoder: Encoder, work: Path) -> Dataset:
    """Also fits the encoder's projection. Only what was computed from the same files and settings is reused."""
    config = encoder.config
    files = [(path.parent.name, path.name, path.stat().st_size) for path in sorted(corpus.folder.rglob("*.jsonl.gz"))]
    recipe = config.layers, config.token_width, config.question_tokens, config.answer_tokens, files
    work /= fingerprint(recipe, "corpus.py", "shortlists.py", "lists.py")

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
        training,
        development,
        encode("questions", questions, config.question_tokens),
        encode("answers", answers, config.answer_tokens),
        work,
    )

"""The default model's lists, built once and kept on disk."""

import hashlib
from pathlib import Path

from ..hub import SENTENCE_ENCODER
from ..resume import fingerprint, remembered
from ..split.encoder import BRIDGE_CONFIG, Encoder, Readable
from ..split.encodings import Encodings
from .corpus import Corpus, Document
from .lists import DefaultLists, build_lists
from .shortlists import Shortlist

PROJECTION_SETS = ("stackexchange-sites", "stackexchange-top", "vira")
PROJECTION_DOCUMENTS = 100  # of each set
SOURCES = [f"data/{name}.py" for name in ("corpus", "shortlists", "lists", "look_alikes", "padding")]


def projection_sample(archive: list[Document], documents: int) -> list[Readable]:
    rows = archive[:: max(1, len(archive) // documents)]
    return [text for row in rows for text in (row.question, (row.question, row.answer))]


def default_bridge(corpus: Corpus, work: Path) -> Encodings:
    sample = [
        text for name in PROJECTION_SETS for text in projection_sample(corpus.archive(name), PROJECTION_DOCUMENTS)
    ]
    return Encodings(Encoder(SENTENCE_ENCODER, BRIDGE_CONFIG), work, sample)


def default_lists(data_folder: Path, work: Path) -> DefaultLists:
    """Only lists that the same code made of the same files are reused."""
    corpus = Corpus(data_folder)

    def build() -> list[dict[str, list[tuple[object, ...]]]]:
        parts = build_lists(corpus, default_bridge(corpus, work).pooled)
        return [{name: list(map(tuple, rows)) for name, rows in part.items() if rows} for part in parts]

    files = [
        (path.relative_to(data_folder).as_posix(), hashlib.sha256(path.read_bytes()).hexdigest())
        for path in sorted(data_folder.rglob("*.jsonl.gz"))
    ]
    parts = remembered(work / f"lists-{fingerprint(files, *SOURCES)}.pt", build)
    return DefaultLists(*({name: list(map(Shortlist._make, rows)) for name, rows in part.items()} for part in parts))

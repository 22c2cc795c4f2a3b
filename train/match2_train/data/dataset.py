"""The default model's lists, built once and kept on disk."""

import hashlib
import random
from pathlib import Path
from typing import TypeVar

from ..resume import fingerprint, remembered
from ..split.encoder import Encoder, Readable
from ..split.encodings import Encodings
from ..split.variants import VARIANTS, Variant
from .corpus import Corpus, Document
from .lists import DEVELOPMENT_HITS, DEVELOPMENT_LISTS, DefaultLists, build_lists
from .shortlists import Shortlist, hybrid_shortlists

T = TypeVar("T")
PROJECTION_SETS = ("stackexchange-sites", "stackexchange-top", "vira")
PROJECTION_DOCUMENTS = 100  # of each set
PAIRS_FACTOR = 4
SOURCES = [f"data/{name}.py" for name in ("corpus", "shortlists", "lists", "look_alikes", "noise")]


def projection_sample(archive: list[Document], documents: int) -> list[Readable]:
    rows = archive[:: max(1, len(archive) // documents)]
    return [text for row in rows for text in (row.question, (row.question, row.answer))]


def default_bridge(corpus: Corpus, work: Path, variant: Variant = VARIANTS["match2"]) -> Encodings:
    sets = PROJECTION_SETS + variant.foreign_sets
    sample = [text for name in sets for text in projection_sample(corpus.archive(name), PROJECTION_DOCUMENTS)]
    return Encodings(Encoder(variant.bridge, variant.bridge_config), work, sample)


def default_lists(data_folder: Path, work: Path) -> DefaultLists:
    """Only lists that the same code made of the same files are reused."""
    corpus = Corpus(data_folder)

    def build() -> list[dict[str, list[tuple[object, ...]]]]:
        parts = build_lists(corpus, default_bridge(corpus, work).pooled)
        # PyTorch loads plain tuples safely, but not named ones.
        return [{name: [(*row,) for row in rows] for name, rows in part.items() if rows} for part in parts]

    files = [
        (path.relative_to(data_folder).as_posix(), hashlib.sha256(path.read_bytes()).hexdigest())
        for path in sorted(data_folder.rglob("*.jsonl.gz"))
    ]
    parts = remembered(work / f"lists-{fingerprint(files, *SOURCES)}.pt", build)
    return DefaultLists(*({name: list(map(Shortlist._make, rows)) for name, rows in part.items()} for part in parts))


def variant_lists(data_folder: Path, work: Path, variant: Variant, bridge: Encodings) -> DefaultLists:
    """The default's lists, with those of the variant's own languages, and no more than it can afford."""
    lists, corpus = default_lists(data_folder, work), Corpus(data_folder)
    for name in variant.foreign_sets:
        queries = sample(corpus.queries(name), DEVELOPMENT_LISTS)
        lists.development[name] = list(
            hybrid_shortlists(bridge.pooled, corpus.archive(name), queries, DEVELOPMENT_HITS)
        )
    if not variant.characters:
        return lists
    training, development = (
        {name: within(variant.characters, rows) for name, rows in part.items()}
        for part in (lists.training, lists.development)
    )
    # A few lists of long texts would be noise, and each set counts the same in choosing and calibrating.
    kept = {name: rows for name, rows in development.items() if len(rows) >= min(30, len(lists.development[name]))}
    # Its own languages are what it is for, so they are kept whole.
    kept |= {name: lists.development[name] for name in variant.foreign_sets}
    return lists._replace(training=training, development=kept)


def sample(rows: list[T], size: int) -> list[T]:
    return random.Random(0).sample(rows, min(size, len(rows)))


def within(characters: int, lists: list[Shortlist]) -> list[Shortlist]:
    if len(lists[0].labels) == 1:  # Pairs have few answers to encode, and look-alikes take many to learn.
        characters *= PAIRS_FACTOR
    kept, seen = [], set[str]()
    for row in sample(lists, len(lists)):
        if characters > 0:
            kept.append(row)
            characters -= sum(map(len, new := {row.query, *row.questions} - seen))
            seen |= new
    return kept

"""The default model's training and development lists, built once and kept on disk."""

from pathlib import Path

from ..hub import SENTENCE_ENCODER
from ..resume import fingerprint, remembered
from ..split.encoder import Config, Encoder
from ..split.encodings import Texts
from .corpus import Corpus
from .lists import build_lists
from .shortlists import Lists, Shortlist

PROJECTION_SETS = ("stackexchange-sites", "stackexchange-top", "vira")
PROJECTION_DOCUMENTS = 200  # of each set


def default_texts(corpus: Corpus, work: Path) -> Texts:
    archives = map(corpus.archive, PROJECTION_SETS)
    sample = [row for archive in archives for row in archive[:: max(1, len(archive) // PROJECTION_DOCUMENTS)]]
    return Texts(Encoder(SENTENCE_ENCODER, Config()), [text for r in sample for text in (r.question, r.answer)], work)


def default_lists(data_folder: Path, work: Path) -> tuple[Lists, Lists]:
    """Returns the training and the development lists. Only those from the same files and recipe are reused."""
    corpus = Corpus(data_folder)

    def build() -> list[dict[str, list[tuple[object, ...]]]]:
        parts = build_lists(corpus, default_texts(corpus, work).questions)
        return [{name: list(map(tuple, rows)) for name, rows in part.items()} for part in parts]

    files = [(path.parent.name, path.name, path.stat().st_size) for path in sorted(data_folder.rglob("*.jsonl.gz"))]
    path = work / f"lists-{fingerprint(files, 'data/corpus.py', 'data/shortlists.py', 'data/lists.py')}.pt"
    training, development = (
        {name: list(map(Shortlist._make, rows)) for name, rows in part.items()} for part in remembered(path, build)
    )
    return training, development

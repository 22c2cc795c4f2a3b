"""Encodes each text once, and keeps the results on disk for a resumed run."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from ..progress import progress
from ..resume import fingerprint, remembered, save
from .encoder import Encoded, Encoder, Readable, unit

TEXTS_PER_FILE = 500


class Encodings:
    """What one encoder made of texts. Its projection is fitted to `sample`, unless it has one already."""

    def __init__(self, encoder: Encoder, work: Path, sample: Sequence[Readable] = ()) -> None:
        self.encoder = encoder
        self.folder = work / fingerprint((encoder.identity(), sample), "split/text.py")
        if encoder.config.layers and not encoder.bases:
            encoder.bases = remembered(self.folder / "projection.pt", lambda: encoder.fit_projection(sample))
        self._encoded: dict[Readable, Encoded] = {}
        for path in sorted(self.folder.glob("texts-*.pt")):
            self._load(path)

    def __getitem__(self, text: Readable) -> Encoded:
        return self._encoded[text]

    def add(self, texts: Iterable[Readable]) -> None:
        missing = sorted({text for text in texts if text not in self._encoded}, key=str)
        for start in progress(range(0, len(missing), TEXTS_PER_FILE), f"Encoding {len(missing)} texts"):
            chunk = missing[start : start + TEXTS_PER_FILE]
            encoded = self.encoder.encode(chunk)
            # One tensor for each feature, because thousands of small ones are slow to save and load.
            columns = {}
            for name in {name for text in encoded for name in text}:
                rows = [i for i, text in enumerate(encoded) if name in text]
                arrays = [encoded[i][name] for i in rows]
                columns[name] = rows, list(map(len, arrays)), torch.from_numpy(np.concatenate(arrays))
            path = self.folder / f"texts-{hashlib.sha256(repr(chunk).encode()).hexdigest()[:16]}.pt"
            save((chunk, columns), path)
            self._encoded.update(zip(chunk, encoded, strict=True))

    def pooled(self, texts: Sequence[Readable]) -> torch.Tensor:
        self.add(texts)
        return unit(torch.from_numpy(np.stack([self[text]["sentence"] for text in texts])))

    def _load(self, path: Path) -> None:
        texts, columns = torch.load(path)
        for name, (rows, lengths, values) in columns.items():
            for row, array in zip(rows, np.split(values.numpy(), np.cumsum(lengths)[:-1]), strict=True):
                self._encoded.setdefault(texts[row], {})[name] = array

"""Encodes each text once, and keeps the results on disk for a resumed run."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from ..resume import fingerprint, remembered, save
from .encoder import Encoded, Encoder

TEXTS_PER_FILE = 1000


class Encodings:
    """Texts of one role, cut at `limit` tokens."""

    def __init__(self, encoder: Encoder, limit: int, folder: Path) -> None:
        self._encoder, self._limit, self._folder = encoder, limit, folder
        self._encoded: dict[str, Encoded] = {}
        for path in sorted(folder.glob("*.pt")):
            self._load(path)

    def __getitem__(self, text: str) -> Encoded:
        return self._encoded[text]

    def add(self, texts: Iterable[str]) -> None:
        missing = sorted(set(texts) - self._encoded.keys())
        if not missing:
            return
        with tqdm(total=len(missing), desc=f"encoding {self._folder.name}", unit=" texts", disable=None) as bar:
            for start in range(0, len(missing), TEXTS_PER_FILE):
                chunk = missing[start : start + TEXTS_PER_FILE]
                encoded = self._encoder.encode(chunk, self._limit)
                columns = [torch.from_numpy(np.concatenate(column)) for column in zip(*encoded, strict=True)]
                path = self._folder / f"{hashlib.sha256(repr(chunk).encode()).hexdigest()[:16]}.pt"
                save((chunk, [len(text.ids) for text in encoded], columns), path)
                self._load(path)
                bar.update(len(chunk))

    def pooled(self, texts: Sequence[str]) -> torch.Tensor:
        self.add(texts)
        return torch.from_numpy(np.stack([self[text].pooled for text in texts]))

    def _load(self, path: Path) -> None:
        texts, lengths, (*tokens, pooled) = torch.load(path)
        columns = [np.split(column.numpy(), np.cumsum(lengths)[:-1]) for column in tokens]
        self._encoded.update(zip(texts, map(Encoded, *columns, pooled.view(len(texts), -1).numpy()), strict=True))


class Texts:
    """All that a run encodes. The encoder's projection is fitted to `sample`, unless it has one already."""

    def __init__(self, encoder: Encoder, sample: Sequence[str], work: Path) -> None:
        self.encoder, config = encoder, encoder.config
        origin = [basis.tolist() for basis in encoder.bases] or sample
        self.folder = work / fingerprint((encoder.pretrained, config, encoder.device.type, origin))
        if not encoder.bases:
            encoder.bases = remembered(self.folder / "projection.pt", lambda: encoder.fit_projection(sample))
        self.questions = Encodings(encoder, config.question_tokens, self.folder / "questions")  # queries too
        self.answers = Encodings(encoder, config.answer_tokens, self.folder / "answers")

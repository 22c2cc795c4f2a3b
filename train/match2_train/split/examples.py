"""Turns lists of candidates into batches for the model."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..data.shortlists import Shortlist
from .encoder import Encoded, Encoder
from .encodings import Encodings
from .model import Answer, Question


def collate(texts: Sequence[Encoded]) -> dict[str, Tensor]:
    """Stacks each feature, and pads those that have a row for each segment with zeros."""
    lengths = np.array([len(text["tokens"]) for text in texts])
    mask, batch = np.arange(max(1, lengths.max())) < lengths[:, None], {}
    for name, first in texts[0].items():
        if first.ndim == 1:
            batch[name] = np.stack([text[name] for text in texts])
        else:
            batch[name] = np.zeros((*mask.shape, first.shape[1]), first.dtype)
            batch[name][mask] = np.concatenate([text[name] for text in texts])
    return {name: torch.from_numpy(values) for name, values in batch.items()}


class Texts(NamedTuple):
    """What the model's two encoders made of texts."""

    question: Encodings
    bridge: Encodings

    def encoders(self) -> dict[str, Encoder]:
        return {"question": self.question.encoder, "bridge": self.bridge.encoder}

    def add(self, lists: Iterable[Shortlist]) -> None:
        rows = list(lists)
        questions = [text for row in rows for text in (row.query, *row.questions)]
        self.question.add(questions)
        self.bridge.add([*questions, *(text for row in rows for text in zip(row.questions, row.answers, strict=True))])

    def questions(self, texts: Sequence[str]) -> Question:
        return Question(**collate([self.bridge[text] | {"meaning": self.question[text]["sentence"]} for text in texts]))

    def answers(self, texts: Sequence[tuple[str, str]]) -> Answer:
        return Answer(**collate([self.bridge[text] for text in texts]))

    def pairs(self, lists: Sequence[Shortlist]) -> tuple[Question, Question, Answer]:
        """Returns the model's inputs for every candidate of the lists, whose texts have been added."""
        threads = [thread for row in lists for thread in zip(row.questions, row.answers, strict=True)]
        queries = self.questions([row.query for row in lists for _ in row.labels])
        return queries, self.questions([question for question, _ in threads]), self.answers(threads)

"""Untrained cosines as bundles, to measure Match² against. Only the scale of their scores is fitted."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ..data.shortlists import Lists
from ..export.split import Inputs, export
from .calibrate import calibration
from .encoder import unit
from .encodings import Encodings
from .evaluate import Scored

# The mean and the spread of each encoder's cosines among a search's hits.
QUESTION_COSINES, BRIDGE_COSINES = (0.82, 0.05), (0.5, 0.13)


def standard(x: Tensor, y: Tensor, typical: tuple[float, float]) -> Tensor:
    return ((x * y).sum(1) - typical[0]) / typical[1]


class Cosines(nn.Module):
    """The question encoder's cosine, plus the bridge encoder's with the question and its answer if there is one."""

    slope, shift = 1.0, 0.0

    def forward(self, inputs: Inputs) -> Tensor:
        query, question = (unit(inputs[f"{role}_question_sentence"]) for role in ("query", "question"))
        total = standard(query, question, QUESTION_COSINES)
        if "answer_bridge_sentence" in inputs:
            query, question, thread = (
                unit(inputs[f"{role}_bridge_sentence"]) for role in ("query", "question", "answer")
            )
            thread = thread + (1 - thread.abs().amax(1, keepdim=True).sign()) * question
            total = total + standard(query, thread, BRIDGE_COSINES)
        return self.slope * total + self.shift


def export_cosines(folder: Path, encodings: dict[str, Encodings], development: Lists) -> None:
    """Without development lists, the scores order candidates but are no probabilities."""
    model, sets = Cosines(), []
    for rows in development.values():
        queries = [row.query for row in rows for _ in row.labels]
        threads = [thread for row in rows for thread in zip(row.questions, row.answers, strict=True)]
        inputs = {}
        for name, encoded in encodings.items():
            inputs[f"query_{name}_sentence"] = encoded.pooled(queries)
            inputs[f"question_{name}_sentence"] = encoded.pooled([question for question, _ in threads])
        if "bridge" in encodings:
            inputs["answer_bridge_sentence"] = encodings["bridge"].pooled(threads)
        sets.append(Scored(model(inputs), rows))
    model.slope, model.shift, threshold = calibration(sets) if sets else (1.0, 0.0, 0.5)
    encoders = {name: encoded.encoder for name, encoded in encodings.items()}
    names = " and ".join(encoder.pretrained.repository for encoder in encoders.values())
    with torch.no_grad():
        settings = {"kind": "cosine", "description": f"Untrained cosines of {names}", "threshold": threshold}
        export(folder, encoders, model, ["logit"], settings)

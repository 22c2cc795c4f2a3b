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
from .model import Shape, standard


class Cosines(nn.Module):
    """The question encoder's cosine, plus the bridge encoder's with the question and its answer if there is one."""

    slope, shift = 1.0, 0.0

    def forward(self, inputs: Inputs) -> Tensor:
        total = standard(
            (inputs["query_question_pooled"] * inputs["question_question_pooled"]).sum(1), Shape.question_cosines
        )
        if "answer_bridge_pooled" in inputs:
            query, question, thread = (
                unit(inputs[f"{role}_bridge_pooled"]) for role in ("query", "question", "answer")
            )
            thread = thread + (1 - thread.abs().amax(1, keepdim=True).sign()) * question
            total = total + standard((query * thread).sum(1), Shape.bridge_cosines)
        return self.slope * total + self.shift


def export_cosines(folder: Path, encodings: dict[str, Encodings], development: Lists) -> None:
    """Without development lists, the scores order candidates but are no probabilities."""
    model, sets = Cosines(), []
    for rows in development.values():
        queries = [row.query for row in rows for _ in row.labels]
        threads = [thread for row in rows for thread in zip(row.questions, row.answers, strict=True)]
        inputs = {}
        for name, encoded in encodings.items():
            inputs[f"query_{name}_pooled"] = encoded.pooled(queries)
            inputs[f"question_{name}_pooled"] = encoded.pooled([question for question, _ in threads])
        if "bridge" in encodings:
            inputs["answer_bridge_pooled"] = encodings["bridge"].pooled(threads)
        sets.append(Scored(model(inputs), rows))
    model.slope, model.shift, threshold = calibration(sets) if sets else (1.0, 0.0, 0.5)
    encoders = {name: encoded.encoder for name, encoded in encodings.items()}
    names = " and ".join(encoder.pretrained.repository for encoder in encoders.values())
    with torch.no_grad():
        settings = {"kind": "cosine", "description": f"Untrained cosines of {names}", "threshold": threshold}
        export(folder, encoders, model, ["logit"], settings)

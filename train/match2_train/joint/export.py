"""Exports a trained model as a bundle: its weights, a graph for each BERT, and one that matches their outputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
from safetensors.torch import save_file

from ..export.bundle import write_bundle
from ..export.cross_encoder import export_cross_encoder
from ..export.graph import EncoderGraph, Output
from ..export.precisions import encoder_graphs
from ..export.weights import Weights
from ..hub import WEIGHTS_FILE
from .match_graph import classifier, match_graph
from .model import Match2


@contextmanager
def saved(model: Match2) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        tensors = {name: tensor.cpu() for name, tensor in model.state_dict().items() if tensor.is_floating_point()}
        save_file(tensors, file := Path(folder, WEIGHTS_FILE))
        yield file


def patterns(bert: EncoderGraph, question_tokens: int) -> Output:
    """Each layer's products of the tokens that may be the question's with all tokens. The server cuts P out of them."""
    start, end, axis = (bert.constant([value]) for value in (1, 1 + question_tokens, 1))
    products = [
        bert.op("MatMul", bert.op("Slice", x, start, end, axis), bert.op("Transpose", x, perm=[0, 2, 1]))
        for x in bert.states[1:]
    ]
    stacked = bert.op("Concat", *(bert.op("Unsqueeze", product, axis) for product in products), axis=1)
    return Output(stacked, ["batch", len(products), "rows", "tokens"])


def export_joint(model: Match2, folder: Path, precision: str = "fp32", **manifest: Any) -> None:
    """`manifest` is added to the manifest, or replaces what it would say."""
    settings, variant = model.settings, model.variant

    def pair_head(bert: EncoderGraph) -> dict[str, Output]:
        vq = bert.pooled()
        return {"logit": Output(classifier(bert, variant, vq.value), ["batch"]), "pooled": vq}

    def bridge_head(bert: EncoderGraph) -> dict[str, Output]:
        if variant.bridge == "pooled":
            return {"pooled": bert.pooled()}
        return {"patterns": patterns(bert, settings.question_tokens)}

    defaults = {
        "kind": "joint",
        "description": f"{variant.title} on {settings.encoder.repository}",
        "threshold": 0.5,
        "joint": {"pair": variant.pair or "", "bridge": variant.bridge or ""},
    }
    inputs = {
        "precision": precision,
        "questions": {"tokens": settings.question_tokens},
        "answers": {"tokens": settings.answer_tokens},
    }
    with saved(model) as file:
        weights = Weights(settings.encoder, file)
        graphs: dict[str, onnx.ModelProto] = {}
        encoders = {}
        if variant.pair:
            graphs |= encoder_graphs("pair", weights, pair_head)
            encoders["pair"] = inputs
        if variant.bridge:
            graphs |= encoder_graphs("bridge", Weights(settings.encoder, file, "bridge."), bridge_head)
            graphs["match.onnx"] = match_graph(weights, variant, settings.similarity)
            encoders["bridge"] = inputs
        write_bundle(folder, weights, graphs, encoders, defaults | manifest)


def export_fine_tuned(model: Match2, folder: Path, **manifest: Any) -> None:
    """Exports Bert_concat, whose tensors have a cross-encoder's names, as a bundle of that kind."""
    encoder = model.settings.encoder
    tokens = model.settings.question_tokens + model.settings.answer_tokens  # about what training showed it at once
    description = f"{encoder.repository}, fine-tuned, over the question and its answer"
    with saved(model) as file:
        export_cross_encoder(Weights(encoder, file), folder, tokens, description=description, **manifest)

"""Exports a BERT cross-encoder from the hub as a bundle."""

from pathlib import Path

from .bert_graph import BertGraph
from .bundle import write_bundle
from .hub import Pretrained

PAIR_TOKENS = 160


def export_cross_encoder(pretrained: Pretrained, folder: Path, pair_tokens: int = PAIR_TOKENS) -> None:
    bert = BertGraph(pretrained)
    first = bert.op("Gather", bert.states[-1], bert.constant(0), axis=1)
    logits = bert.linear(bert.op("Tanh", bert.linear(first, "pooler.dense")), "classifier")
    graph = bert.finish({"logit": (bert.op("Gather", logits, bert.constant(0), axis=1), ["batch"])})
    settings = {
        "kind": "cross-encoder",
        "description": f"{pretrained.repository} over the question and its answer",
        "threshold": 0.5,
        "tokens": {"pair": pair_tokens},
    }
    write_bundle(folder, pretrained, {"encoder.onnx": graph}, settings)

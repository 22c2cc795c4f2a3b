"""Exports a BERT cross-encoder from the hub as a bundle."""

from pathlib import Path

import numpy as np

from .bert_graph import BertGraph, UnsupportedModelError
from .bundle import write_bundle
from .hub import Pretrained

PAIR_TOKENS = 160
SHORTEST_PAIR = 8


def export_cross_encoder(pretrained: Pretrained, folder: Path, pair_tokens: int = PAIR_TOKENS) -> None:
    bert = BertGraph(pretrained)
    labels, longest = len(bert.config.get("id2label", range(2))), bert.config["max_position_embeddings"]
    if labels > 2:
        raise UnsupportedModelError(
            f"{bert.name} tells {labels} classes apart; a reranker has one score, or two classes"
        )
    if not SHORTEST_PAIR <= pair_tokens <= longest:
        raise ValueError(f"--tokens is {pair_tokens}; for {bert.name} it must be from {SHORTEST_PAIR} to {longest}")
    first = bert.op("Gather", bert.states[-1], bert.constant(0), axis=1)
    logits = bert.linear(bert.op("Tanh", bert.linear(first, "pooler.dense")), "classifier")
    # With two classes, the softmax of the second is the sigmoid of their difference.
    weights = np.array([1] if labels == 1 else [-1, 1], np.float32)
    graph = bert.finish({"logit": (bert.op("MatMul", logits, bert.constant(weights)), ["batch"])})
    settings = {
        "kind": "cross-encoder",
        "description": f"{pretrained.repository} over the question and its answer",
        "threshold": 0.5,
        "tokens": {"pair": pair_tokens},
    }
    write_bundle(folder, pretrained, {"encoder.onnx": graph}, settings)

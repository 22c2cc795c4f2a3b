"""Exports a BERT cross-encoder from the hub as a bundle."""

from pathlib import Path
from typing import Any

import numpy as np

from .bundle import write_bundle
from .graph import EncoderGraph, Output
from .precisions import encoder_graphs
from .weights import UnsupportedModelError, Weights, bert_config

PAIR_TOKENS = 160
SHORTEST_PAIR = 8


def export_cross_encoder(
    weights: Weights, folder: Path, pair_tokens: int = PAIR_TOKENS, precision: str = "fp32", **settings: Any
) -> None:
    """`settings` are added to the manifest, or replace what it would say."""
    name, config = weights.pretrained.repository, bert_config(weights.pretrained)
    labels, longest = len(config.get("id2label", range(2))), config["max_position_embeddings"]
    if labels > 2:
        raise UnsupportedModelError(f"{name} tells {labels} classes apart; a reranker has one score, or two classes")
    if not SHORTEST_PAIR <= pair_tokens <= longest:
        raise ValueError(f"--tokens is {pair_tokens}; for {name} it must be from {SHORTEST_PAIR} to {longest}")

    def head(bert: EncoderGraph) -> dict[str, Output]:
        logits = bert.linear(bert.pooled().value, "classifier")
        # With two classes, the softmax of the second is the sigmoid of their difference.
        signs = np.array([1] if labels == 1 else [-1, 1], np.float32)
        return {"logit": Output(bert.op("MatMul", logits, bert.constant(signs)), ["batch"])}

    defaults = {
        "kind": "cross-encoder",
        "description": f"{name} over the question and its answer",
        "threshold": 0.5,
    }
    encoders = {"encoder": {"precision": precision, "questions": {"tokens": pair_tokens}}}
    write_bundle(folder, weights, encoder_graphs("encoder", weights, head), encoders, defaults | settings)

"""Decides, before any long work, whether an encoder can be trained and served."""

import json
from dataclasses import replace

from ...export.precisions import layers
from ...export.split import Encoders
from ...export.weights import UnsupportedModelError, encoder_config
from ...hub import Pretrained
from ..encoder import BRIDGE_CONFIG, QUESTION_CONFIG, Encoder


def chosen_encoders(name: str | None, default: Encoders) -> Encoders:
    """A BERT takes the place of the bridge encoder, and a ModernBERT that of the question encoder."""
    repository, _, revision = (name or "").partition("@")
    in_use = (encoder.pretrained for encoder in default.values())
    if not name or any(repository == used.repository and revision in ("", used.revision) for used in in_use):
        return default
    pretrained = Pretrained.pinned(repository, revision or "main")
    is_bert = encoder_config(pretrained).get("model_type", "bert") == "bert"
    role, encoder = ("bridge", bridge_encoder(pretrained)) if is_bert else ("question", question_encoder(pretrained))
    layers(encoder.weights)  # names any tensor that is missing
    return default | {role: encoder}


def bridge_encoder(pretrained: Pretrained) -> Encoder:
    bert, usual = encoder_config(pretrained), BRIDGE_CONFIG
    tokenizer = json.loads(pretrained.file("tokenizer.json").read_text(encoding="utf-8"))
    if (tokenizer.get("normalizer") or {}).get("type") != "BertNormalizer" or any(
        token["normalized"] for token in tokenizer["added_tokens"]
    ):
        raise UnsupportedModelError(f"{pretrained.repository} does not have BERT's plain WordPiece tokenizer")
    longest, depth = bert["max_position_embeddings"] - 2, bert["num_hidden_layers"]
    if longest < usual.context_tokens + usual.answer_tokens:
        raise UnsupportedModelError(f"{pretrained.repository} cannot read an answer after the start of its question")
    config = replace(
        usual,
        layers=(max(1, depth // 3), depth),
        widths=tuple(min(width, bert["hidden_size"]) for width in usual.widths),
        question_tokens=min(usual.question_tokens, longest),
    )
    return Encoder(pretrained, config)


def question_encoder(pretrained: Pretrained) -> Encoder:
    tokenizer = json.loads(pretrained.file("tokenizer.json").read_text(encoding="utf-8"))
    if [(tokenizer.get(step) or {}).get("type") for step in ("normalizer", "pre_tokenizer")] != ["NFC", "ByteLevel"]:
        raise UnsupportedModelError(f"{pretrained.repository} does not have ModernBERT's own BPE tokenizer")
    pooling = json.loads(pretrained.file("1_Pooling/config.json").read_text(encoding="utf-8"))
    first_token = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return Encoder(pretrained, replace(QUESTION_CONFIG, first_token=first_token))

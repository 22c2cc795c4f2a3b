"""Decides, before any long work, whether an encoder can be trained and served."""

import json

from ...export.bert_graph import BertGraph
from ...export.weights import UnsupportedModelError, bert_config
from ...hub import Pretrained
from ..encoder import Config, Encoder


def chosen_encoder(name: str | None, default: Encoder) -> Encoder:
    repository, _, revision = (name or default.pretrained.repository).partition("@")
    if repository == default.pretrained.repository and revision in ("", default.pretrained.revision):
        return default
    pretrained = Pretrained.pinned(repository, revision or "main")
    bert = bert_config(pretrained)
    tokenizer = json.loads(pretrained.file("tokenizer.json").read_text(encoding="utf-8"))
    if (tokenizer.get("normalizer") or {}).get("type") != "BertNormalizer" or any(
        token["normalized"] for token in tokenizer["added_tokens"]
    ):
        raise UnsupportedModelError(f"{repository} does not have BERT's plain WordPiece tokenizer, the only one served")
    usual, layers = Config(), bert["num_hidden_layers"]
    if bert["max_position_embeddings"] < usual.answer_tokens + 2:
        raise UnsupportedModelError(f"{repository} cannot read the {usual.answer_tokens} tokens of an answer")
    widths = tuple(min(width, bert["hidden_size"]) for width in usual.widths)
    encoder = Encoder(pretrained, Config(layers=(max(1, layers // 3), layers), widths=widths))
    BertGraph(encoder.weights)  # names any tensor that is missing
    return encoder

"""Puts another pretrained encoder in the place of one of the default's, or refuses it before any long work."""

import json
from dataclasses import replace

import torch
from torch import Tensor

from ...data.corpus import Document
from ...data.dataset import projection_sample
from ...export.precisions import layers
from ...export.split import Encoders
from ...export.weights import UnsupportedModelError, encoder_config
from ...hub import Pretrained
from ..encoder import BRIDGE_CONFIG, QUESTION_CONFIG, Encoder, Readable

ALIGNED_DOCUMENTS = 200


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
    config = replace(usual, layers=(max(1, depth // 3), depth), question_tokens=min(usual.question_tokens, longest))
    return Encoder(pretrained, config)


def question_encoder(pretrained: Pretrained) -> Encoder:
    tokenizer = json.loads(pretrained.file("tokenizer.json").read_text(encoding="utf-8"))
    if [(tokenizer.get(step) or {}).get("type") for step in ("normalizer", "pre_tokenizer")] != ["NFC", "ByteLevel"]:
        raise UnsupportedModelError(f"{pretrained.repository} does not have ModernBERT's own BPE tokenizer")
    pooling = json.loads(pretrained.file("1_Pooling/config.json").read_text(encoding="utf-8"))
    first_token = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return Encoder(pretrained, replace(QUESTION_CONFIG, first_token=first_token))


@torch.no_grad()
def align(bridge: Encoder, default: Encoder, documents: list[Document]) -> None:
    """Gives a new bridge the projections that come closest to the default's word vectors, which the top layers read."""
    if bridge.bases:
        return
    sample = projection_sample(documents, ALIGNED_DOCUMENTS)
    ours, theirs = word_states(bridge, sample), word_states(default, sample)
    both = sorted(ours.keys() & theirs.keys())
    for layer, basis in enumerate(default.bases):
        x, y = (torch.stack([states[word][layer] for word in both]).double() for states in (ours, theirs))
        x = torch.cat([x, torch.ones(len(x), 1)], 1)
        solution = torch.linalg.solve(
            x.T @ x + 10 * torch.eye(x.shape[1]), x.T @ (y.float() @ basis[:-1] + basis[-1]).double()
        )
        bridge.bases.append(solution.half().float().contiguous())  # Safetensors saves no other layout.


def word_states(encoder: Encoder, texts: list[Readable]) -> dict[tuple[int, str], Tensor]:
    """Returns the kept layers' mean for each word, by its text's number and its spelling: tokenizers differ."""
    tokenized, found = encoder.tokenize(texts), dict[tuple[int, str], Tensor]()
    for indices, states, _ in encoder.run([tokens.ids for tokens in tokenized]):
        kept = torch.stack([states[layer] for layer in encoder.config.layers], 1).cpu()
        for row, i in enumerate(indices):
            start = tokenized[i].start
            for word in tokenized[i].words:
                found.setdefault((i, word.text), kept[row, :, start : start + len(word.ids)].mean(1))
                start += len(word.ids)
    return found

"""Tunes the real question encoder for a few steps, on model-written lists."""

import numpy as np
import pytest
import torch

from match2_train.data.shortlists import Shortlist
from match2_train.hub import QUESTION_ENCODER, SENTENCE_ENCODER
from match2_train.split import tuning
from match2_train.split.encoder import BRIDGE_CONFIG, QUESTION_CONFIG, Encoder, unit
from match2_train.split.tuning import Batch, Tuning, list_batches, tune, with_adapters

NICKNAMES = {"zorp": "printer", "blick": "router", "quan": "laptop"}


def right(encode):
    nicknames, things = (
        np.stack([unit(torch.tensor(text["sentence"])) for text in encode(list(names))])
        for names in zip(*NICKNAMES.items(), strict=True)
    )
    return (nicknames @ things.T).argmax(1).tolist() == [0, 1, 2]


@pytest.mark.slow
def test_a_tuned_encoder_learns_nicknames_and_its_int8_graph_knows_them(tmp_path):
    things, encoder = list(NICKNAMES.values()), Encoder(QUESTION_ENCODER, QUESTION_CONFIG)
    lists = [
        Shortlist(name, things, [""] * 3, [thing == meant for thing in things]) for name, meant in NICKNAMES.items()
    ]
    assert not right(encoder.encode_exactly)
    factors = tune(encoder, list_batches(encoder, lists) * 10, Tuning(), tmp_path)
    assert not right(encoder.encode_exactly), "the encoder that was tuned stays as it was"
    assert right(with_adapters(encoder, factors, strength=1).encode)


@pytest.mark.slow
@pytest.mark.parametrize("bfloat16", [False, True])
def test_an_interrupted_tuning_ends_as_a_whole_one_does(bfloat16, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "has_bfloat16", lambda _: bfloat16)
    monkeypatch.setattr(tuning, "SAVE_EVERY", 2)
    encoder, settings = Encoder(SENTENCE_ENCODER, BRIDGE_CONFIG), Tuning(frozen_layers=5)
    ids = [tokens.ids for tokens in encoder.tokenize([*NICKNAMES, *NICKNAMES.values()])]
    batches = [Batch(ids[:3], ids[3:], [])] * 4
    whole = tune(encoder, batches, settings, tmp_path / "whole")
    assert all("layer.5." in name and factor.any() for name, factor in whole.items())

    def interrupted(steps, *_):
        yield from steps[:3]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(tuning, "progress", interrupted)
        with pytest.raises(KeyboardInterrupt):
            tune(Encoder(SENTENCE_ENCODER, BRIDGE_CONFIG), batches, settings, tmp_path)
    torch.testing.assert_close(tune(encoder, batches, settings, tmp_path), whole)

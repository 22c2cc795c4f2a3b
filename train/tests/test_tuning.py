"""Tunes the real question encoder for a few steps, on model-written lists."""

import numpy as np
import pytest
import torch

from match2_train.data.shortlists import Shortlist
from match2_train.hub import QUESTION_ENCODER
from match2_train.split.encoder import QUESTION_CONFIG, Encoder, unit
from match2_train.split.tuning import Tuning, tune, with_adapters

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
    factors = tune(encoder, lists, Tuning(lists_per_step=3, passes=10), tmp_path)
    assert not right(encoder.encode_exactly), "the encoder that was tuned stays as it was"
    assert right(with_adapters(encoder, factors, strength=1).encode)

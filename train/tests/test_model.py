import numpy as np
import pytest
import torch
from torch.nn import functional as F

from match2_train.calibrate import best_threshold, platt_scaling
from match2_train.encoder import Encoded, collate
from match2_train.model import Config, Match2, compare_patterns


@pytest.fixture
def model():
    torch.manual_seed(0)
    return Match2(Config(token_width=8)).eval().requires_grad_(False)


def text(tokens):
    vectors, pooled = F.normalize(torch.randn(tokens, 2, 8), dim=-1), F.normalize(torch.randn(12), dim=0)
    return Encoded(vectors, torch.rand(tokens) + 1, pooled)


def test_pattern_similarities_equal_their_definitions():
    rng = np.random.default_rng(0)
    pu, pa = rng.uniform(-1, 1, (3, 7)), rng.uniform(-1, 1, (4, 7))
    padded = (F.pad(torch.tensor(pattern)[None], (0, 5)) for pattern in (pu, pa))
    cos, centred, dot, *_ = (channel[0].numpy() for channel in compare_patterns(*padded, torch.tensor(7)))
    np.testing.assert_allclose(dot, pu @ pa.T / 7)
    lengths = np.outer(np.linalg.norm(pu, axis=1), np.linalg.norm(pa, axis=1))
    np.testing.assert_allclose(cos, pu @ pa.T / lengths, atol=1e-3)
    np.testing.assert_allclose(centred, np.corrcoef(pu, pa)[:3, 3:], atol=1e-3)


def test_a_score_does_not_depend_on_padding_or_the_batch(model):
    rows = [(text(m), text(n), text(w)) for m, n, w in [(1, 9, 1), (7, 1, 30), (4, 5, 6)]]
    together = model(*(collate(column) for column in zip(*rows, strict=True))).logit
    alone = torch.cat([model(*(collate([part]) for part in row)).logit for row in rows])
    torch.testing.assert_close(together, alone)


def test_without_an_answer_only_the_questions_count(model):
    answer = text(6)
    match = model(
        collate([text(4)]), collate([text(5)] * 2), collate([answer, text(0)._replace(pooled=torch.zeros(12))])
    )
    assert match.gate[0] < 1 == match.gate[1]
    torch.testing.assert_close(match.logit_without_answer, match.logit[1].expand(2))
    assert match.logit[0] != match.logit[1]


def test_calibration_recovers_the_true_odds():
    torch.manual_seed(0)
    logits = 4 * torch.randn(50_000)
    labels = torch.bernoulli((0.5 * logits - 1).sigmoid())
    assert platt_scaling([(logits, labels)]) == pytest.approx((0.5, -1), abs=0.05)


def test_the_threshold_separates_what_can_be_separated():
    assert 0.2 < best_threshold([(torch.tensor([0.1, 0.2, 0.3, 0.9]), torch.tensor([0, 0, 1, 1]))]) <= 0.3

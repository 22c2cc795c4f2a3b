import numpy as np
import pytest
import torch
from torch.nn import functional as F

from match2_train.split.calibrate import best_threshold, platt_scaling
from match2_train.split.encoder import UNIT, Encoded
from match2_train.split.evidence import PATTERN_COLUMNS, gather_evidence, pattern_similarity
from match2_train.split.examples import collate
from match2_train.split.model import Match2, Shape

HIDDEN = 12


def text(tokens):
    lower, upper = ((UNIT * F.normalize(torch.randn(tokens, 8), dim=-1)).round().to(torch.int8) for _ in range(2))
    pooled = F.normalize(torch.randn(HIDDEN) + 2, dim=0) * (tokens > 0)
    parts = lower, upper, torch.rand(tokens, 1) + 1, torch.randint(1000, (tokens, 1)).float(), pooled
    return Encoded(*(part.numpy() for part in parts))


def evidence(rows):
    return gather_evidence(*(collate(column) for column in zip(*rows, strict=True)))[0]


def standardized(shape):
    torch.manual_seed(0)
    model = Match2(shape, HIDDEN).requires_grad_(False)
    model(evidence([(text(5), text(6), text(20)) for _ in range(8)]))
    return model.eval()


@pytest.fixture
def model():
    return standardized(Shape())


def test_pattern_similarity_is_the_correlation_whatever_the_padding():
    rng = np.random.default_rng(0)
    pu, pa = rng.uniform(-1, 1, (3, 7)), rng.uniform(-1, 1, (4, 7))
    padded = (F.pad(torch.tensor(pattern)[None], (0, 5)) for pattern in (pu, pa))
    np.testing.assert_allclose(pattern_similarity(*padded, torch.tensor(7))[0], np.corrcoef(pu, pa)[:3, 3:], atol=1e-3)


def test_a_score_does_not_depend_on_padding_or_the_batch(model):
    rows = [(text(m), text(n), text(w)) for m, n, w in [(1, 9, 1), (7, 1, 30), (4, 5, 6), (3, 3, 0)]]
    together = model(evidence(rows)).logit
    assert len(together.unique()) == len(rows)
    torch.testing.assert_close(together, torch.cat([model(evidence([row])).logit for row in rows]))


@pytest.mark.parametrize("tokens", [0, 6])
def test_with_no_answer_or_an_unrelated_one_only_the_questions_count(model, tokens):
    query, question, useless = text(4), text(5), text(tokens)
    match = model(evidence([(query, question, text(6)), (query, question, useless._replace(pooled=-useless.pooled))]))
    assert match.gate[0] < 1 == match.gate[1]
    torch.testing.assert_close(match.logit_without_answer, match.logit[1].expand(2))
    assert match.logit[0] != match.logit[1]


@pytest.mark.parametrize("patterns", [True, False])
def test_only_the_ablation_ignores_the_pattern_tensor(patterns):
    model, given = standardized(Shape(patterns=patterns)), evidence([(text(4), text(5), text(9))])
    before = model(given).logit
    given.query.bridge[..., PATTERN_COLUMNS] += 1
    assert (model(given).logit != before) == patterns


def test_a_new_adapter_changes_no_score(model):
    adapted = Match2(Shape(adapter_rank=4), HIDDEN).eval()
    adapted.load_state_dict(model.state_dict(), strict=False)
    given = evidence([(text(4), text(5), text(9)), (text(4), text(5), text(0))])
    torch.testing.assert_close(adapted(given).logit, model(given).logit)


def test_calibration_recovers_the_true_odds():
    torch.manual_seed(0)
    logits = 4 * torch.randn(50_000)
    labels = torch.bernoulli((0.5 * logits - 1).sigmoid())
    assert platt_scaling([(logits, labels)]) == pytest.approx((0.5, -1), abs=0.05)


def test_the_threshold_separates_what_can_be_separated():
    assert 0.2 < best_threshold([(torch.tensor([0.1, 0.2, 0.3, 0.9]), torch.tensor([0, 0, 1, 1]))]) <= 0.3

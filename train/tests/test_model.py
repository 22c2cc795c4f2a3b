import numpy as np
import pytest
import torch
from torch.nn import functional as F

from match2_train.data.shortlists import Shortlist
from match2_train.split.calibrate import best_threshold, platt_scaling
from match2_train.split.encoder import UNIT
from match2_train.split.evaluate import Scored
from match2_train.split.evidence import PATTERN_COLUMNS, Answer, Question, gather_evidence, pattern_similarity
from match2_train.split.examples import collate
from match2_train.split.look_alike import LookAlike, compare
from match2_train.split.model import Match2, Shape

HIDDEN, WIDTH = 12, 64


def text(tokens):
    lower, upper = ((UNIT * F.normalize(torch.randn(tokens, WIDTH), dim=-1)).round().to(torch.int8) for _ in range(2))
    meaning, pooled = (F.normalize(torch.randn(HIDDEN) + 2, dim=0) * (tokens > 0) for _ in range(2))
    parts = meaning, lower, upper, torch.rand(tokens, 1) + 5, pooled
    return {name: part.numpy() for name, part in zip(Question._fields, parts, strict=False)}


def reordered(encoded, order):
    return {name: values[order] if values.ndim == 2 else values for name, values in encoded.items()}


def inputs(model, rows):
    queries, questions, answers = map(collate, zip(*rows, strict=True))
    u, a = Question(**queries), Question(**questions)
    return gather_evidence(u, a, Answer(*map(answers.get, Answer._fields)))[0], model.look_alike(u, a)


def match(model, rows):
    return model(*inputs(model, rows))


def standardized(shape):
    torch.manual_seed(0)
    model = Match2(shape, HIDDEN, LookAlike((WIDTH, WIDTH))).requires_grad_(False)
    model.mlp[-1].weight.normal_()
    match(model, [(text(5 + i), text(6 + i), text(20 + i)) for i in range(8)])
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
    rows = [(text(m), text(n), text(w)) for m, n, w in [(1, 9, 1), (7, 1, 30), (40, 15, 6), (3, 3, 0)]]
    rows.append((alike := text(5), reordered(alike, [2, 1, 0, 3]), text(4)))
    together = match(model, rows).logit
    assert len(together.unique()) == len(rows)
    torch.testing.assert_close(together, torch.cat([match(model, [row]).logit for row in rows]), atol=1e-4, rtol=0)


def test_with_no_answer_or_a_distrusted_one_only_the_questions_count(model):
    query, question = text(4), text(5)
    rows = [(query, question, text(6)), (query, question, text(0))]
    both = match(model, rows)
    assert both.gate[0] < 1 == both.gate[1]
    torch.testing.assert_close(both.logit_without_answer, both.logit[1].expand(2))
    assert both.logit[0] != both.logit[1]
    model.trust.bias.fill_(-100)
    torch.testing.assert_close(match(model, rows).logit, both.logit_without_answer)


@pytest.mark.parametrize("patterns", [True, False])
def test_only_the_ablation_ignores_the_pattern_tensor(patterns):
    model = standardized(Shape(patterns=patterns))
    evidence, doubt = inputs(model, [(text(4), text(5), text(9))])
    before = model(evidence, doubt).logit
    evidence.query.bridge[..., PATTERN_COLUMNS] += 1
    assert (model(evidence, doubt).logit != before) == patterns


def test_a_new_adapter_changes_no_score(model):
    adapted = Match2(Shape(adapter_rank=4), HIDDEN, model.look_alike).eval()
    adapted.load_state_dict(model.state_dict(), strict=False)
    rows = [(text(4), text(5), text(9)), (text(4), text(5), text(0))]
    torch.testing.assert_close(match(adapted, rows).logit, match(model, rows).logit)


@pytest.mark.parametrize(("order", "pivots"), [([0, 3, 2, 1, 4], [2]), ([3, 4, 0, 1, 2], []), ([0, 1, 2, 3, 4], [])])
def test_swapped_words_make_a_pivot_and_a_moved_phrase_does_not(order, pivots):
    torch.manual_seed(0)
    question = text(5)
    comparison = compare(Question(**collate([question])), Question(**collate([reordered(question, order)])))
    assert (comparison.query.numbers[0, :, 4] > 0.5).nonzero().flatten().tolist() == pivots


def test_the_look_alike_head_doubts_only_questions_that_share_words(model):
    _, doubt = inputs(model, [(text(5), text(5), text(0)), (same := text(5), same, text(0))])
    assert doubt[0] == 0 < doubt[1]


def test_a_bot_is_asked_with_and_without_the_duplicates():
    lists = [Shortlist("", ["", ""], ["", ""], labels) for labels in ([True, False], [False, True])]
    scored = Scored(torch.tensor([3.0, 0, 2, 1]), lists)
    assert [part.tolist() for part in scored.replies()] == [[3, 2, 2, 0], [1, 0, 0, 0]]
    assert scored.measures() == pytest.approx([(100 + 100 / np.log2(3)) / 2, 50])
    assert scored.decisions(torch.tensor([2.5, 1.5])).tolist() == pytest.approx([2 / 3, 2 / 5])


def test_calibration_recovers_the_true_odds():
    torch.manual_seed(0)
    logits = 4 * torch.randn(50_000)
    labels = torch.bernoulli((0.5 * logits - 1).sigmoid())
    assert platt_scaling([(logits, labels)]) == pytest.approx((0.5, -1), abs=0.05)


def test_the_threshold_separates_what_can_be_separated():
    assert 0.2 < best_threshold([(torch.tensor([0.1, 0.2, 0.3, 0.9]), torch.tensor([0, 0, 1, 1]))]) <= 0.3

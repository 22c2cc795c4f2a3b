import numpy as np
import pytest
import torch

from match2_train.data.shortlists import Shortlist
from match2_train.split.calibrate import best_threshold, platt_scaling
from match2_train.split.evaluate import Scored
from match2_train.split.examples import collate
from match2_train.split.model import BRIDGE_SHARE, Answer, Match2, Question, Shape, pivots

HIDDEN, WIDTH = 12, 64


def text(words, latin=1.0):
    def values(*shape):
        return (30 * torch.randn(shape) + 20).clamp(-127, 127).to(torch.int8).numpy() * (words > 0)

    whole = {name: values(HIDDEN) for name in ("meaning", "sentence", "trigrams", "bag")}
    each = {name: values(words, WIDTH) for name in ("upper", "lower", "letters")}
    return whole | each | {"tokens": torch.randint(1, 4, (words, 1)).float().numpy(), "latin": np.float32([latin])}


def match(model, rows):
    queries, questions, answers = map(collate, zip(*rows, strict=True))
    return model(Question(**queries), Question(**questions), Answer(*map(answers.get, Answer._fields)))


def standardized(shape, trained=True):
    torch.manual_seed(0)
    model = Match2(shape, (WIDTH, WIDTH)).requires_grad_(False)
    if trained:
        for weights in (model.mlp[-1].weight, model.words.layers[-1].weight, model.bridge_weights):
            weights.normal_()
    match(model, [(text(5 + i), text(6 + i), text(1 + i)) for i in range(8)])
    return model.eval()


@pytest.fixture
def model():
    return standardized(Shape())


def test_training_starts_from_the_plain_sum():
    model, rows = standardized(Shape(), trained=False), [(text(4), text(5), text(8)) for _ in range(6)]
    model.bridge.fits[2].bias.fill_(100)

    def cosines(name, other):
        pairs = [[torch.tensor(row[side][name]).float() for side in (0, other)] for row in rows]
        return torch.stack([torch.cosine_similarity(*pair, dim=0) for pair in pairs])

    direct, bridge = model.direct.standardize.scale[0], model.bridge.standardize.scale[0]
    plain = direct * cosines("meaning", 1) + BRIDGE_SHARE * bridge * cosines("sentence", 2)
    rest = match(model, rows).by_meaning[:, 0] - plain
    assert rest.std() < 1e-4


def test_pattern_similarity_is_the_correlation_whatever_the_padding(model):
    both = match(model, [(text(3), text(4), text(5)), (text(6), text(6), text(8))])
    expected = np.corrcoef(both.query_pattern[0, :3, :5], both.question_pattern[0, :4, :5])[:3, 3:]
    np.testing.assert_allclose(both.pattern_similarity[0, :3, :4], expected, atol=1e-3)


def test_a_score_does_not_depend_on_padding_or_the_batch(model):
    rows = [(text(m), text(n), text(s)) for m, n, s in [(1, 9, 1), (7, 1, 8), (24, 15, 6), (3, 3, 0)]]
    together = match(model, rows).logit
    assert len(together.unique()) == len(rows)
    torch.testing.assert_close(together, torch.cat([match(model, [row]).logit for row in rows]), atol=1e-4, rtol=0)


def test_with_no_answer_or_one_that_does_not_fit_only_the_questions_count(model):
    query, question = text(4), text(5)
    rows = [(query, question, text(6)), (query, question, text(0))]
    both = match(model, rows)
    assert both.gate[0] < 1 == both.gate[1]
    torch.testing.assert_close(both.logit_without_answer, both.logit[1].expand(2))
    assert both.logit[0] != both.logit[1]
    model.bridge.fits[2].bias.fill_(-100)
    torch.testing.assert_close(match(model, rows).logit, both.logit_without_answer)


def test_the_best_span_is_the_one_that_holds_the_query(model):
    query, answer = text(1), text(5)
    answer["upper"][3] = query["upper"][0]
    opposite = text(2) | {"upper": -query["upper"].repeat(2, 0)}
    assert match(model, [(query, text(4), answer), (query, text(4), opposite)]).best_span.tolist() == [3, 0]


@pytest.mark.parametrize("latin_only", [True, False])
def test_only_spelling_counts_in_a_script_that_the_encoders_cannot_read(latin_only):
    query, question, answer = text(4, latin=0), text(5, latin=0), text(3)
    alike = question | {name: query[name] for name in ("meaning", "sentence")}
    found = match(standardized(Shape(latin_only=latin_only)), [(query, question, answer), (query, alike, answer)])
    logits = found.logit + found.difference
    assert bool((logits[0] - logits[1]).abs() < 1e-4) == latin_only


@pytest.mark.parametrize("patterns", [True, False])
def test_only_the_ablation_ignores_the_pattern_similarity(patterns):
    assert bool(standardized(Shape(patterns=patterns)).bridge.standardize.mean[-2:].any()) == patterns


@pytest.mark.parametrize(("order", "found"), [([0, 3, 2, 1, 4], [2]), ([3, 4, 0, 1, 2], []), ([0, 1, 2, 3, 4], [])])
def test_swapped_words_make_a_pivot_and_a_moved_phrase_does_not(order, found):
    assert pivots(torch.eye(5)[None, order], torch.ones(1, 5, 1)).flatten().nonzero().flatten().tolist() == found


def test_the_same_spelling_matches_whatever_the_encoders_make_of_it(model):
    model.bias.fill_(-20)
    model.direct.spelling.copy_(torch.tensor([[0, 10], [9, -90]]))  # Only the same letters pass.
    model.direct.difference.mlp[-1].bias.fill_(-20)
    query = text(4)
    misread = text(4) | {name: query[name] for name in ("letters", "trigrams")}
    found = match(model, [(query, misread, text(3)), (query, text(4), text(3))])
    assert found.logit[0] > 0 > found.logit[1]


def test_an_archives_similarities_count_only_by_their_weights(model):
    own = standardized(Shape(archive=True))
    own.load_state_dict(model.state_dict(), strict=False)
    query = text(4)
    rows = [(query, text(5) | {"bag": query["bag"]}, text(8)), (query, text(5) | {"bag": -query["bag"]}, text(0))]
    usual = match(model, rows).by_meaning
    torch.testing.assert_close(match(own, rows).by_meaning, usual)
    own.archive.weights = torch.tensor([0.0, 1.0])
    assert (match(own, rows).by_meaning - usual)[:, 1].sign().tolist() == [1, -1]


@pytest.mark.parametrize(("bias", "lifted"), [(-20, True), (20, False)])
def test_an_archives_similarities_do_not_lift_a_look_alike(bias, lifted):
    own, query = standardized(Shape(archive=True)), text(4)
    own.direct.difference.mlp[-1].bias.data.fill_(bias)
    rows = [(query, query, text(8))]
    usual = match(own, rows).logit
    own.archive.weights = torch.ones(2)
    assert bool(match(own, rows).logit - usual > 0.1) == lifted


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

"""Checks the model against the paper's section 3, worked out in NumPy for one instance at a time."""

import math

import numpy as np
import pytest
import torch
from joint_fixtures import HEADS, SETTINGS, H, L, scrambled, write_tiny_bert
from numpy.testing import assert_allclose

from match2_train.hub import Pretrained
from match2_train.joint.bert import mask_of
from match2_train.joint.loop import new_model, optimizer_of
from match2_train.joint.model import Compression, Logits, Tokens, multitask_loss, padded, pattern_similarity
from match2_train.joint.presets import PRESETS, SIMILARITIES, VARIANTS, keep_rate

CLS, SEP = 2, 3
# Every length differs, so that any padding that leaks shows.
BATCH = [
    Tokens([5, 9, 30], [14, 15, 6, 16, 10], [17, 7, 18, 11]),
    Tokens([8], [12], [40, 41, 42, 43, 44, 45, 46]),
    Tokens([6, 13, 21, 22], [7, 9], []),
    Tokens([20, 5], [31, 32, 33], [19]),
]


@pytest.fixture(autouse=True)
def tiny_bert(tmp_path, monkeypatch):
    monkeypatch.setattr(Pretrained, "file", write_tiny_bert(tmp_path))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def jss(x, y):
    p, q = softmax(x), softmax(y)
    return 1 - (np.sum(p * np.log(2 * p / (p + q))) + np.sum(q * np.log(2 * q / (p + q)))) / 2


FUNCTIONS = {
    "dot": lambda x, y: np.sum(x * y),
    "cos": lambda x, y: np.sum(x * y) / math.sqrt(np.sum(x * x) * np.sum(y * y)),
    "l1": lambda x, y: 1 / (1 + np.sum(np.abs(x - y))),
    "l2": lambda x, y: 1 / (1 + math.sqrt(np.sum((x - y) ** 2))),
    "jss": jss,
}


def similarity_tensor(function, Pu, Pa):
    return np.array([[[FUNCTIONS[function](x, y) for y in a] for x in u] for u, a in zip(Pu, Pa, strict=True)])


class Paper:
    def __init__(self, model):
        self.w = {name: tensor.double().numpy() for name, tensor in model.state_dict().items()}

    def linear(self, name, x):
        return x @ self.w[f"{name}.weight"].T + self.w.get(f"{name}.bias", 0)

    def layer_norm(self, name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * self.w[f"{name}.LayerNorm.weight"] + self.w[f"{name}.LayerNorm.bias"]

    def stacked_transformer(self, bert, first, second):
        """Equation 1: B^p, and each layer's B^s."""
        ids, types = [CLS, *first, SEP, *second, SEP], [0] * (len(first) + 2) + [1] * (len(second) + 1)
        rows = {"word": ids, "token_type": types, "position": list(range(len(ids)))}
        x = sum(self.w[f"{bert}.embeddings.{table}_embeddings.weight"][at] for table, at in rows.items())
        x, layers = self.layer_norm(f"{bert}.embeddings", x), []
        for name in (f"{bert}.encoder.layer.{i}" for i in range(L)):
            parts = (np.hsplit(self.linear(f"{name}.attention.self.{p}", x), HEADS) for p in ("query", "key", "value"))
            heads = [[softmax(k @ row / math.sqrt(H / HEADS)) @ v for row in q] for q, k, v in zip(*parts, strict=True)]
            x = x + self.linear(f"{name}.attention.output.dense", np.hstack(heads))
            x = self.layer_norm(f"{name}.attention.output", x)
            wide = self.linear(f"{name}.intermediate.dense", x)
            wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
            layers.append(x := self.layer_norm(f"{name}.output", x + self.linear(f"{name}.output.dense", wide)))
        return np.tanh(self.linear(f"{bert}.pooler.dense", x[0])), layers

    def pattern(self, question, answer):
        pooled, layers = self.stacked_transformer("bridge", question, answer)
        m, w = len(question), len(answer)
        return pooled, [[[x[1 + i] @ x[2 + m + t] for t in range(w)] for i in range(m)] for x in layers]

    def compression(self, x, prefix="compression."):
        for norm, conv in ((f"{prefix}norm{i}", f"{prefix}conv{i}") for i in (1, 2)):
            mean, variance, scale, shift = (
                self.w[f"{norm}.{part}"][:, None, None] for part in ("running_mean", "running_var", "weight", "bias")
            )
            around = np.pad(np.maximum(0, (x - mean) / np.sqrt(variance + 1e-5) * scale + shift), [(0,), (1,), (1,)])
            x = np.zeros((H, *x.shape[1:]))
            for h, i, j in np.ndindex(x.shape):
                window = around[:, i : i + 3, j : j + 3]
                x[h, i, j] = np.sum(self.w[f"{conv}.weight"][h] * window) + self.w[f"{conv}.bias"][h]
        return x.mean((1, 2))

    def gate(self, vq, va):
        Wr, Ur, Wz, Uz, W, U = (self.w[f"merge.{name}.weight"] for name in ("Wr", "Ur", "Wz", "Uz", "W", "U"))
        r, z = sigmoid(Wr @ va + Ur @ vq), sigmoid(Wz @ va + Uz @ vq)
        return z * vq + (1 - z) * np.tanh(W @ va + U @ (r * vq))

    def attention(self, vq, va):
        a, b = softmax(np.array([self.linear("merge.u", np.tanh(self.linear("merge.W", v)))[0] for v in (vq, va)]))
        return a * vq + b * va

    def mlp(self, name, v):
        """Equation 2."""
        return sigmoid(self.linear(f"{name}.2", np.maximum(0, self.linear(f"{name}.0", v))))[0]

    def through_answer(self, tokens, function):
        """Returns v_a, y^u and y^a."""
        (Bu, Pu), (Ba, Pa) = (self.pattern(question, tokens.answer) for question in tokens[:2])
        va = self.compression(similarity_tensor(function, np.array(Pu), np.array(Pa)))
        return va, self.mlp("relevance", Bu), self.mlp("relevance", Ba)

    def vq(self, first, second):
        return self.stacked_transformer("bert", first, second)[0]


@torch.no_grad()
def predictions(model, batch):
    return torch.stack(model.double()(batch)).sigmoid().T.numpy()


@pytest.mark.parametrize("function", SIMILARITIES)
def test_each_similarity_function_ignores_padding(function):
    sizes = [(3, 2, 5), (1, 4, 2)]
    Pu, Pa = ([torch.randn(L, size[side], size[2], dtype=torch.float64) for size in sizes] for side in (0, 1))
    Ps = pattern_similarity(function, padded(Pu), padded(Pa), mask_of([5, 2], "cpu"))
    for i, (m, n, _) in enumerate(sizes):
        assert_allclose(Ps[i, :, :m, :n], similarity_tensor(function, Pu[i].numpy(), Pa[i].numpy()), atol=1e-9)


@torch.no_grad()
def test_in_training_the_compression_takes_its_statistics_from_real_cells_alone():
    sizes, layer, Ps = [(3, 2), (1, 4)], Compression(L, H).double(), torch.randn(2, L, 3, 4, dtype=torch.float64)
    layer.norm1.momentum = 1.0
    layer(Ps, mask_of([3, 1], "cpu"), mask_of([2, 4], "cpu"))
    cells = np.hstack([Ps[i, :, :m, :n].reshape(L, -1) for i, (m, n) in enumerate(sizes)])
    assert_allclose(layer.norm1.running_mean, cells.mean(1))
    assert_allclose(layer.norm1.running_var, cells.var(1, ddof=1))
    va = layer.eval()(Ps, mask_of([3, 1], "cpu"), mask_of([2, 4], "cpu"))
    for i, (m, n) in enumerate(sizes):
        assert_allclose(va[i], Paper(layer).compression(Ps[i, :, :m, :n].numpy(), prefix=""), atol=1e-6)


@pytest.mark.parametrize("function", SIMILARITIES)
def test_the_three_predictions_of_match2(function):
    paper = Paper(model := scrambled(similarity=function))
    for tokens, found in zip(BATCH, predictions(model, BATCH), strict=True):
        v, yu, ya = paper.vq(tokens.query, tokens.question), 0.5, 0.5
        if tokens.answer:
            va, yu, ya = paper.through_answer(tokens, function)
            v = paper.gate(v, va)
        assert_allclose(found, [paper.mlp("classifier", v), yu, ya], atol=1e-6)


@pytest.mark.parametrize("variant", list(VARIANTS)[1:])
def test_each_ablation_and_baseline(variant):
    paper = Paper(model := scrambled(variant=variant))
    batch = [tokens for tokens in BATCH if tokens.answer]

    def expected(t):
        match variant:
            case "match2-q":
                return paper.mlp("classifier", paper.vq(t.query, t.question))
            case "match2-a":
                return paper.mlp("classifier", paper.through_answer(t, "dot")[0])
            case "match2-attn":
                v = paper.attention(paper.vq(t.query, t.question), paper.through_answer(t, "dot")[0])
                return paper.mlp("classifier", v)
            case "bert":
                v = paper.vq(t.query, t.question)
            case "bert-concat":
                v = paper.vq(t.query, t.question + t.answer)
            case "bert-attn":
                va = paper.stacked_transformer("bridge", t.query, t.answer)[0]
                v = paper.attention(paper.vq(t.query, t.question), va)
        return sigmoid(paper.linear("classifier", v))[0]

    assert_allclose(predictions(model, batch)[:, 0], list(map(expected, batch)), atol=1e-6)


def test_the_loss():
    logits, labels = np.array([[0.3, -2.0], [1.0, 0.5], [-0.7, 4.0]]), np.array([[1.0, 0], [1, 0], [1, 0]])
    q, u, a = -(labels * np.log(sigmoid(logits)) + (1 - labels) * np.log(1 - sigmoid(logits)))
    expected = ((0.6 * q[0] + 0.2 * u[0] + 0.2 * a[0]) + (0.5 * u[1] + 0.5 * a[1])) / 2
    loss = multitask_loss(Logits(*torch.tensor(logits)), torch.tensor(labels), torch.tensor([0.6, 0]))
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize("function", SIMILARITIES)
def test_the_loss_reaches_every_parameter_even_when_the_questions_are_equal(function):
    model = scrambled(similarity=function, bert_dropout=0.0).train()
    batch = [*BATCH, Tokens([5, 6], [5, 6], [7, 8])]
    multitask_loss(model(batch), torch.ones(3, len(batch)), torch.tensor(0.6)).backward()
    assert [name for name, p in model.named_parameters() if not (p.grad.isfinite().all() and p.grad.any())] == []


@pytest.mark.slow
def test_the_settings_of_section_4_3():
    lengths = {name: (p.question_tokens, p.answer_tokens, p.batch) for name, p in PRESETS.items() if name != "cpu"}
    assert lengths == {"cqadupstack": (24, 256, 32), "quoraqp-a": (32, 100, 48)}
    assert [keep_rate(step) for step in (0, 5000, 50_000, 90_000)] == pytest.approx([1, 0.933, 0.5, 0.5])

    model = new_model(SETTINGS)
    optimizer = optimizer_of(model)
    assert isinstance(optimizer, torch.optim.RAdam)
    assert {(g["lr"], g["betas"], g["eps"]) for g in optimizer.param_groups} == {(5e-5, (0.9, 0.999), 1e-6)}
    assert sum(len(group["params"]) for group in optimizer.param_groups) == len(list(model.parameters()))
    new = [p.flatten() for name, p in model.named_parameters() if p.dim() > 1 and not name.startswith("b")]
    assert [x.item() for x in torch.std_mean(torch.cat(new))] == pytest.approx([0.2, 0], abs=0.01)
    for first, second in zip(model.bert.parameters(), model.bridge.parameters(), strict=True):
        assert first.equal(second) and first.data_ptr() != second.data_ptr()

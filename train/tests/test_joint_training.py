"""Runs the sampling, the loop and the commands on a tiny BERT."""

import argparse
import json
import random
from dataclasses import replace

import pytest
import torch
from joint_fixtures import SETTINGS, TINY_BERT, triples, write_tiny_bert

from match2_train.data.lists import DefaultLists
from match2_train.data.shortlists import Shortlist
from match2_train.hub import Pretrained
from match2_train.joint import commands, loop, table, train
from match2_train.joint.sampling import Answers, batches
from match2_train.joint.triples import COLUMNS, SPLITS, Triple

TRAINING = {"triples": [[triple] for triple in triples()]}


@pytest.fixture(autouse=True)
def tiny_bert(tmp_path, monkeypatch):
    monkeypatch.setattr(Pretrained, "file", write_tiny_bert(tmp_path))
    monkeypatch.chdir(tmp_path)
    rows = [dict(zip(COLUMNS, triple, strict=True), split=split) for split in SPLITS for triple in triples()]
    (tmp_path / "triples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def run(command):
    parser = argparse.ArgumentParser()
    commands.add_commands(parser.add_subparsers())
    name, *rest = command.split()
    lengths = ["--question-tokens", "12", "--answer-tokens", "16"]
    args = parser.parse_args([name, "--encoder", TINY_BERT.repository, *lengths, *rest])
    args.run(args)


def test_an_irrelevant_answer_is_a_bm25_hit_and_sets_the_labels_and_r():
    duplicate = Triple("reset router", "restart a router", "Unplug the router.", True)
    other = Triple("reset router", "buy a modem", "Any router shop has a modem to reset.", False)
    far = [Triple(f"bake {i}", f"bread {i}", f"Knead for {i} minutes.", False) for i in range(9)]
    answers = Answers([duplicate, other, *far], top=2)
    assert answers.instance(duplicate, 0.6) == (duplicate, True, True, 0.6)
    assert answers.instance(other, 0.6) == (other, False, True, 0.6)

    def sampled(triple):
        instances = (answers.instance(triple, 0.6, random.Random(seed)) for seed in range(20))
        return {(i.triple.answer, *i[1:]) for i in instances}

    assert (other.answer, False, False, 0.0) in sampled(duplicate)
    assert all(outcome[1:] == (False, False, 0.0) for outcome in sampled(duplicate))
    assert answers.irrelevant("reset router", {duplicate.answer}) == [other.answer]
    assert (other.answer, False, True, 0.6) in sampled(other), "it still suits the archived question"


def test_every_variant_sees_the_same_pairs_and_only_patterns_have_the_second_task():
    full, alone = (
        [i for batch in batches(TRAINING, replace(SETTINGS, variant=name, steps=50)) for i in batch]
        for name in ("match2", "match2-q")
    )
    assert [i.triple[:2] for i in full] == [i.triple[:2] for i in alone]
    assert ({i.r for i in full}, {i.r for i in alone}) == ({0.6, 0.0}, {1.0})
    swapped = sum(a.triple != b.triple for a, b in zip(full, alone, strict=True))
    assert swapped / len(full) == pytest.approx(SETTINGS.irrelevant_share, abs=0.07)


@pytest.mark.slow
def test_the_model_learns_and_keeps_its_best_check(tmp_path):
    shown = triples()[8:16]
    model = loop.new_model(replace(SETTINGS, steps=100, check_every=20, learning_rate=0.02, new_learning_rate=0.02))
    assert (loop.score(model, shown) >= 0).tolist() != [t.label for t in shown]
    taken = loop.fit(model, {"triples": [[t] for t in shown]}, shown, tmp_path / "run.pt")
    assert (loop.score(model, shown) >= 0).tolist() == [t.label for t in shown]
    assert taken["keptStep"] < 100, "a later check that is no better does not replace it"


@pytest.mark.parametrize("check_every", [0, 2])
@pytest.mark.slow
def test_a_resumed_run_ends_with_the_same_weights(check_every, tmp_path, monkeypatch):
    settings = replace(SETTINGS, steps=8, check_every=check_every, learning_rate=0.01, decay=True)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    real_step, taken = loop.train_step, []

    def weights(checkpoint):
        loop.fit(model := loop.new_model(settings), TRAINING, triples(), tmp_path / checkpoint)
        return model.state_dict()

    def interrupted_once(*arguments):
        taken.append(arguments[-1])
        if len(taken) == 6:
            raise KeyboardInterrupt
        return real_step(*arguments)

    whole = weights("whole.pt")
    monkeypatch.setattr(loop, "train_step", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        weights("parts.pt")
    for _ in ("resumed", "finished already"):
        torch.testing.assert_close(weights("parts.pt"), whole, rtol=0, atol=0)
    assert taken == [0, 1, 2, 3, 4, 5, 5, 6, 7]


@pytest.mark.slow
def test_the_table_has_every_row_of_the_paper_and_is_not_trained_twice(tmp_path, monkeypatch, capsys):
    run(command := "paper-table triples.jsonl --steps 2 --batch 20")
    written = (tmp_path / "paper-table.md").read_text()
    assert capsys.readouterr().out == written
    assert [line.split(" | ")[0][2:] for line in written.splitlines()[4:]] == [
        *(f"Match² ({function})" for function in ("dot", "cos", "l1", "l2", "jss")),
        *("Match²_Q", "Match²_A (dot)", "Match²_attn (dot)", "Bert", "Bert_concat", "Bert_attn"),
    ]
    monkeypatch.setattr(table, "fit", None)
    run(command)
    assert capsys.readouterr().out == written


def test_the_figures_of_the_table():
    accepted, labels = torch.tensor([[1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 0, 1, 0, 0, 0]]).bool()
    assert table.metrics(accepted, labels) == pytest.approx([62.5, 50, 200 / 3, 400 / 7])
    right = torch.arange(12) < 9
    assert table.p_value(right, ~right) == pytest.approx(2 * (1 + 12 + 66 + 220) / 2**12)
    assert table.p_value(right, right) == 1


@pytest.mark.parametrize(("command", "kind"), [("joint", "joint"), ("fine-tune-cross-encoder", "cross-encoder")])
@pytest.mark.slow
def test_a_folder_of_sets_gives_a_calibrated_bundle(command, kind, tmp_path, monkeypatch):
    pairs = zip(triples()[::2], triples()[1::2], strict=True)
    rows = [Shortlist(a.query, [a.question, b.question], [a.answer, ""], [True, False]) for a, b in pairs]
    monkeypatch.setattr(train, "default_lists", lambda *_: DefaultLists({}, {"vira": rows}, {"vira": rows}))
    monkeypatch.setenv("MATCH2_HOME", "home")
    run(f"{command} . --steps 3")
    [folder] = (tmp_path / "home" / "models").iterdir()
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format"], manifest["kind"], manifest["training"]["examples"]) == (3, kind, 72)
    assert {encoder["precision"] for encoder in manifest["encoders"]} == {"int8"}
    assert {*manifest["files"], "manifest.json"} == {file.name for file in folder.iterdir()}


def test_calibration_keeps_the_order_and_meets_the_share_of_duplicates():
    model, rows = loop.new_model(SETTINGS), triples()
    before = loop.score(model, rows)
    labels = (before > before.quantile(0.8)).tolist()
    rows = [triple._replace(label=label) for triple, label in zip(rows, labels, strict=True)]
    train.calibrate(model, {"faq": rows})
    after = loop.score(model, rows)
    assert after.argsort().equal(before.argsort())
    assert after.sigmoid().sum().item() == pytest.approx(sum(t.label for t in rows), abs=0.2)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("joint nowhere", "nowhere is missing"),
        ("joint triples.jsonl --answer-tokens 250", "need 265 tokens at once, and tiny-bert reads 256"),
        ("paper-table triples.jsonl --out triples.jsonl", "must name a file for the table"),
        ("paper-table triples.jsonl --learning-rate 1e30", "the loss is not a number"),
    ],
)
def test_bad_input_is_named(command, message):
    with pytest.raises((OSError, ValueError), match=message):
        run(command)

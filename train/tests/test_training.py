"""Runs the whole of training, briefly, on a small model-written data folder."""

import gzip
import json
import shutil
from itertools import product
from types import SimpleNamespace

import pytest
import torch

from match2_train import cli
from match2_train.data import dataset, lists
from match2_train.data.corpus import Corpus, read_rows
from match2_train.data.shortlists import pair
from match2_train.export.split import CHECKPOINT, export_split, load_split
from match2_train.hub import CROSS_ENCODER
from match2_train.reference import scores
from match2_train.split import default_model
from match2_train.split.fit import Recipe
from match2_train.split.variants import VARIANTS, Variant

TOPICS = list(product(["install", "remove", "update", "restart"], ["printer", "router", "browser", "camera", "server"]))
BENCHMARK_QUERY = "How do I install the printer?"


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    with gzip.open(path, "wt") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def data(tmp_path):
    forums = [f"stackexchange-{name}" for name in ("sites", "top", "physics-titles", "travel")]
    for name in (*forums, "vira", "jhu-covid", "semeval2016", "yahoo", "rust-issues"):
        archive, queries = [], []
        for i, (verb, thing) in enumerate(TOPICS):
            answer = f"Open the settings of the {thing} and choose {verb}."
            body = f"I am stuck. Which steps would {verb} an old {thing} safely?"
            row = {"id": f"{name}{i}", "question": f"How do I {verb} the {thing}?", "body": body}
            archive.append(row | {"answer": answer, "answer_blind": answer})
            labels = {"duplicates": [row["id"]], "non_duplicates": [f"{name}1"], "candidates": [row["id"], f"{name}1"]}
            queries.append({"id": f"q{i}", "question": f"{verb} {thing}", "split": ["train", "dev"][i % 2], **labels})
        queries.append({"id": "asked", "question": BENCHMARK_QUERY.upper(), "duplicates": ["x"], "split": "train"})
        write(tmp_path / name / "archive.jsonl.gz", archive)
        write(tmp_path / name / "queries.jsonl.gz", queries)
    pairs = [
        {"question": f"{verb} my {thing}", "archived_question": f"How do I {verb} the {thing}?", "label": 1}
        for verb, thing in TOPICS
    ]
    write(tmp_path / "stackexchange-pairs" / "pairs.jsonl.gz", pairs)
    write(tmp_path / "curai-mqp" / "pairs.jsonl.gz", [row | {"label": i % 2} for i, row in enumerate(pairs)])
    written = [
        {"split": ["train", "dev"][i % 2], "question": f"Can I {verb} a {thing}?", "answer": "Yes."}
        | {"near_duplicate": f"May I {verb} a {thing}?", "near_other": f"Can I {verb} a kettle?"}
        | {"far_duplicate": f"{thing}: {verb}", "far_other": f"{thing}: price"}
        for i, (verb, thing) in enumerate(TOPICS[:8])
    ]
    write(tmp_path / "written" / "questions.jsonl.gz", written)
    write(tmp_path / "shortlists.jsonl.gz", [{"set": "vira", "query": "asked"}])
    write(tmp_path / "benchmark-pairs.jsonl.gz", [{"question": "May I install a router?", "archived_question": "?"}])
    return tmp_path


def test_nothing_that_the_benchmark_asks_is_read(data):
    corpus = Corpus(data)
    for name in ("vira", "stackexchange-top"):
        texts = [row.question for row in corpus.archive(name)] + [query.text for query in corpus.queries(name)]
        assert len(texts) == 2 * len(TOPICS) - 1
        assert BENCHMARK_QUERY.lower() not in map(str.lower, texts)
    for archive, queries in (corpus.titles("stackexchange-physics-titles", 40), corpus.pairs()):
        assert len(queries) >= len(TOPICS) - 1
        assert BENCHMARK_QUERY not in [row.question for row in archive]


def test_no_pair_of_the_benchmark_is_read(data):
    rows = read_rows(path := data / "written" / "questions.jsonl.gz")
    write(path, [*rows, rows[0] | {"question": "may i install a ROUTER"}])
    assert len(Corpus(data).written("train")) == len(rows) // 2


def test_lists_are_made_again_when_a_file_changes_but_not_its_size(data, tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(dataset, "default_bridge", lambda *_: SimpleNamespace(pooled=None))
    monkeypatch.setattr(dataset, "build_lists", lambda *_: made.append(1) or [{}] * 3)
    for content in (b"17", b"17", b"18"):
        (data / "labels.jsonl.gz").write_bytes(content)
        dataset.default_lists(data, tmp_path / "work")
    assert len(made) == 2


def test_a_slow_encoder_gets_fewer_lists_and_its_own_languages(data, tmp_path, monkeypatch):
    many = [pair(f"the query number {i:03}", "the one question", "", True) for i in range(100)]
    long = [pair(f"{i} {'word ' * 40}", "?", "", True) for i in range(100)]
    given = lists.DefaultLists({"tuned": many}, {"short": many, "long": long}, {"short": many, "long": long})
    monkeypatch.setattr(dataset, "default_lists", lambda *_: given)
    bridge = SimpleNamespace(pooled=lambda texts: torch.ones(len(texts), 1))
    chosen = dataset.variant_lists(
        data, tmp_path, Variant({}, foreign_sets=("vira",), characters=1000 // dataset.PAIRS_FACTOR), bridge
    )
    assert chosen.tuning == {"tuned": many}
    assert {name: len(rows) for name, rows in chosen.training.items()} == {"short": 50, "long": 5}
    assert chosen.development.keys() == {"short", "vira"}
    assert BENCHMARK_QUERY.upper() not in [row.query for row in chosen.development["vira"]]


@pytest.mark.slow
def test_training_gives_a_bundle_and_resumes(data, tmp_path, monkeypatch):
    monkeypatch.setattr(lists, "SIZES", dict.fromkeys(lists.SIZES, (2, 2, 2)))
    monkeypatch.setattr(lists, "LONG_LISTS", 2)
    monkeypatch.setattr(lists, "DEVELOPMENT_LISTS", 6)
    monkeypatch.setattr(dataset, "PROJECTION_DOCUMENTS", 5)
    monkeypatch.setattr(lists, "NOISY_LISTS", 4)
    monkeypatch.setitem(VARIANTS, "match2", Variant({}, recipe=Recipe(steps=20)))
    out = tmp_path / "bundle"
    command = ["default", str(data), "--out", str(out), "--work", str(tmp_path / "work"), "--seeds", "1"]
    cli.main(command)

    candidates = [{"question": f"How do I update the {thing}?", "answer": ""} for thing in ("router", "camera")]
    [[duplicate, other]] = scores(out, [{"query": "update router", "candidates": candidates}])
    assert duplicate > other
    assert str(data.parent).encode() not in (out / "match.onnx").read_bytes()

    trained = []
    monkeypatch.setattr(default_model, "fit", None)
    monkeypatch.setattr(default_model, "export_split", lambda *arguments: trained.append(arguments[-1]["training"]))
    cli.main(command)
    assert trained == [json.loads((out / "manifest.json").read_text())["training"]]


@pytest.mark.slow
def test_the_committed_cross_encoder_is_what_the_command_exports(tmp_path, request):
    cli.main(["cross-encoder", CROSS_ENCODER.repository, "--revision", CROSS_ENCODER.revision, "--out", str(tmp_path)])
    committed = request.config.rootpath.parent / "models" / "cross-encoder"
    manifests = [json.loads((folder / "manifest.json").read_text()) for folder in (tmp_path, committed)]
    for manifest in manifests:
        del manifest["files"]["encoder.int8.onnx"]["sha256"]  # its dampers' last bits depend on the processor
    assert manifests[0] == manifests[1]


@pytest.mark.slow
def test_the_default_exports_as_committed_though_its_checkpoint_is_overwritten_after_loading(tmp_path, request):
    committed = request.config.rootpath.parent / "models" / "match2"
    folder = shutil.copytree(committed, tmp_path / "bundle")
    loaded = load_split(folder)
    (folder / CHECKPOINT).write_bytes(bytes((folder / CHECKPOINT).stat().st_size))
    export_split(folder, *loaded, {})
    for name in ("question.onnx", "bridge.onnx"):
        assert (folder / name).read_bytes() == (committed / name).read_bytes(), name


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["default", "nowhere"], "shortlists.jsonl.gz is missing"),
        (["default", "nowhere", "--model", "large"], "--model takes match2, match2-large, match2-multilingual"),
        (["cross-encoder", "sentence-transformers/all-MiniLM-L6-v2"], "has no float32 tensor classifier.weight"),
        (["cross-encoder", CROSS_ENCODER.repository, "--tokens", "9000"], "must be from 8 to 512"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(command, message, tmp_path):
    with pytest.raises(SystemExit, match=message):
        cli.main([*command, "--out", str(tmp_path / "bundle")])
    assert not (tmp_path / "bundle").exists()

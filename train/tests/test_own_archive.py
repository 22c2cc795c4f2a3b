"""Training on one's own archive, by parts. integration/train runs all of it."""

import json
import random
from collections import Counter

import numpy as np
import pytest
import torch

from match2_train import cli
from match2_train.data.corpus import Document
from match2_train.data.shortlists import Shortlist
from match2_train.export.split import load_split
from match2_train.hub import SENTENCE_ENCODER
from match2_train.split.bag import Bag
from match2_train.split.calibrate import platt_scaling, soft_labels
from match2_train.split.encoder import BRIDGE_CONFIG, Encoder
from match2_train.split.encodings import Encodings
from match2_train.split.evaluate import score
from match2_train.split.examples import Texts
from match2_train.split.own import archive
from match2_train.split.own.archive import LONGEST_TEXT, hold_back, read_sample
from match2_train.split.own.blend import Blender
from match2_train.split.own.encoders import align
from match2_train.split.own.lists import FEWEST_LISTS, LABELLED, STAND_IN, Judged, judged_lists, stand_in, typical_lists
from match2_train.split.own.pairs import Tokenized, batch_of
from match2_train.split.own.verdict import NOT_MEASURED, compare, interval
from match2_train.split.tuning import with_adapters


def chains(count, length=3):
    """Each question is labelled a duplicate of the one before it, so only following labels finds the cluster."""
    return [
        {"id": f"{i}-{j}", "question": f"topic {i} wording {j}", "duplicates": [f"{i}-{j - 1}"] * (j > 0)}
        for i in range(count)
        for j in range(length)
    ]


def faq(count):
    return [{"id": f"f{i}", "question": f"What is plan {i}?", "answer": f"It is number {i}."} for i in range(count)]


@pytest.fixture
def written(tmp_path):
    def write(rows):
        (tmp_path / "archive.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / "archive.jsonl"

    return write


@pytest.mark.parametrize("seed", range(5))
def test_nothing_that_is_held_back_trains(seed, written):
    twins = [{"id": f"twin {row['id']}", "question": row["question"].upper()} for row in chains(40) + faq(100)]
    split = hold_back(read_sample(written(chains(40) + faq(100) + twins), seed))
    held_back = {query.text for query in split.labelled} | {document.question for document in split.unlabelled}
    trained = {text.lower() for thread in split.training for text in (thread.title, *thread.duplicates)}
    assert (len(split.labelled), len(split.unlabelled)) == (40, 15)
    assert len(trained) == 220 - 55
    assert not trained & {text.lower() for text in held_back}
    assert any(thread.duplicates for thread in split.training)


def held_back_query(row):
    """The first labelled row is held back."""
    rows = [{"body": "", "answer": ""} | each for each in (row, *chains(40))]
    return hold_back(rows).labelled[0]


@pytest.mark.parametrize("query_id", ["3-1", "query-1"])
def test_an_archived_query_cannot_find_itself(query_id):
    query = held_back_query({"id": query_id, "question": "topic 3 wording 1", "duplicates": ["3-0"], "query": True})
    assert (query.text, query.own_id) == ("topic 3 wording 1", "3-1")


def test_a_query_numbered_apart_keeps_its_duplicate_and_its_non_duplicate():
    row = {"id": "3-0", "question": "new", "duplicates": ["3-0"], "non_duplicates": ["3-2"], "query": True}
    query = held_back_query(row)
    assert (query.own_id, query.duplicates) == (None, {"3-0", "3-1"})


def test_a_query_with_two_duplicates_does_not_join_them():
    row = {"id": "q", "question": "new", "duplicates": ["3-0", "4-0"], "query": True}
    split = hold_back([{"body": "", "answer": ""} | each for each in (row, *chains(40, length=2))])
    assert split.labelled[0].duplicates == {"3-0", "3-1", "4-0", "4-1"}
    assert split.clusters["3-0"] != split.clusters["4-0"]


def test_a_title_that_is_asked_again_holds_back_its_question_with_the_body():
    query = {"id": "q", "question": "It broke", "duplicates": ["3-0"], "query": True}
    rows = [query, {"id": "whole", "question": "It broke\nAll of it."}, *chains(40)]
    split = hold_back([{"body": "", "answer": ""} | row for row in rows])
    assert split.labelled[0].own_id == "whole"
    assert "It broke" not in [thread.title for thread in split.training]


def test_a_giant_cluster_leaves_room_for_other_things(written):
    outage = [{"id": f"o{i}", "question": f"down {i}", "duplicates": ["o0"]} for i in range(3000)]
    split = hold_back(read_sample(written(outage + chains(100, length=2)), 0))
    assert Counter(len(query.duplicates) for query in split.labelled) == {3000: archive.MOST_ABOUT_ONE, 2: 100}


def test_many_wordings_do_not_crowd_out_their_questions(written, monkeypatch):
    monkeypatch.setattr(archive, "MOST_QUESTIONS", 50)
    asked = [{"id": "w", "question": f"way {i}", "duplicates": [f"f{i % 20}"], "query": True} for i in range(500)]
    assert len(hold_back(read_sample(written(faq(20) + asked), 0)).documents) == 20


def by_topic(texts):
    """Stands for a search's embeddings: texts with one second word have one vector."""
    seeds = (random.Random(str(text.split()[1:2])) for text in texts)
    return torch.nn.functional.normalize(torch.tensor([[rng.gauss() for _ in range(32)] for rng in seeds]))


def test_long_tickets_give_enough_lists_to_judge(written):
    tickets = [row | {"question": f"{row['question']}\n{'log ' * 500}"} for row in chains(1400, length=2)]
    assert len(judged_lists(hold_back(read_sample(written(tickets), 0)), by_topic, random.Random(0))) == FEWEST_LISTS


@pytest.mark.parametrize("others", [0, 40])
def test_titles_without_words_can_be_searched(others):
    blank = [{"id": f"b{i}", "question": "?" * i, "answer": "Yes.", "duplicates": ["b0"] * (i % 2)} for i in range(20)]
    split = hold_back([{"body": "", "answer": ""} | row for row in blank + chains(others)])
    lists = typical_lists(split, by_topic)
    assert "?" in [row.query for row in lists]
    assert {len(row.labels) for row in lists} == {8}


def test_the_seed_decides_the_sample_and_the_order_of_the_file_does_not(written):
    rows = chains(40)
    first = read_sample(written(rows), 0)
    assert first == read_sample(written(rows[::-1]), 0) != read_sample(written(rows), 1)


def test_a_large_archive_is_sampled_with_its_labels_first(written, monkeypatch):
    monkeypatch.setattr(archive, "MOST_QUESTIONS", 50)
    sample = read_sample(written(faq(500) + chains(10)), 0)
    assert len(sample) == 50
    assert {row["id"] for row in sample} >= {row["id"] for row in chains(10)}


def test_blank_lines_nulls_and_huge_texts_are_read(tmp_path):
    file, row = tmp_path / "archive.jsonl", {"id": "1", "question": "Why?", "body": None, "answer": "log " * 10**5}
    file.write_text(f"\n{json.dumps(row)}\r\n\r\n", encoding="utf-8-sig")
    [read] = read_sample(file, 0)
    assert len(read["answer"]) == LONGEST_TEXT


def test_a_body_that_a_rerank_reads_is_no_part_of_the_title(written):
    [thread] = hold_back(read_sample(written([{"id": "1", "question": "Help\nIt broke."}]), 0)).training
    assert (thread.title, thread.body) == ("Help", "It broke.")


def test_a_stand_in_leaves_the_text_that_it_is_to_find():
    answer = "Hold the button until the light blinks. " * 3 + "Then wait."
    query, rest = stand_in(Document("1", "How do I reset it?", "", answer), random.Random(0))
    assert query.text + rest.answer == answer
    assert query.duplicates == {"1"}


def test_duplicates_and_canned_answers_are_not_wrong_targets():
    threads = [Tokenized([], [], [], cluster) for cluster in (0, 0, 1, 2, 3)]
    batch = batch_of(threads, [([9], [target]) for target in (1, 2, 3, 3, 4)])
    assert sorted(batch.also_right) == [(0, 1), (1, 0), (2, 3), (3, 2)]


def test_a_few_lists_without_a_mistake_do_not_make_scores_certain():
    logits = torch.tensor([2.0, -1, -2, -3] * 8)
    labels = soft_labels((logits > 0).float())
    slope, shift = platt_scaling([(logits, labels)])
    assert 0.5 < (slope * logits + shift).sigmoid().max() < 0.95


def verdict(**gains):
    lists = [Judged({"labelled": LABELLED, "stand_in": STAND_IN}[kind], 0, None) for kind in gains for _ in gains[kind]]
    ours = [gain for kind in gains.values() for gain in kind]
    return compare([row._replace(cluster=i) for i, row in enumerate(lists)], [[0] * len(ours)] * 2 + [ours])


def test_the_verdict_follows_the_interval_and_the_labels():
    assert verdict(labelled=[1, 2] * 10).better
    assert "probably better" in str(verdict(labelled=[-8, 10] * 100))
    assert "not clearly better" in str(verdict(stand_in=[-8, 10] * 100))
    assert not verdict(labelled=[0] * 20).better
    assert not verdict(labelled=[-9, 10] * 10).better
    assert not verdict(labelled=[-1], stand_in=[5] * 50).better


def test_the_verdict_gives_its_reason():
    assert "it is worse than the default" in str(verdict(labelled=[-1, -2] * 10))
    assert "worse on the labelled queries" in str(verdict(labelled=[-1], stand_in=[5] * 50))


def test_a_verdict_without_labels_says_what_it_did_not_measure():
    assert NOT_MEASURED in str(verdict(stand_in=[1, 2] * 10))
    assert NOT_MEASURED not in str(verdict(labelled=[1, 2] * 10))


def test_many_queries_about_one_thing_count_as_one():
    gains, clusters = [10] * 100 + [-1] * 11, [0] * 100 + list(range(1, 12))
    assert interval(gains, clusters)[0] < 0 < interval(gains, range(len(gains)))[0]


@pytest.mark.slow
def test_the_graph_sums_each_distinct_token_once():
    encoder, generator = Encoder(SENTENCE_ENCODER, BRIDGE_CONFIG), torch.Generator().manual_seed(0)
    texts = ["no no no luck", ("Why?", "Because, because.")]
    encoder.bases = encoder.fit_projection(texts)
    encoder.bag = Bag(torch.arange(30522).int() % 50, torch.randn(50, 8, generator=generator).half().float())
    served, exact = (
        [text["bag"].astype(int) for text in encode([*texts, "no luck"])]
        for encode in (encoder.encode, encoder.encode_exactly)
    )
    np.testing.assert_allclose(served, exact, atol=1)
    np.testing.assert_allclose(served[0], served[2], atol=1)


@pytest.mark.slow
def test_another_bridge_is_aligned_to_give_the_defaults_word_vectors():
    documents = [Document(row["id"], row["question"], "", row["answer"]) for row in faq(20)]
    default, other = (Encoder(SENTENCE_ENCODER, BRIDGE_CONFIG) for _ in range(2))
    default.bases = default.fit_projection([document.answer for document in documents])
    align(other, default, documents)
    ours, theirs = (encoder.encode_exactly(["What is plan 3?"])[0]["upper"].ravel() for encoder in (other, default))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.95
    assert all(basis.is_contiguous() for basis in other.bases), "a checkpoint can hold them"


@pytest.mark.slow
@pytest.mark.parametrize("answered", [0, 1])
def test_answers_that_the_archive_hardly_had_keep_the_scale_of_scores(answered, request, tmp_path):
    encoders, default = load_split(request.config.rootpath.parent / "models" / "match2")
    bridge = with_adapters(encoders["bridge"], {}, strength=1)
    bridge.bag = Bag(torch.arange(30522).int() % 999, torch.randn(999, 64, generator=torch.Generator().manual_seed(0)))
    default_texts = Texts(*(Encodings(encoders[name], tmp_path) for name in Texts._fields))
    texts = Texts(default_texts.question, Encodings(bridge, tmp_path))
    things = ["printer", "router", "laptop", "camera", "phone", "screen"]
    titles, answers = [f"How do I reset my {x}?" for x in things], [f"Hold the button of the {x}." for x in things]

    def lists(answers):
        return [Shortlist(f"reset {x}", titles, answers, [x == y for y in things]) for x in things]

    # Two queries that hardly differ find the one answer.
    rare = [Shortlist(query, titles[:1], answers[:1], [True]) for query in ("reset a printer", "reset the printer")]
    typical = lists([""] * 6) + rare * answered
    model = Blender(default, default_texts, texts, typical).blend(typical)
    ours, theirs = score(model, texts, lists(answers)).logits, score(default, default_texts, lists(answers)).logits
    assert 0.75 < ours.std() / theirs.std() < 1.25
    assert model.archive.standardize_answers.scale.all(), "an answer counts"


def train(file, request, *flags):
    default, out = request.config.rootpath.parent / "models" / "match2", file.parent / "out"
    cli.main(["archive", str(file), f"--default={default}", f"--work={file.parent}/work", f"--out={out}", *flags])
    return out


@pytest.mark.slow
@pytest.mark.parametrize("rows", [faq(100), chains(100, length=1), chains(1, length=100)], ids=["faq", "titles", "one"])
def test_an_archive_that_cannot_show_a_gain_gives_no_model(rows, written, request, capsys):
    assert not train(written(rows), request).exists()
    assert "Training cannot help with these 100 questions" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([], [], "no questions"),
        ([*chains(40), {"id": 5, "question": "?"}], [], "line 121"),
        (chains(40), ["--encoder=sentence-transformers/all-mpnet-base-v2"], "has model_type 'mpnet'"),
    ],
)
def test_bad_input_is_refused_before_the_long_work(rows, flags, message, written, request, tmp_path):
    with pytest.raises(SystemExit, match=message):
        train(written(rows), request, *flags)
    assert [path.name for path in tmp_path.iterdir()] == ["archive.jsonl"]

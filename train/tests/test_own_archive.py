"""Training on one's own archive, up to the long work. integration/train runs all of it."""

import json
import random

import pytest
import torch

from match2_train import cli
from match2_train.split.calibrate import platt_scaling, soft_labels
from match2_train.split.own.archive import LABEL_FREE, LABELLED, LONGEST_TEXT, read_archive, split_archive
from match2_train.split.own.lists import shares
from match2_train.split.own.verdict import Verdict, interval


def chains(count, length=3):
    """Each question is labelled a duplicate of the one before it, so only following labels finds the cluster."""
    return [
        {"id": f"{i}-{j}", "question": f"topic {i} wording {j}", "duplicates": [f"{i}-{j - 1}"] * (j > 0)}
        for i in range(count)
        for j in range(length)
    ]


def parts(split):
    return split.training, split.development, split.held_back


@pytest.mark.parametrize("seed", range(5))
def test_no_cluster_is_in_two_parts(seed):
    rows = [*chains(40), {"id": "twin", "question": "Topic 7, wording 0?"}]
    rows.append({"id": "0-0", "question": "asked about nine", "duplicates": ["9-2", "gone"], "query": True})
    split = split_archive(rows, random.Random(seed))
    assert split.unknown_duplicates == 1
    assert sum(len(part.documents) for part in parts(split)) == 121
    for part in parts(split):
        ids = {document.id for document in part.documents}
        topics = {name.split("-")[0] for name in ids - {"twin"}}
        assert len(ids - {"twin"}) == 3 * len(topics) > 0
        assert ("twin" in ids) == ("7" in topics)
        assert any(query.text == "asked about nine" for query in part.queries[LABELLED]) == ("9" in topics)
        assert all(query.duplicates <= ids for query in part.queries[LABELLED])


def queries_like(split, text):
    return [query for part in parts(split) for query in part.queries[LABELLED] if query.text == text]


@pytest.mark.parametrize("query_id", ["3-1", "query-1"])
def test_an_archived_query_counts_once_and_cannot_find_itself(query_id):
    again = {"id": query_id, "question": "topic 3 wording 1", "duplicates": ["3-0"], "query": True}
    [query] = queries_like(split_archive([*chains(40), again], random.Random(0)), again["question"])
    assert query.own_id == "3-1"


def test_a_query_numbered_apart_keeps_its_duplicate_and_its_non_duplicate():
    row = {"id": "3-0", "question": "new", "duplicates": ["3-0"], "non_duplicates": ["3-2"], "query": True}
    [query] = queries_like(split_archive([*chains(40), row], random.Random(0)), "new")
    assert (query.own_id, query.duplicates) == (None, {"3-0", "3-1"})


@pytest.mark.parametrize("seed", range(8))
def test_a_giant_cluster_trains(seed):
    giant = [{"id": f"g{i}", "question": f"vague {i}", "duplicates": ["g0"]} for i in range(200)]
    assert len(split_archive(chains(40) + giant, random.Random(seed)).training.documents) > 200


def test_a_sentence_that_stands_for_a_duplicate_leaves_its_question():
    body = "It broke, and the shop is shut. Is there any way to mend device {} at home?"
    rows = [{"id": str(i), "question": f"Repair of a toy {body.format(i)}", "body": body.format(i)} for i in range(9)]
    split = parts(split_archive(chains(40) + rows, random.Random(0)))
    assert sum(len(part.queries[LABEL_FREE]) for part in split) == len(rows)
    assert not any("mend device" in document.question for part in split for document in part.documents)


def test_a_rare_kind_is_not_half_of_every_step():
    assert [len(rows) for rows in shares({LABELLED: [0] * 3, LABEL_FREE: [0] * 900}).values()] == [903]
    assert len(shares({LABELLED: [0] * 300, LABEL_FREE: [0] * 900})) == 2


def test_a_few_lists_without_a_mistake_do_not_make_scores_certain():
    logits = torch.tensor([2.0, -1, -2, -3] * 8)
    labels = soft_labels((logits > 0).float())
    slope, shift = platt_scaling([(logits, labels)])
    assert 0.5 < (slope * logits + shift).sigmoid().max() < 0.95


def test_blank_lines_nulls_and_huge_texts_are_read(tmp_path):
    file, row = tmp_path / "archive.jsonl", {"id": "1", "question": "Why?", "body": None, "answer": "log " * 10**5}
    file.write_text(f"\n{json.dumps(row)}\r\n\r\n", encoding="utf-8-sig")
    [read] = read_archive(file)
    assert len(read["answer"]) == LONGEST_TEXT


def test_the_seed_decides_the_split():
    first, again, other = (split_archive(chains(40), random.Random(seed)) for seed in (0, 0, 1))
    assert first == again != other


def test_bodies_stand_in_for_labels():
    body = "It broke. Is there any way to mend device number {} at home?"
    rows = [{"id": str(i), "question": f"Repairing model {i}", "body": body.format(i)} for i in range(60)]
    for part in parts(split_archive(rows, random.Random(0))):
        assert len(part.queries[LABEL_FREE]) == len(part.documents) > 0 == len(part.queries[LABELLED])


@pytest.mark.parametrize(
    ("gains", "words"),
    [([1, 2] * 10, "is better"), ([-9, 10] * 10, "no better"), ([-1, -2] * 10, "worse"), ([5] * 9, "so few")],
)
def test_the_verdict_follows_the_interval(gains, words):
    assert words in Verdict({}, {}, sum(gains) / len(gains), interval(gains, range(len(gains)))).conclusion()


def test_many_queries_about_one_thing_count_as_one():
    gains, clusters = [10] * 100 + [-1] * 11, [0] * 100 + list(range(1, 12))
    assert interval(gains, clusters)[0] < 0 < interval(gains, range(len(gains)))[0]


def refusal(rows, tmp_path, request, *flags):
    file, default = tmp_path / "archive.jsonl", request.config.rootpath.parent / "models" / "match2"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.raises(SystemExit) as stop:
        cli.main(["archive", str(file), f"--default={default}", f"--work={tmp_path}/w", f"--out={tmp_path}/o", *flags])
    assert not (tmp_path / "w").exists()
    assert not (tmp_path / "o").exists()
    return str(stop.value)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "too few examples"),
        (chains(10), "too few examples: of 30 questions, 20 have a labelled duplicate"),
        (chains(100, length=1), "too few examples: of 100 questions, 0 have"),
        ([{"id": "1", "question": "?", "duplicates": ["x", "y"]}], "2 labels name an id that is not in the archive"),
        (chains(1, length=100), "one class only"),
        ([*chains(40), {"id": 5, "question": "?"}], "line 121"),
    ],
)
def test_a_poor_archive_is_refused_before_the_long_work(rows, message, tmp_path, request):
    assert message in refusal(rows, tmp_path, request)


def test_an_unsupported_encoder_is_refused_before_the_long_work(tmp_path, request):
    message = refusal(chains(40), tmp_path, request, "--encoder=sentence-transformers/all-mpnet-base-v2")
    assert "has model_type 'mpnet'; only 'bert' or 'modernbert' is supported" in message

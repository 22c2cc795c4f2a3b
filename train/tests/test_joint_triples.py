import gzip
import json

import pytest

from match2_train.joint.triples import Triple, read_triples

HEADER = "question,archived_question,answer,label,split\n"
ROWS = 'Café?,"Where, then?","Say ""here"".\nOr there.",1,train\nWhy?,How?,,0,train\n'
EXPECTED = [Triple("Café?", "Where, then?", 'Say "here".\nOr there.', True), Triple("Why?", "How?", "", False)]
OBJECTS = "".join(
    json.dumps({"question": q, "archived_question": a, "answer": text or None, "label": label, "split": "train"}) + "\n"
    for q, a, text, label in EXPECTED
)


def read(folder, name, content, needed=("train",)):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_triples(folder / name, needed)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", HEADER + ROWS),
        (
            "excel.CSV",
            "\ufeffQuestion,Archived Question,Answer,Label,Split\r\n,,,,\r\n" + ROWS.replace(",1,", ",TRUE,"),
        ),
        ("semicolons.csv", (HEADER + ROWS).replace(",", ";").replace("Where;", "Where,")),
        ("tabs.tsv", (HEADER + ROWS).replace(",", "\t").replace("Where\t", "Where,")),
        ("objects.jsonl", "\n" + OBJECTS),
        ("packed.jsonl.gz", gzip.compress(OBJECTS.encode(), mtime=0)),
    ],
)
def test_each_form_gives_the_same_triples(name, content, tmp_path):
    assert read(tmp_path, name, content) == {"train": EXPECTED, "dev": [], "test": []}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", "", "must end in .jsonl, .csv or .tsv"),
        ("a.csv", HEADER, "has no triples"),
        ("a.csv", "My triples\n" + HEADER + ROWS, "line 1: the header must come first"),
        ("a.csv", HEADER + ROWS + "a,b,c,maybe,dev\n", "line 5: label is 'maybe'"),
        ("a.csv", HEADER + "a,b, with a comma,c,1,dev\n", "line 2: it has 6 fields"),
        ("a.csv", HEADER + '"a,b,c,1,dev\n', "line 2: its quotes are broken"),
        ("a.csv", HEADER + " ,b,c,1,dev\n", "line 2: question is empty"),
        ("a.csv", HEADER + "a,b,c,1,train\n", "no triple with label 0 in its train split"),
        ("a.csv", (HEADER + ROWS).encode("cp1252"), "is not UTF-8"),
        ("a.csv.gz", HEADER, "cannot be unpacked"),
        ("a.jsonl", OBJECTS + "[]\n", "line 3: each line must be one JSON object"),
        ("a.jsonl", OBJECTS.replace(', "split": "train"', "", 1), "line 2: split must be given for every row"),
        ("a.jsonl", OBJECTS.replace('"answer"', '"reply"'), "line 1: it has no answer"),
    ],
)
def test_a_fault_is_named(name, content, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, name, content)


def test_without_a_split_column_no_new_question_is_in_two_splits(tmp_path):
    rows = [f"Query {i},first,,1\nquery  {i},second,,0\n" for i in range(500)]
    splits = read(tmp_path, "a.csv", HEADER.replace(",split", "") + "".join(rows))
    asked = [{triple.query.split()[1] for triple in triples} for triples in splits.values()]
    assert sum(map(len, asked)) == 500
    assert list(map(len, asked)) == pytest.approx([400, 50, 50], abs=20)

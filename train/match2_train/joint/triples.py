"""Reads a file of labelled (question, archived question, answer) triples. Whatever is in doubt is an error."""

import csv
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

COLUMNS = ("question", "archived_question", "answer", "label")
SPLITS = ("train", "dev", "test")
SPLIT_NAMES = {name: name for name in SPLITS} | {"training": "train", "development": "dev", "validation": "dev"}
LABELS = {"1": True, "1.0": True, "true": True, "yes": True, "0": False, "0.0": False, "false": False, "no": False}
HELD_BACK = 0.1  # of the questions for dev, and as many for test, where the file has no splits

Row = dict[str, Any]


class Triple(NamedTuple):
    query: str
    question: str
    answer: str
    label: bool


def read_triples(path: Path, needed: tuple[str, ...] = SPLITS) -> dict[str, list[Triple]]:
    """Returns each split's triples. The `needed` splits hold both labels."""
    splits: dict[str, list[Triple]] = {name: [] for name in SPLITS}
    has_splits = None
    for line, row in rows_of(path):
        try:
            has_splits = "split" in row if has_splits is None else has_splits
            if has_splits != ("split" in row):
                raise ValueError("split must be given for every row, or for none")
            triple = triple_of(row)
            splits[choice(row, "split", SPLIT_NAMES) if has_splits else split_of(triple.query)].append(triple)
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
    if has_splits is None:
        raise ValueError(f"{path} has no triples")
    for name in needed:
        for label in (True, False):
            if not any(triple.label == label for triple in splits[name]):
                fix = "" if has_splits else "; add more triples, or a split column"
                raise ValueError(f"{path} has no triple with label {label:d} in its {name} split{fix}")
    return splits


def split_of(query: str) -> str:
    """Goes by the new question alone, so that none is both learned and tested, whatever the order of the rows."""
    place = int.from_bytes(hashlib.sha256(" ".join(query.lower().split()).encode()).digest()[:4]) / 2**32
    return "test" if place < HELD_BACK else "dev" if place < 2 * HELD_BACK else "train"


def triple_of(row: Row) -> Triple:
    if missing := [name for name in COLUMNS if name not in row]:
        raise ValueError(f"it has no {missing[0]}; a triple needs {', '.join(COLUMNS)}, and it has {', '.join(row)}")
    texts = []
    for name in COLUMNS[:3]:
        if not isinstance(text := "" if row[name] is None else row[name], str):
            raise ValueError(f"{name} is {text!r:.60}, which is not text")
        if not text.strip() and name != "answer":
            raise ValueError(f"{name} is empty")
        text.encode()  # JSON can spell half a character, which no tokenizer takes
        texts.append(text.strip())
    return Triple(texts[0], texts[1], texts[2], choice(row, "label", LABELS))


def choice(row: Row, name: str, meanings: dict[str, Any]) -> Any:
    if (value := str(row[name]).strip().lower()) not in meanings:
        raise ValueError(f"{name} is {row[name]!r:.60}; it must be one of {', '.join(meanings)}")
    return meanings[value]


def named(pairs: list[tuple[str, Any]]) -> Row:
    """Spells each name as COLUMNS does, and refuses one of ours that is there twice."""
    row: Row = {}
    for name, value in pairs:
        if (name := re.sub(r"[\s_-]+", "_", name.strip().lower())) in row and name in (*COLUMNS, "split"):
            raise ValueError(f"{name} is there twice")
        row[name] = value
    return row


def rows_of(path: Path) -> Iterator[tuple[int, Row]]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".jsonl", ".ndjson", ".csv", ".tsv"):
        raise ValueError(f"{path} is not a file of triples: its name must end in .jsonl, .csv or .tsv, or that and .gz")
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(
            path, "rt", encoding="utf-8-sig", newline=""
        ) as file:
            yield from (table_rows if suffix.endswith("sv") else json_rows)(file)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8; save it in that encoding") from None
    except (EOFError, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} cannot be unpacked: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None


def json_rows(file: TextIO) -> Iterator[tuple[int, Row]]:
    for line, text in enumerate(file, 1):
        if text.strip():
            try:
                if not isinstance(row := json.loads(text, object_pairs_hook=named), dict):
                    raise ValueError("it is another kind of value")
            except ValueError as error:
                raise ValueError(f"line {line}: each line must be one JSON object: {error}") from None
            yield line, row


def table_rows(file: TextIO) -> Iterator[tuple[int, Row]]:
    """The header tells the delimiter. Fields are quoted as in CSV, in a TSV too."""
    csv.field_size_limit(2**31 - 1)
    delimiter = max(",\t;|", key=next((text for text in file if text.strip()), "").count)
    file.seek(0)
    reader, line = csv.reader(file, delimiter=delimiter, strict=True, skipinitialspace=True), 1
    header: list[str] = []
    try:
        for fields in reader:
            if not any(field.strip() for field in fields):
                pass
            elif not header:
                if missing := [name for name in COLUMNS if name not in named([(name, "") for name in fields])]:
                    raise ValueError(f"the header must come first and name {', '.join(COLUMNS)}; it lacks {missing[0]}")
                header = fields
            elif len(fields) < len(header) or any(field.strip() for field in fields[len(header) :]):
                raise ValueError(f"it has {len(fields)} fields and the header has {len(header)}; check its quotes")
            else:
                yield line, named(list(zip(header, fields, strict=False)))
            line = reader.line_num + 1
    except UnicodeDecodeError:
        raise
    except csv.Error as error:
        raise ValueError(
            f"line {line}: its quotes are broken ({error}); quote the field and double those inside"
        ) from None
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from None

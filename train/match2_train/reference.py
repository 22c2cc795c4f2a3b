"""What Hugging Face and PyTorch compute, for the Go tests to compare with: JSON in, JSON out.

python -m match2_train.reference tokens REPOSITORY REVISION   texts give each one's ids
python -m match2_train.reference words                        texts give each one's cleaned words
python -m match2_train.reference scores BUNDLE...             requests give each bundle's scores
"""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from .hub import Pretrained
from .split.text import clean

Request = dict[str, Any]  # {"query": text, "candidates": [{"question": text, "answer": text}]}


def token_ids(pretrained: Pretrained, texts: list[str]) -> list[list[int]]:
    return [encoding.ids for encoding in pretrained.tokenizer().encode_batch_fast(texts, add_special_tokens=False)]


def split_scores(folder: Path, requests: list[Request]) -> list[list[float]]:
    # Imported here, because loading PyTorch takes far longer than tokenizing.
    from .export.split import load_split
    from .split.examples import collate
    from .split.model import Answer, Question

    encoders, model = load_split(folder)
    questions, bridge = encoders["question"].encode_exactly, encoders["bridge"].encode_exactly

    @cache
    def encoded(text: str) -> Question:
        return Question(**collate([bridge([text])[0] | {"meaning": questions([text])[0]["sentence"]}]))

    def score(query: str, question: str, answer: str) -> float:
        match = model(encoded(query), encoded(question), Answer(**collate(bridge([(question, answer)]))))
        return float(match.logit.detach().sigmoid())

    return [[score(request["query"], **candidate) for candidate in request["candidates"]] for request in requests]


def cross_encoder_scores(pretrained: Pretrained, tokens: int, requests: list[Request]) -> list[list[float]]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(pretrained.repository, revision=pretrained.revision)
    tokenizer = AutoTokenizer.from_pretrained(pretrained.repository, revision=pretrained.revision)

    def score(query: str, question: str, answer: str) -> float:
        pair = tokenizer(query, f"{question} {answer}", truncation=True, max_length=tokens, return_tensors="pt")
        logits = model(**pair).logits[0].detach()
        return float(logits.sigmoid() if len(logits) == 1 else logits.softmax(0)[1])

    return [[score(request["query"], **candidate) for candidate in request["candidates"]] for request in requests]


def scores(folder: Path, requests: list[Request]) -> list[list[float]]:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    if manifest["kind"] == "split":
        return split_scores(folder, requests)
    [encoder] = manifest["encoders"]
    pretrained = Pretrained(encoder["pretrained"]["repository"], encoder["pretrained"]["revision"])
    return cross_encoder_scores(pretrained, encoder["questions"]["tokens"], requests)


if __name__ == "__main__":
    what, *names = sys.argv[1:]
    given = json.load(sys.stdin.buffer)
    if what == "tokens":
        print(json.dumps(token_ids(Pretrained(*names), given)))
    elif what == "words":
        print(json.dumps(list(map(clean, given))))
    else:
        print(json.dumps([scores(Path(name), given) for name in names]))

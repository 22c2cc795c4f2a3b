"""The Python contenders of `make bench`. tools/bench/worker.go describes the lines that come and go."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from tokenizers import Encoding

from .export.graph import INPUTS
from .export.precisions import session
from .export.weights import Weights
from .hub import CROSS_ENCODER

Message = dict[str, Any]
Pairs = list[tuple[str, str]]

INT8_GRAPH = Path("models/cross-encoder/encoder.int8.onnx")
BATCH_TOKENS = 512


class Contender:
    runs_on: str

    def __init__(self, setup: Message) -> None:
        self.tokenizer = CROSS_ENCODER.tokenizer()
        self.tokenizer.enable_truncation(setup["pair_tokens"])

    def score(self, pairs: Pairs) -> np.ndarray:
        raise NotImplementedError


class SentenceTransformers(Contender):
    def __init__(self, setup: Message) -> None:
        # Imported here, lest they count in the other contender's memory.
        import sentence_transformers
        import torch

        super().__init__(setup)
        torch.set_num_threads(setup["threads"])
        device = setup["device"]
        self.model = sentence_transformers.CrossEncoder(
            CROSS_ENCODER.repository, revision=CROSS_ENCODER.revision, max_length=setup["pair_tokens"], device=device
        )
        if device != "cpu":
            self.model.half()
        # A call takes every thread, so clients queue.
        self.queue = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(setup["threads"],))
        self.runs_on = (
            f"{device}, {'fp32' if device == 'cpu' else 'fp16'}, "
            f"sentence-transformers {sentence_transformers.__version__}, torch {torch.__version__}"
        )

    def score(self, pairs: Pairs) -> np.ndarray:
        return np.asarray(self.queue.submit(lambda: self.model.predict(pairs, show_progress_bar=False)).result())


class BatchedInt8(Contender):
    """Batches pairs of like length. The server may not, as int8 scores then depend on their batch."""

    runs_on = "cpu, int8"

    def __init__(self, setup: Message) -> None:
        super().__init__(setup)
        self.graph = session(onnx.load(INT8_GRAPH, load_external_data=False), Weights(CROSS_ENCODER))
        self.threads: int = setup["threads"]
        self.pool = ThreadPoolExecutor(self.threads)

    def score(self, pairs: Pairs) -> np.ndarray:
        encodings = self.tokenizer.encode_batch_fast(pairs)
        lengths = np.array([len(encoding) for encoding in encodings])
        order = np.argsort(-lengths)
        parts = min(len(pairs), self.threads * ceil(lengths.sum() / (self.threads * BATCH_TOKENS)))
        batches = ([encodings[i] for i in rows] for rows in np.array_split(order, parts))
        return np.concatenate(list(self.pool.map(self.run, batches)))[np.argsort(order)]

    def run(self, batch: list[Encoding]) -> np.ndarray:
        inputs = np.zeros((len(INPUTS), len(batch), len(batch[0])), np.int64)
        for row, encoding in enumerate(batch):
            inputs[:, row, : len(encoding)] = encoding.ids, encoding.type_ids, encoding.attention_mask
        return np.asarray(self.graph.run(None, dict(zip(INPUTS, inputs, strict=True)))[0])


CONTENDERS: dict[str, type[Contender]] = {"sentence-transformers": SentenceTransformers, "batched-int8": BatchedInt8}


def play(contender: Contender, lists: list[Pairs], round_: Message) -> Message:
    """Does what drive does in tools/bench/round.go."""
    tickets, started = count(), time.perf_counter()
    calls: list[tuple[Pairs, float]] = []

    def client() -> None:
        while (ticket := next(tickets)) < round_["requests"] or time.perf_counter() - started < round_["seconds"]:
            pairs = lists[(round_["first"] + ticket) % len(lists)][: round_["size"]]
            sent = time.perf_counter()
            contender.score(pairs)
            calls.append((pairs, 1000 * (time.perf_counter() - sent)))

    with ThreadPoolExecutor(round_["clients"]) as pool:
        for running in [pool.submit(client) for _ in range(round_["clients"])]:
            running.result()
    seconds = time.perf_counter() - started
    tokens = sum(len(encoding) for pairs, _ in calls for encoding in contender.tokenizer.encode_batch_fast(pairs))
    return {"milliseconds": [took for _, took in calls], "seconds": seconds, "stats": {"tokens": tokens}}


def main() -> None:
    # Whatever a library prints must stay out of the replies.
    replies, sys.stdout = sys.stdout, sys.stderr
    setup = json.loads(sys.stdin.buffer.readline())
    texts = [f"{candidate['question']} {candidate['answer']}".strip() for candidate in setup["pool"]]
    lists = [[(found["query"], texts[hit]) for hit in found["hits"]] for found in setup["lists"]]
    contender = CONTENDERS[setup["model"]](setup)
    print(json.dumps({"runs_on": contender.runs_on}), file=replies, flush=True)
    for line in sys.stdin:
        print(json.dumps(play(contender, lists, json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()

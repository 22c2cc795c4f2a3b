"""Times the cross-encoder in sentence-transformers, for `make bench`.

It reads one JSON object with `lists` of pairs, `tokens`, `threads` and `device`, and prints each list's milliseconds.
"""

import json
import sys
import time
from contextlib import redirect_stdout
from typing import Any

import sentence_transformers
import torch

from .hub import CROSS_ENCODER


def time_lists(job: dict[str, Any]) -> list[float]:
    torch.set_num_threads(job["threads"])
    model = sentence_transformers.CrossEncoder(
        CROSS_ENCODER.repository, revision=CROSS_ENCODER.revision, max_length=job["tokens"], device=job["device"]
    )
    if job["device"] != "cpu":
        model.half()
    model.predict(job["lists"][0][:10], show_progress_bar=False)  # The first call is slower.
    milliseconds = []
    for pairs in job["lists"]:
        started = time.perf_counter()
        model.predict(pairs, show_progress_bar=False)
        milliseconds.append(1000 * (time.perf_counter() - started))
    return milliseconds


if __name__ == "__main__":
    # Whatever a library prints must stay out of the reply.
    with redirect_stdout(sys.stderr):
        times = time_lists(json.load(sys.stdin.buffer))
    print(json.dumps(times))

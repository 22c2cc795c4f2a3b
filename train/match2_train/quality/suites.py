"""The benchmark's fixed lists and pairs, and the figures that their scores give."""

import random
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import mean

import torch

from ..data.corpus import Row, read_rows
from ..data.lists import with_queries
from ..data.noise import FOR_DEVELOPMENT, with_typos
from ..data.shortlists import Lists, Shortlist, pair
from ..split.evaluate import Scored, discounted_gain
from .wordings import SETS, SHARES, Wordings, draw_wordings

SHORTLISTS = {"titles": "shortlists.jsonl.gz"} | {
    name: f"shortlists-{name}.jsonl.gz" for name in ("forums", "tickets", "languages")
}
# The Match² paper's Table 6, which gives no answers in full; these are model-written.
PAPER_CASES = {
    "duplicate": pair(
        "how to keep a session when logging out",
        "can i close a terminal without killing the command running in it",
        "Run the command with nohup, or inside screen or tmux. The session then keeps running after you log out.",
        True,
    ),
    "look-alike": pair(
        "how do i clean up radiation",
        "how long does radiation take to clean up",
        "It depends on the half-life of the isotopes. Some decay within days, and others take thousands of years.",
        False,
    ),
}
NOISE: dict[str, Callable[[str, random.Random], str]] = {
    "typos": with_typos,
    "capitals": lambda text, _: text.upper(),
    "mail": FOR_DEVELOPMENT.around,
}
RANDOM_ORDER = "medquad-liveqa"  # Its lists come from no search, so any reranker gains much on them.
SCORE_BANDS = (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1.01)


class Suite:
    """`lists` holds those with a duplicate among their candidates. The others are not scored, and rank at 0."""

    def __init__(self, data: Path, name: str, condition: str = "plain") -> None:
        """The condition is "plain", "no answers", "shuffled answers", or the kind of NOISE that the queries get."""
        self.lists: Lists = defaultdict(list)
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self.wordings: dict[str, Wordings] = {}
        if name == "pairs":
            for row in read_rows(data / "benchmark-pairs.jsonl.gz"):
                self.lists[row["set"]].append(
                    pair(row["question"], row["archived_question"], row["answer"] or "", bool(row["label"]))
                )
            return
        for row in read_rows(data / SHORTLISTS["titles" if name in SHARES else name]):
            if name not in SHARES or row["set"] in SETS:
                self._rows[row["set"]].append(row)
        for source, rows in self._rows.items():
            if name in SHARES:
                self.wordings[source] = draw_wordings(data / source, {row["query"] for row in rows}, SHARES[name])
            queries, questions, replies = read_texts(data / source, name == "tickets", condition)
            for row in (row for row in rows if any(row["labels"])):
                hits, answered = ([texts[i] for i in row["candidates"]] for texts in (questions, replies))
                self.lists[source].append(
                    Shortlist(queries[row["query"]], hits, answered, list(map(bool, row["labels"])))
                )
            if condition in NOISE:
                self.lists[source] = with_queries(self.lists[source], NOISE[condition])

    def figures(self, source: str, scores: list[float], threshold: float) -> dict[str, float]:
        scored = Scored(torch.tensor(scores, dtype=torch.float64), self.lists[source])
        decisions = 100 * float(scored.decisions(torch.tensor([threshold], dtype=torch.float64)))
        if scored.are_pairs:
            return {"AUC": scored.measures()[0], "accuracy": decisions}
        found = [row for row in self._rows[source] if any(row["labels"])]
        total = 0.0
        for row, (own_scores, labels) in zip(found, scored.by_list(), strict=True):
            ranked = labels[own_scores.argsort(descending=True, stable=True)].tolist()
            if source.startswith("semeval"):  # Its official measure is the mean average precision.
                total += mean(sum(ranked[: i + 1]) / (i + 1) for i, label in enumerate(ranked) if label)
            else:
                total += discounted_gain(ranked) / discounted_gain([1] * row["duplicates"])
        return {"rank": 100 * total / len(self._rows[source]), "reply": scored.measures()[1], "F1": decisions}

    def calibration(self, source: str, scores: list[float]) -> dict[str, float]:
        """The share of duplicates in each band of scores that holds ten candidates or more."""
        labels, shares = [label for row in self.lists[source] for label in row.labels], {}
        for low, high in pairwise(SCORE_BANDS):
            within = [label for label, score in zip(labels, scores, strict=True) if low <= score < high]
            if len(within) >= 10:
                shares[f"duplicates from {low}"] = 100 * mean(within)
        return shares


def read_texts(folder: Path, tickets: bool, condition: str) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    """Returns queries, questions and answers by id. Where a set's titles are mere subjects, bodies come with them."""
    semeval = folder.name.startswith("semeval")

    def texts(rows: list[Row], whole: bool) -> dict[str, str]:
        between = "\n" if tickets else " "
        return {
            row["id"]: f"{row['question']}{between}{row.get('body') or ''}".strip() if whole else row["question"]
            for row in rows
        }

    archive = read_rows(folder / "archive.jsonl.gz")
    replies = [(condition != "no answers" and row["answer_blind" if semeval else "answer"]) or "" for row in archive]
    if condition == "shuffled answers":
        random.Random(0).shuffle(replies)
    return (
        texts(read_rows(folder / "queries.jsonl.gz"), tickets or semeval or folder.name == "medquad-liveqa"),
        texts(archive, tickets or semeval),
        {row["id"]: reply for row, reply in zip(archive, replies, strict=True)},
    )

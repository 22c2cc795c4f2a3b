"""From an archive to a bundle, and a verdict on it."""

import copy
import json
import logging
import random
import tempfile
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from ...data.shortlists import Lists
from ...export.split import export_split, load_split
from ...resume import fingerprint, remembered
from ..calibrate import calibrate
from ..default_model import SOURCES
from ..encodings import Texts
from ..evaluate import figures, score
from ..examples import Examples
from ..fit import Recipe, TrainingSet, fit
from ..model import Match2, Shape
from .archive import GIANT, LABEL_FREE, LABELLED, Split, read_archive, split_archive
from .encoders import chosen_encoder
from .lists import OwnLists, flat, mine, shares
from .progress import encode
from .verdict import Verdict, compare

SHAPE = Shape(adapter_rank=16)
# How far to move depends on the archive's size and kind, so development lists choose.
RECIPES = [
    Recipe(lists_per_set=8, learning_rate=1e-3, adapter_learning_rate=0),
    Recipe(lists_per_set=8, learning_rate=1e-3, adapter_learning_rate=3e-4),
    Recipe(lists_per_set=8, learning_rate=3e-3, adapter_learning_rate=2e-3),
]
FEWEST_STEPS, MOST_STEPS, PASSES = 100, 1200, 4
PROJECTION_DOCUMENTS = 500
log = logging.getLogger(__name__)


def train_own(file: Path, default_bundle: Path, encoder_name: str | None, out: Path, work: Path, seed: int) -> Verdict:
    rng = random.Random(seed)
    split = split_archive(read_archive(file), rng)
    default_encoder, default = load_split(default_bundle)
    encoder = chosen_encoder(encoder_name, default_encoder)
    check_writable(out)
    describe(split, encoder.device)

    default_texts = texts = Texts(default_encoder, [], work)
    if encoder is not default_encoder:
        sample = split.training.documents[:: max(1, len(split.training.documents) // PROJECTION_DOCUMENTS)]
        texts = Texts(encoder, [text for row in sample for text in (row.question, row.answer) if text], work)
    lists = mine(split, default_texts.questions, rng)
    rows = [row for part in lists for row in flat(part)]
    log.info("Encoding the texts of %d lists; this is the long part", len(rows))
    encode(texts.questions, (text for row in rows for text in (row.query, *row.questions)), "questions and queries")
    encode(texts.answers, (answer for row in rows for answer in row.answers), "answers")

    development = Examples(texts, flat(lists.development))
    model, recipe = best_model(texts, lists, development, default if texts is default_texts else None, seed)
    threshold = calibrate(model, [with_soft_labels(development)])

    log.info("Comparing with the default")
    held_back = Examples(texts, flat(lists.held_back))
    for_default = held_back if texts is default_texts else Examples(default_texts, held_back.lists)
    default_threshold = json.loads((default_bundle / "manifest.json").read_text(encoding="utf-8"))["threshold"]
    verdict = compare(
        held_back,
        sizes(lists.held_back),
        [split.cluster_of[row.questions[row.labels.index(True)]] for row in held_back.lists],
        (score(default, for_default).logit, default_threshold),
        (score(model, held_back).logit, threshold),
    )
    record = {"lists": sizes(lists.training), "recipe": asdict(recipe), "seed": seed, "heldBack": asdict(verdict)}
    log.info("Exporting the graphs")
    export_split(out, encoder, model, threshold, record)
    return verdict


def with_soft_labels(examples: Examples) -> Examples:
    """Platt's own targets. With hard ones, a few lists without a mistake would push every score to 0 or 1."""
    soft, duplicates = copy.copy(examples), examples.labels.sum()
    others = len(examples.labels) - duplicates
    soft.labels = torch.where(examples.labels > 0, (duplicates + 1) / (duplicates + 2), 1 / (others + 2))
    return soft


def sizes(lists: Lists) -> dict[str, int]:
    return {kind: len(rows) for kind, rows in lists.items()}


def check_writable(out: Path) -> None:
    existing = next(folder for folder in (out.absolute(), *out.absolute().parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise OSError(f"cannot write a bundle to {out}: {error.strerror}") from error


def describe(split: Split, device: torch.device) -> None:
    parts = {"train": split.training, "choose and calibrate": split.development, "are held back": split.held_back}
    for use, part in parts.items():
        counts = len(part.documents), use, len(part.queries[LABELLED]), len(part.queries[LABEL_FREE])
        log.info("%d questions %s, with %d labelled and %d label-free queries", *counts)
    if split.unknown_duplicates:
        log.warning("%d labels name a question that is not in the archive, and are left out", split.unknown_duplicates)
    documents = [document for part in parts.values() for document in part.documents]
    if split.largest_cluster > GIANT * len(documents):
        log.warning(
            "%d of the %d questions are one cluster, and count as duplicates of one another; "
            "check that no label stands for a topic, or for 'none'",
            split.largest_cluster,
            len(documents),
        )
    if not any(document.answer for document in documents):
        log.warning("No question has an answer, so only the comparison of questions is trained")
    log.info("Searching for hard negatives, on %s", "the GPU" if device.type == "cuda" else "the CPU")


def best_model(
    texts: Texts, lists: OwnLists, development: Examples, start: Match2 | None, seed: int
) -> tuple[Match2, Recipe]:
    sets = shares(lists.training)
    training_set = cache(lambda: TrainingSet(texts, sets))
    weights = start.state_dict() if start else {}

    def train(recipe: Recipe) -> dict[str, Any]:
        torch.manual_seed(seed)
        model = Match2(SHAPE, texts.encoder.hidden)
        model.load_state_dict(weights, strict=False)
        fit(model, training_set(), recipe)
        return {"state": model.state_dict(), "figure": mean(figures(score(model, development).logit, development))}

    steps = PASSES * max(map(len, sets.values())) // RECIPES[0].lists_per_set
    steps = min(max(steps, FEWEST_STEPS if start else MOST_STEPS // 2), MOST_STEPS)
    first_weights = {name: weight.tolist() for name, weight in weights.items()}
    origin, runs = fingerprint((seed, SHAPE, sets, lists.development, first_weights), *SOURCES), []
    for number, recipe in enumerate((replace(recipe, steps=steps) for recipe in RECIPES), 1):
        path = texts.folder / f"recipe-{number}-{fingerprint((recipe, origin))}.pt"
        runs.append((run := remembered(path, partial(train, recipe)), recipe))
        log.info("Recipe %d of %d: nDCG@10 %.1f on development queries", number, len(RECIPES), run["figure"])
    best, recipe = max(runs, key=lambda pair: pair[0]["figure"])
    model = Match2(SHAPE, texts.encoder.hidden).eval()
    model.load_state_dict(best["state"])
    return model, recipe

"""From an archive to a bundle, and a verdict on it."""

import json
import logging
import random
import tempfile
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from ...data.dataset import projection_sample
from ...data.lists import TRAINING_HITS
from ...data.look_alikes import padded, replacements, slips, swaps
from ...data.shortlists import Lists, Shortlist, flat
from ...export.split import export_split, load_split
from ...resume import fingerprint, remembered
from ..calibrate import calibrate
from ..default_model import SOURCES
from ..encodings import Encodings
from ..evaluate import Scored, score
from ..examples import Texts
from ..fit import Recipe, fit, sources
from ..model import Match2, Shape
from ..tuning import Tuning, tune, with_adapters
from .archive import GIANT, LABEL_FREE, LABELLED, Split, read_archive, split_archive
from .encoders import chosen_encoders
from .lists import OwnLists, mine, shares
from .verdict import Verdict, compare

ADAPTER_RANK = 16
# How far to move depends on the archive's size and kind, so development lists choose.
RECIPES = [
    Recipe(pairs_per_set=64, learning_rate=1e-3, adapter_learning_rate=0),
    Recipe(pairs_per_set=64, learning_rate=3e-3, adapter_learning_rate=2e-3, restraint=0.05, weight_restraint=0.2),
]
FEWEST_STEPS, MOST_STEPS, PASSES = 100, 1200, 4
PROJECTION_DOCUMENTS = 300
EDITED_TITLES, EDITS_SHARE = 1000, 0.25
TUNING = Tuning(rank=8)
FEWEST_TO_TUNE, TUNING_LISTS = 100, 3000  # labelled lists; fewer than the second are passed over up to three times
log = logging.getLogger(__name__)


def train_own(file: Path, default_bundle: Path, encoder_name: str | None, out: Path, work: Path, seed: int) -> Verdict:
    rng = random.Random(seed)
    split = split_archive(read_archive(file), rng)
    default_encoders, default = load_split(default_bundle)
    encoders = chosen_encoders(encoder_name, default_encoders)
    check_writable(out)
    describe(split, encoders["bridge"].device)

    default_texts = Texts(*(Encodings(default_encoders[name], work) for name in Texts._fields))
    lists = mine(split, default_texts.bridge, rng)
    question, bridge = default_texts
    if encoders["question"] is not question.encoder:
        question = Encodings(encoders["question"], work)
    if encoders["bridge"] is not bridge.encoder:
        bridge = Encodings(encoders["bridge"], work, projection_sample(split.training.documents, PROJECTION_DOCUMENTS))
    texts = Texts(tuned(question, lists, work, seed), bridge)
    log.info("Encoding the texts of %d lists; this is the long part", sum(len(flat(part)) for part in lists))
    texts.add(row for part in lists for row in flat(part))

    development = flat(lists.development)
    start = default if encoders is default_encoders else None
    model, recipe = best_model(texts, lists, edits(split, rng), development, start, seed)
    threshold = calibrate(model, texts, [development])

    log.info("Comparing with the default")
    held_back = flat(lists.held_back)
    manifest = json.loads((default_bundle / "manifest.json").read_text(encoding="utf-8"))
    verdict = compare(
        sizes(lists.held_back),
        [split.cluster_of[row.questions[row.labels.index(True)]] for row in held_back],
        (score(default, default_texts, held_back), manifest["threshold"]),
        (score(model, texts, held_back), threshold),
    )
    record = {"lists": sizes(lists.training), "recipe": asdict(recipe), "seed": seed, "heldBack": asdict(verdict)}
    log.info("Exporting the graphs")
    settings = {"threshold": threshold, "languages": manifest.get("languages", ["en"]), "training": record}
    export_split(out, texts.encoders(), model, settings)
    return verdict


def tuned(question: Encodings, lists: OwnLists, work: Path, seed: int) -> Encodings:
    """Tunes the question encoder on the labels, if there are enough, and keeps the result if it ranks better."""
    labelled = lists.training.get(LABELLED, [])[:TUNING_LISTS]
    if len(labelled) < FEWEST_TO_TUNE:
        log.info(
            "The question encoder stays as it is: tuning it takes %d labelled queries "
            "whose duplicate the search finds, and there are %d",
            FEWEST_TO_TUNE,
            len(labelled),
        )
        return question
    factors = tune(
        question.encoder, labelled, replace(TUNING, passes=min(3, TUNING_LISTS // len(labelled))), work, seed
    )
    choices = [question, Encodings(with_adapters(question.encoder, factors, strength=1), work)]
    before, after = (cosine_ndcg(choice, flat(lists.development)) for choice in choices)
    log.info("Tuning took the question encoder's nDCG@10 from %.1f to %.1f on development queries", before, after)
    return choices[after > before]


def edits(split: Split, rng: random.Random) -> Lists:
    """Typos and look-alikes of the archive's own titles, so that training does not forget to tell them apart."""
    titles = [document.question for document in split.training.documents[:EDITED_TITLES]]
    edited = {
        "edits": [*swaps(titles), *replacements(titles, rng)][:EDITED_TITLES],
        "slips": list(slips(titles, rng)),
        "padded": list(padded(titles[::2], rng)),
    }
    return {name: rows for name, rows in edited.items() if rows}


def cosine_ndcg(encodings: Encodings, lists: list[Shortlist]) -> float:
    queries = encodings.pooled([row.query for row in lists for _ in row.labels])
    questions = encodings.pooled([question for row in lists for question in row.questions])
    return mean(Scored((queries * questions).sum(1), lists).ndcg10())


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
    texts: Texts, lists: OwnLists, edited: Lists, development: list[Shortlist], start: Match2 | None, seed: int
) -> tuple[Match2, Recipe]:
    sets = shares(lists.training)
    data = sources(sets | edited, dict.fromkeys(edited, EDITS_SHARE), swapped=sets)
    weights = start.state_dict() if start else {}

    def train(shape: Shape, recipe: Recipe) -> dict[str, Any]:
        torch.manual_seed(seed)
        model = Match2(shape, texts.bridge.encoder.hidden, texts.bridge.encoder.config.widths)
        model.load_state_dict(weights, strict=False)
        fit(model, texts, data, recipe)
        return {"state": model.state_dict(), "figure": mean(score(model, texts, development).ndcg10())}

    steps = PASSES * max(map(len, sets.values())) * TRAINING_HITS // RECIPES[0].pairs_per_set
    steps = min(max(steps, FEWEST_STEPS if start else MOST_STEPS // 2), MOST_STEPS)
    first_weights = {name: weight.tolist() for name, weight in weights.items()}
    origin, runs = (
        fingerprint((seed, texts.bridge.folder.name, sets, lists.development, first_weights), *SOURCES),
        [],
    )
    for number, usual in enumerate(RECIPES, 1):
        shape = replace(start.shape if start else Shape(), adapter_rank=ADAPTER_RANK)
        recipe = replace(usual, steps=steps)
        path = texts.question.folder / f"recipe-{number}-{fingerprint((shape, recipe, origin))}.pt"
        runs.append((run := remembered(path, partial(train, shape, recipe)), shape, recipe))
        log.info("Recipe %d of %d: nDCG@10 %.1f on development queries", number, len(RECIPES), run["figure"])
    best, shape, recipe = max(runs, key=lambda run: run[0]["figure"])
    model = Match2(shape, texts.bridge.encoder.hidden, texts.bridge.encoder.config.widths).eval()
    model.load_state_dict(best["state"])
    return model, recipe

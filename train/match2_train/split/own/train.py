"""From an archive to a bundle, and a verdict on it."""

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

from ...data.dataset import projection_sample
from ...data.look_alikes import replacements, swaps
from ...data.shortlists import Lists, Shortlist, flat
from ...export.split import export_split, load_split
from ...resume import fingerprint, remembered
from ..calibrate import calibrate
from ..default_model import SOURCES
from ..encodings import Encodings
from ..evaluate import Scored, score
from ..examples import Examples, Texts
from ..fit import Recipe, fit, sources
from ..fit_look_alike import fit_look_alike
from ..look_alike import LookAlike
from ..model import Match2, Shape
from ..tuning import Tuning, tune, with_adapters
from .archive import GIANT, LABEL_FREE, LABELLED, Split, read_archive, split_archive
from .encoders import chosen_encoders
from .lists import OwnLists, mine, shares
from .verdict import Verdict, compare

ADAPTER_RANK = 16
# How far to move depends on the archive's size and kind, so development lists choose.
# Each recipe says first whether it keeps the look-alike head, which takes an archive's own synonyms for differences.
RECIPES = [
    (True, Recipe(lists_per_set=8, learning_rate=1e-3, adapter_learning_rate=0)),
    (True, Recipe(lists_per_set=8, learning_rate=3e-3, adapter_learning_rate=1e-3, restraint=0.05)),
    (False, Recipe(lists_per_set=8, learning_rate=3e-3, adapter_learning_rate=2e-3)),
]
LOOK_ALIKES_WORTH = 1  # nDCG@10 that a model must gain to go without that head, whose use a ranking hardly shows
FEWEST_STEPS, MOST_STEPS, PASSES = 100, 1200, 4
PROJECTION_DOCUMENTS = 300
EDITED_TITLES = 5000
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
    look_alike = default.look_alike
    if encoders["question"] is not question.encoder:
        question = Encodings(encoders["question"], work)
    if encoders["bridge"] is not bridge.encoder:
        bridge = Encodings(encoders["bridge"], work, projection_sample(split.training.documents, PROJECTION_DOCUMENTS))
        titles = [document.question for document in split.training.documents[:EDITED_TITLES]]
        edits = {"swaps": list(swaps(titles)), "replacements": list(replacements(titles, rng))}
        look_alike = fit_look_alike(bridge, edits | {"real": flat(lists.training)})
    texts = Texts(tuned(question, lists, work, seed), bridge)
    log.info("Encoding the texts of %d lists; this is the long part", sum(len(flat(part)) for part in lists))
    texts.add(row for part in lists for row in flat(part))

    development = Examples(texts, flat(lists.development), look_alike)
    start = default if encoders is default_encoders else None
    model, recipe = best_model(texts, lists, development, look_alike, start, seed)
    threshold = calibrate(model, [development])

    log.info("Comparing with the default")
    held_back = flat(lists.held_back)
    manifest = json.loads((default_bundle / "manifest.json").read_text(encoding="utf-8"))
    verdict = compare(
        sizes(lists.held_back),
        [split.cluster_of[row.questions[row.labels.index(True)]] for row in held_back],
        (score(default, Examples(default_texts, held_back, default.look_alike)), manifest["threshold"]),
        (score(model, Examples(texts, held_back, look_alike)), threshold),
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
    texts: Texts, lists: OwnLists, development: Examples, look_alike: LookAlike, start: Match2 | None, seed: int
) -> tuple[Match2, Recipe]:
    sets = shares(lists.training)
    training_set = cache(lambda: sources(texts, sets, look_alike, shares={}))
    weights = start.state_dict() if start else {}

    def train(shape: Shape, recipe: Recipe) -> dict[str, Any]:
        torch.manual_seed(seed)
        model = Match2(shape, texts.bridge.encoder.hidden, look_alike)
        model.load_state_dict(weights, strict=False)
        fit(model, training_set(), recipe)
        return {"state": model.state_dict(), "figure": mean(score(model, development).ndcg10())}

    steps = PASSES * max(map(len, sets.values())) // RECIPES[0][1].lists_per_set
    steps = min(max(steps, FEWEST_STEPS if start else MOST_STEPS // 2), MOST_STEPS)
    first_weights = {name: weight.tolist() for name, weight in weights.items()}
    origin, runs = (
        fingerprint((seed, texts.bridge.folder.name, sets, lists.development, first_weights), *SOURCES),
        [],
    )
    for number, (look_alikes, usual) in enumerate(RECIPES, 1):
        shape = replace(start.shape if start else Shape(), adapter_rank=ADAPTER_RANK, look_alikes=look_alikes)
        recipe = replace(usual, steps=steps)
        path = texts.question.folder / f"recipe-{number}-{fingerprint((shape, recipe, origin))}.pt"
        runs.append((run := remembered(path, partial(train, shape, recipe)), shape, recipe))
        log.info("Recipe %d of %d: nDCG@10 %.1f on development queries", number, len(RECIPES), run["figure"])
    best, shape, recipe = max(runs, key=lambda run: run[0]["figure"] + LOOK_ALIKES_WORTH * run[1].look_alikes)
    model = Match2(shape, texts.bridge.encoder.hidden, look_alike).eval()
    model.load_state_dict(best["state"])
    return model, recipe

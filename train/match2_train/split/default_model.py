"""Trains the default model with several seeds, and exports the one that is best on development lists."""

import logging
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from ..data.corpus import Corpus
from ..data.dataset import default_lists, default_texts
from ..export.split import export_split
from ..resume import fingerprint, remembered
from .calibrate import calibrate
from .evaluate import figures, score
from .examples import Examples, encode_lists
from .fit import Recipe, TrainingSet, fit
from .model import Match2, Shape

SOURCES = ("split/evidence.py", "split/examples.py", "split/model.py", "split/fit.py")
log = logging.getLogger(__name__)


def train_default(data_folder: Path, out: Path, work: Path, seeds: range, shape: Shape) -> None:
    training, development_lists = default_lists(data_folder, work)
    texts, recipe = default_texts(Corpus(data_folder), work), Recipe()
    encode_lists(texts, training, development_lists)
    development = {name: Examples(texts, rows) for name, rows in development_lists.items() if rows}
    training_set, hidden = cache(lambda: TrainingSet(texts, training)), texts.encoder.hidden

    def train(seed: int) -> dict[str, Any]:
        torch.manual_seed(seed)
        model = fit(Match2(shape, hidden), training_set(), recipe)
        measured = {
            name: [round(mean(figures(logits, examples)), 1) for logits in score(model, examples)[:2]]
            for name, examples in development.items()
        }
        return {"state": model.state_dict(), "seed": seed, "development": measured}

    runs, name = [], fingerprint((shape, recipe, training, development_lists), *SOURCES)
    for seed in seeds:
        runs.append(run := remembered(texts.folder / f"seed-{seed}-{name}.pt", partial(train, seed)))
        log.info("seed %d: development nDCG@10 with and without answers: %s", seed, run["development"])
    best = max(runs, key=lambda run: mean(with_answers for with_answers, _ in run["development"].values()))
    model = Match2(shape, hidden).eval()
    model.load_state_dict(best.pop("state"))
    threshold = calibrate(model, development.values())
    lists = {name: len(rows) for name, rows in training.items()}
    export_split(out, texts.encoder, model, threshold, {"lists": lists, "recipe": asdict(recipe), **best})

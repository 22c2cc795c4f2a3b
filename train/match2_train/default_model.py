"""Trains the default model with several seeds, and exports the one that is best on development lists."""

import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from .calibrate import calibrate
from .corpus import Corpus
from .dataset import Dataset, fingerprint, prepare, remembered
from .encoder import Encoder
from .export_split import export_split
from .fit import Recipe, evaluate, fit
from .hub import SENTENCE_ENCODER
from .model import Config, Match2

log = logging.getLogger(__name__)


def train_default(data_folder: Path, out: Path, work: Path, seeds: int) -> None:
    corpus, config, recipe = Corpus(data_folder), Config(), Recipe()
    encoder = Encoder(SENTENCE_ENCODER, config)
    data = prepare(corpus, encoder, work)
    runs = []
    for seed in range(seeds):
        path = data.folder / f"seed-{seed}-{fingerprint(recipe, 'model.py', 'fit.py')}.pt"
        runs.append(run := remembered(path, partial(train_seed, data, config, recipe, seed)))
        log.info("seed %d: development nDCG@10 with and without answers: %s", seed, run["development"])
    best = max(runs, key=lambda run: mean(with_answers for with_answers, _ in run["development"].values()))
    model = Match2(config)
    model.load_state_dict(best.pop("state"))
    threshold = calibrate(model.eval(), data)
    lists = {name: len(rows) for name, rows in data.training.items()}
    export_split(out, encoder, model, threshold, {"lists": lists, "recipe": asdict(recipe), **best})


def train_seed(data: Dataset, config: Config, recipe: Recipe, seed: int) -> dict[str, Any]:
    model = fit(data, config, recipe, seed)
    figures = {name: [round(figure, 1) for figure in pair] for name, pair in evaluate(model, data).items()}
    return {"state": model.state_dict(), "seed": seed, "development": figures}

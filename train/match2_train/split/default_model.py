"""Trains a built-in model with several seeds, and exports the one that is best on development lists."""

import logging
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from ..data.corpus import Corpus
from ..data.dataset import default_bridge, default_lists, variant_lists
from ..data.shortlists import flat
from ..export.split import export_split
from ..hub import QUESTION_ENCODER
from ..resume import fingerprint, remembered
from .baselines import export_cosines
from .calibrate import calibrate
from .encoder import QUESTION_CONFIG, Encoder
from .encodings import Encodings
from .evaluate import score
from .examples import Examples, Texts
from .fit import Recipe, fit, sources
from .fit_look_alike import fit_look_alike
from .look_alike import LookAlike
from .model import Match2
from .tuning import Tuning, tune, with_adapters
from .variants import Variant

LOOK_ALIKE_SOURCES = ["split/look_alike.py", "split/fit_look_alike.py"]
SOURCES = [f"split/{name}.py" for name in ("evidence", "examples", "model", "fit")]
TUNING_STRENGTH = 0.5
# What a set counts for in the loss, where that is not 1.
SHARES = {"written": 0.25, "edits": 0.25, "tickets": 0.5, "bodies": 0.25, "small-talk": 0.5}
# Two numbers and a threshold are fitted for a baseline, which takes few lists, and none of long texts.
BASELINE_LISTS, LONG_SETS = 100, ("semeval2016", "rust-tickets", "small-talk")
log = logging.getLogger(__name__)


def train_default(data_folder: Path, out: Path, work: Path, seeds: range, variant: Variant) -> None:
    bridge = default_bridge(Corpus(data_folder), work, variant)
    lists = variant_lists(data_folder, work, variant, bridge)
    question, tuning, recipe, shape = Encoder(variant.question, QUESTION_CONFIG), Tuning(), Recipe(), variant.shape
    question = with_adapters(question, tune(question, flat(lists.tuning), tuning, work), TUNING_STRENGTH)
    texts = Texts(Encodings(question, work), bridge)
    texts.add(flat(lists.training) + flat(lists.development))

    look_alike = LookAlike(bridge.encoder.config.widths).eval()
    path = bridge.folder / f"look-alike-{(head := fingerprint(lists.look_alikes, *LOOK_ALIKE_SOURCES))}.pt"
    look_alike.load_state_dict(remembered(path, lambda: fit_look_alike(bridge, lists.look_alikes).state_dict()))

    development = {name: Examples(texts, rows, look_alike) for name, rows in lists.development.items()}
    data = cache(lambda: sources(texts, lists.training, look_alike, SHARES))

    def train(seed: int) -> dict[str, Any]:
        torch.manual_seed(seed)
        model = fit(Match2(shape, bridge.encoder.hidden, look_alike), data(), recipe)
        measured = {name: [round(x, 1) for x in score(model, rows).measures()] for name, rows in development.items()}
        return {"state": model.state_dict(), "seed": seed, "development": measured}

    runs, name = [], fingerprint((shape, recipe, SHARES, head, lists.training, lists.development), *SOURCES)
    for seed in seeds:
        runs.append(run := remembered(texts.question.folder / f"seed-{seed}-{name}.pt", partial(train, seed)))
        log.info("seed %d: development figures: %s", seed, run["development"])
    best = max(runs, key=lambda run: mean(map(mean, run["development"].values())))
    model = Match2(shape, bridge.encoder.hidden, look_alike).eval()
    model.load_state_dict(best.pop("state"))
    threshold = calibrate(model, development.values())
    sizes = {part: {name: len(rows) for name, rows in sets.items()} for part, sets in lists._asdict().items()}
    record = {"lists": sizes, "tuning": asdict(tuning), "recipe": asdict(recipe), **best}
    export_split(out, texts.encoders(), model, {"threshold": threshold, **variant.manifest, "training": record})


def export_baselines(data_folder: Path, out: Path, work: Path) -> None:
    """Writes `cosine` and `cosine-answer` into `out`."""
    development = default_lists(data_folder, work).development
    few = {name: rows[:BASELINE_LISTS] for name, rows in development.items() if name not in LONG_SETS}
    question = {"question": Encodings(Encoder(QUESTION_ENCODER, QUESTION_CONFIG), work)}
    export_cosines(out / "cosine", question, few)
    export_cosines(out / "cosine-answer", question | {"bridge": default_bridge(Corpus(data_folder), work)}, few)

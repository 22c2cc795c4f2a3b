"""Trains a built-in model with several seeds, and exports the one that is best on development lists."""

import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import fmean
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
from .examples import Texts
from .fit import fit, sources
from .model import Match2
from .tuning import Tuning, list_batches, tune, with_adapters
from .variants import Variant

SOURCES = [f"split/{name}.py" for name in ("examples", "model", "fit")]
TUNING_STRENGTH = 0.5  # Half keeps most of the gain in the fields that it saw, and loses little elsewhere.
# What a set counts for in the loss, where that is not 1.
SHARES = dict.fromkeys(["real-duplicates", "slips", "padded", "typos", "same-title", "mail", "tickets"], 0.5)
SHARES |= dict.fromkeys(["short-slips", "same-ticket", "shared-mail", "unknown-language", "bodies"], 0.25)
SWAPPED_SETS = ("label-free", "vira")  # They come again with wrong answers.
# These count twice in choosing among seeds: most archives are forums and trackers.
FORUM_SETS = ("travel", "travel-titles", "rust-issues", "closed-as-duplicate")
# A threshold is for texts as people write them, so lists with added noise do not help choose it.
NOISY_SETS = ("typos", "mail")
# Two numbers and a threshold are fitted for a baseline, which takes few lists, and none of long texts.
BASELINE_LISTS, LONG_SETS = 100, ("semeval2016", "rust-tickets", *NOISY_SETS)
log = logging.getLogger(__name__)


def train_default(data_folder: Path, out: Path, work: Path, seeds: range, variant: Variant) -> None:
    bridge = default_bridge(Corpus(data_folder), work, variant)
    lists = variant_lists(data_folder, work, variant, bridge)
    tuning, recipe, shape = Tuning(), variant.recipe, variant.shape
    question = Encoder(variant.question, QUESTION_CONFIG)
    factors = tune(question, list_batches(question, flat(lists.tuning)), tuning, work)
    question = with_adapters(question, factors, TUNING_STRENGTH)
    texts = Texts(Encodings(question, work), bridge)
    development, data = lists.development, sources(lists.training, SHARES, SWAPPED_SETS)
    new_model = partial(Match2, shape, bridge.encoder.config.widths)

    def train(seed: int) -> dict[str, Any]:
        torch.manual_seed(seed)
        model = fit(new_model(), texts, data, recipe)
        measured = {
            name: [round(x, 1) for x in score(model, texts, rows).measures()] for name, rows in development.items()
        }
        return {"state": model.state_dict(), "seed": seed, "development": measured}

    def merit(run: dict[str, Any]) -> float:
        return sum((1 + (name in FORUM_SETS)) * fmean(figures) for name, figures in run["development"].items())

    runs, name = [], fingerprint((shape, recipe, SHARES, lists.training, lists.development), *SOURCES)
    for seed in seeds:
        runs.append(run := remembered(texts.question.folder / f"seed-{seed}-{name}.pt", partial(train, seed)))
        log.info("seed %d: development figures: %s", seed, run["development"])
    best, model = max(runs, key=merit), new_model().eval()
    model.load_state_dict(best.pop("state"))
    threshold = calibrate(model, texts, [rows for name, rows in development.items() if name not in NOISY_SETS])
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

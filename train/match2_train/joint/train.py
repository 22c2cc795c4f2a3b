"""Makes a bundle from the default model's lists, or from a file of triples."""

import hashlib
import logging
import random
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn

from ..data.dataset import default_lists
from ..data.shortlists import Shortlist
from ..export.weights import UnsupportedModelError, bert_config
from ..resume import fingerprint
from ..split.calibrate import best_threshold, platt_scaling
from .bert import pretrained_tensors
from .export import export_fine_tuned, export_joint
from .loop import fit, new_model, score
from .model import Match2
from .presets import VARIANTS, Settings
from .sampling import Groups
from .triples import Triple, read_triples

TRAINING_SETS = ("label-free", "vira", "closed-as-duplicate")
DEVELOPMENT_SETS = (*TRAINING_SETS, "jhu-covid", "semeval2016", "yahoo")
CALIBRATION_LISTS = 8  # of each development set; two numbers are fitted, and each pair takes up to three passes
CALIBRATION_HITS = 10
SOFTENING = 0.005
SOURCES = [f"joint/{name}.py" for name in ("bert", "model", "sampling", "loop")]
log = logging.getLogger(__name__)


class Data(NamedTuple):
    training: dict[str, Groups]
    development: dict[str, list[Triple]]
    # Half of the pairs drawn from lists are duplicates, far more than of a search's hits, so scores need calibrating.
    balanced: bool = False

    def checks(self) -> list[Triple]:
        return [triple for triples in self.development.values() for triple in triples]


def of_triples(splits: dict[str, list[Triple]]) -> Data:
    return Data({"triples": [[triple] for triple in splits["train"]]}, {"triples": splits["dev"]})


def of_lists(training: dict[str, list[Shortlist]], development: dict[str, list[Shortlist]]) -> Data:
    def triples(row: Shortlist) -> list[Triple]:
        return [Triple(row.query, *hit) for hit in zip(row.questions, row.answers, row.labels, strict=True)]

    def few(rows: list[Shortlist]) -> list[Triple]:
        rows = random.Random(0).sample(rows, min(len(rows), CALIBRATION_LISTS))
        return [triple for row in rows for triple in triples(row)[:CALIBRATION_HITS]]

    groups = {name: list(map(triples, rows)) for name, rows in training.items() if rows}
    return Data(groups, {name: few(rows) for name, rows in development.items() if rows}, balanced=True)


def read_data(path: Path, work: Path) -> Data:
    if path.is_dir():
        lists = default_lists(path, work)
        training = {name: lists.tuning.get(name, []) + lists.training.get(name, []) for name in TRAINING_SETS}
        return of_lists(training, {name: lists.development.get(name, []) for name in DEVELOPMENT_SETS})
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing; name the folder of question sets, or a file of triples")
    splits = read_triples(path, needed=("train", "dev"))
    log.info("%d triples train and %d check; %d are left for a test", *map(len, splits.values()))
    return of_triples(splits)


def checked(settings: Settings) -> Settings:
    """Returns the settings with the encoder pinned, if it can take them."""
    encoder = settings.encoder.pinned(settings.encoder.repository, settings.encoder.revision)
    config, variant = bert_config(encoder), VARIANTS[settings.variant]
    lengths = [2 * settings.question_tokens + settings.answer_tokens * (variant.pair == "concatenated")]
    longest = 3 + max(*lengths, (settings.question_tokens + settings.answer_tokens) * bool(variant.bridge))
    if longest > config["max_position_embeddings"]:
        limit = config["max_position_embeddings"]
        raise ValueError(f"these lengths need {longest} tokens at once, and {encoder.repository} reads {limit}")
    if config["type_vocab_size"] < 2:
        raise UnsupportedModelError(f"{encoder.repository} cannot tell two texts apart: it has one token type")
    return replace(settings, encoder=encoder)


def checkpoint_of(settings: Settings, data: object, work: Path) -> Path:
    digest = hashlib.sha256(repr(data).encode()).hexdigest()
    return work / f"{settings.variant}-{fingerprint((settings, digest), *SOURCES)}.pt"


def calibrate(model: Match2, development: dict[str, list[Triple]]) -> float:
    """Rescales the last layer, which changes no ranking, and returns the threshold."""
    sets = [(score(model, rows), torch.tensor([float(t.label) for t in rows])) for rows in development.values()]
    # The fit diverges on a short run's nearly equal logits, or on hard labels whose classes happen not to overlap.
    spread, centre = (x.item() for x in torch.std_mean(torch.cat([logits for logits, _ in sets])))
    spread = max(spread, 1e-9)
    slope, shift = platt_scaling([((x - centre) / spread, y.clamp(SOFTENING, 1 - SOFTENING)) for x, y in sets])
    slope, shift = slope / spread, shift - slope * centre / spread
    last = [layer for layer in model.classifier.modules() if isinstance(layer, nn.Linear)][-1]
    last.load_state_dict({"weight": slope * last.weight, "bias": slope * last.bias + shift})
    return best_threshold([((slope * logits + shift).sigmoid(), labels) for logits, labels in sets])


def trained(model: Match2, data: Data, out: Path, work: Path) -> dict[str, Any]:
    """Trains the model, and returns what its manifest should say of that."""
    for folder in (out, work):  # so that one which cannot be made is found out before the long work
        folder.mkdir(parents=True, exist_ok=True)
    run = fit(model, data.training, data.checks(), checkpoint_of(model.settings, data, work))
    threshold = calibrate(model, data.development) if data.balanced else 0.5
    sizes = {name: len(groups) for name, groups in data.training.items()}
    return {"threshold": threshold, "training": {"sets": sizes, "settings": asdict(model.settings), **run}}


def train_joint(settings: Settings, data: Data, out: Path, work: Path, precision: str) -> Match2:
    model = new_model(settings)
    export_joint(model, out, precision=precision, **trained(model, data, out, work))
    return model


def fine_tune_cross_encoder(settings: Settings, data: Data, out: Path, work: Path, precision: str) -> Match2:
    model, tensors = new_model(settings), pretrained_tensors(settings.encoder)
    if len(tensors.get("classifier.weight", ())) != 1:
        raise UnsupportedModelError(f"{settings.encoder.repository} is not a cross-encoder with one output")
    model.classifier.load_state_dict({part: tensors[f"classifier.{part}"] for part in ("weight", "bias")})
    export_fine_tuned(model, out, precision=precision, **trained(model, data, out, work))
    return model
